#include "delta/table_folder.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/error.h"

namespace bayou::delta {
namespace {

using store::Normalize;
using store::SchemeLength;

bool IsAlphanumeric(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

}  // namespace

void AllowedFolders::Add(std::string_view folder) {
  std::string normal = Normalize(folder);
  const std::lock_guard lock(mutex_);
  if (std::ranges::find(folders_, normal) == folders_.end()) folders_.push_back(std::move(normal));
}

void AllowedFolders::Choose(std::vector<std::string> folders) {
  for (std::string& folder : folders) {
    folder = Normalize(folder);
  }
  const std::lock_guard lock(mutex_);
  chosen_ = std::move(folders);
}

bool AllowedFolders::Contain(std::string_view path) const {
  const auto holds_path = [&](const std::string& folder) { return IsWithin(path, folder); };
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(folders_, holds_path) || std::ranges::any_of(chosen_, holds_path);
}

TableFolder::TableFolder(std::shared_ptr<store::ObjectStore> store, std::string_view root,
                         std::shared_ptr<const AllowedFolders> allowed)
    : store_(std::move(store)), root_(Normalize(root)), allowed_(std::move(allowed)) {}

std::string TableFolder::Resolve(std::string_view uri) const {
  std::string path = Locate(uri);
  // A system call would end the path at a NUL.
  const bool is_whole = path.find('\0') == std::string::npos;
  const bool is_allowed = IsWithin(path, root_) || (allowed_ && allowed_->Contain(path)) ||
                          (store::IsUrl(root_) && IsWithin(path, store::Url::Parse(root_).Root()));
  if (is_whole && is_allowed) return path;
  Fail("DELTA_PATH_NOT_ALLOWED",
       "The log of {} names {}, which lies outside the table and the warehouse. If it is a shallow "
       "clone that you trust, SET allowed_paths to the folder of its source.",
       root_, PathToUri(path));
}

std::string TableFolder::Locate(std::string_view uri) const {
  const std::string path = UriToPath(uri);
  const bool is_absolute = path.starts_with('/') || SchemeLength(path) > 0;
  std::string normal = Normalize(is_absolute ? path : root_ + "/" + path);
  // Spark says s3a where we may say s3.
  if (is_absolute && IsWithin(normal, root_)) {
    normal.replace(0, SchemeLength(normal), root_, 0, SchemeLength(root_));
  }
  return normal;
}

std::string PathToUri(std::string_view path) {
  constexpr std::string_view kUnescaped = "/-_.!~*'()=&$,;@+";
  std::string uri(path.substr(0, SchemeLength(path)));
  for (const char c : path.substr(uri.size())) {
    if (IsAlphanumeric(c) || kUnescaped.find(c) != std::string_view::npos) {
      uri += c;
    } else {
      uri += Format("%{:02X}", static_cast<uint8_t>(c));
    }
  }
  return uri;
}

std::string DecodePercents(std::string_view text) {
  std::string decoded;
  decoded.reserve(text.size());
  for (size_t percent = text.find('%'); percent != text.npos; percent = text.find('%')) {
    decoded += text.substr(0, percent);
    const std::string_view digits = text.substr(percent + 1, 2);
    uint8_t byte = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr;
    const bool is_escape = end - digits.data() == 2;
    decoded += is_escape ? static_cast<char>(byte) : '%';
    text.remove_prefix(percent + (is_escape ? 3 : 1));
  }
  return decoded += text;
}

std::string UriToPath(std::string_view uri) {
  if (uri.starts_with("file:///")) return DecodePercents(uri.substr(7));
  if (uri.starts_with("file:/") && !uri.starts_with("file://")) {
    return DecodePercents(uri.substr(5));
  }
  return DecodePercents(uri);
}

}  // namespace bayou::delta
