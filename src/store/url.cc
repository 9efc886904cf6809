#include "store/url.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.h"
#include "base/text.h"

namespace bayou::store {
namespace {

struct Scheme {
  std::string_view name;
  Cloud cloud;
};

constexpr std::array<Scheme, 7> kSchemes = {{{"s3", Cloud::kS3},
                                             {"s3a", Cloud::kS3},
                                             {"abfss", Cloud::kAzure},
                                             {"abfs", Cloud::kAzure},
                                             {"az", Cloud::kAzure},
                                             {"azure", Cloud::kAzure},
                                             {"gs", Cloud::kGoogle}}};

// Credentials go to no other host that a URL names.
constexpr std::array<std::string_view, 4> kAzureDomains = {
    ".dfs.core.windows.net", ".blob.core.windows.net", ".dfs.fabric.microsoft.com",
    ".blob.fabric.microsoft.com"};

std::optional<Cloud> CloudOf(std::string_view scheme) {
  const auto found = std::ranges::find(kSchemes, scheme, &Scheme::name);
  return found != kSchemes.end() ? std::optional(found->cloud) : std::nullopt;
}

bool IsName(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](unsigned char c) {
    return c < 128 && (std::isalnum(c) || punctuation.find(c) != std::string_view::npos);
  });
}

bool IsAzureHost(std::string_view host) {
  const size_t dot = std::min(host.find('.'), host.size());
  return IsName(host.substr(0, dot), "-") && std::ranges::count(kAzureDomains, host.substr(dot));
}

}  // namespace

size_t SchemeLength(std::string_view path) {
  const size_t colon = path.find(":/");
  return colon != path.npos && IsName(path.substr(0, colon), "+-.") ? colon + 1 : 0;
}

std::string Normalize(std::string_view path) {
  const size_t scheme = SchemeLength(path);
  const size_t start = scheme == 0 ? 0 : std::min(path.find('/', scheme + 2), path.size());

  std::string normal(path.substr(0, start));
  for (size_t first = start; first < path.size();) {
    const size_t end = std::min(path.find('/', first), path.size());
    const std::string_view part = path.substr(first, end - first);
    if (part == "..") {
      if (normal.size() > start) normal.erase(normal.rfind('/'));
    } else if (!part.empty() && part != ".") {
      normal.append("/").append(part);
    }
    first = end + 1;
  }
  return normal;
}

bool IsWithin(std::string_view path, std::string_view folder) {
  const size_t path_scheme = SchemeLength(path);
  const size_t folder_scheme = SchemeLength(folder);
  if (path_scheme > 0 && folder_scheme > 0) {
    const std::optional<Cloud> cloud = CloudOf(path.substr(0, path_scheme - 1));
    if (cloud && cloud == CloudOf(folder.substr(0, folder_scheme - 1))) {
      path.remove_prefix(path_scheme);
      folder.remove_prefix(folder_scheme);
    }
  }
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

// The messages repeat nothing after the scheme, where people put keys.
Url Url::Parse(std::string_view text) {
  const size_t colon = text.find(':');
  Url url{.scheme = ToLower(text.substr(0, colon))};
  const std::optional<Cloud> cloud = CloudOf(url.scheme);
  if (!cloud) {
    Fail("UNSUPPORTED_FEATURE.FILE_SYSTEM",
         "bayou reads and writes local paths, s3://, abfss:// and gs://, not {}://.", url.scheme);
  }
  url.cloud = *cloud;

  const std::string_view rest = text.substr(colon).starts_with("://") ? text.substr(colon + 3) : "";
  const std::string_view authority = rest.substr(0, rest.find('/'));
  const size_t at = url.cloud == Cloud::kAzure ? authority.find('@') : authority.npos;
  url.bucket = authority.substr(0, at);
  if (at != authority.npos) url.host = authority.substr(at + 1);
  if (!IsName(url.bucket, "-._") || url.bucket.starts_with('.') ||
      (at != authority.npos && !IsAzureHost(url.host))) {
    Fail("INVALID_LOCATION",
         "A URL must look like {}://{}/path. Keys and endpoints belong in the storage options.",
         url.scheme,
         url.cloud == Cloud::kAzure ? "container@account.dfs.core.windows.net" : "bucket");
  }
  if (authority.size() < rest.size()) url.key = rest.substr(authority.size() + 1);
  if (url.key.ends_with('/')) url.key.pop_back();
  return url;
}

std::string Url::Root() const {
  return Format("{}://{}{}{}", scheme, bucket, host.empty() ? "" : "@", host);
}

std::string Url::ToString() const { return key.empty() ? Root() : Root() + "/" + key; }

}  // namespace bayou::store
