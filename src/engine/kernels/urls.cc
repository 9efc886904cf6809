// URLs, as java.net reads and escapes them.

#include <algorithm>
#include <cctype>

#include "base/text_cursor.h"
#include "base/unicode.h"
#include "engine/kernels/cast.h"
#include "engine/kernels/row.h"

namespace bayou::engine {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool IsAlphanumericOr(std::string_view others, char c) {
  return std::isalnum(static_cast<unsigned char>(c)) || others.find(c) != kNone;
}

void UrlEncode(Row& row) {
  std::string text;
  for (const char c : row[0].text()) {
    text += IsAlphanumericOr(".-*_", c) ? std::string(1, c) : c == ' ' ? "+" : "%" + ToHex({&c, 1});
  }
  row.result().SetText(text);
}

std::optional<std::string> Unescape(std::string_view text) {
  std::string bytes;
  for (TextCursor cursor(text); !cursor.AtEnd();) {
    if (cursor.Take('%')) {
      const std::optional<std::string> byte =
          cursor.rest().size() < 2 ? std::nullopt : FromHex(cursor.TakeBytes(2));
      if (!byte) return std::nullopt;
      bytes += *byte;
    } else {
      bytes += cursor.Take('+') ? " " : cursor.TakeBytes(1);
    }
  }
  return bytes;
}

void UrlDecode(Row& row) {
  const std::optional<std::string> bytes = Unescape(row[0].text());
  if (!bytes)
    Fail("CANNOT_DECODE_URL", "In {}, a '%' lacks its two hexadecimal digits.", Show(row[0]));
  row.result().SetText(RepairUtf8(*bytes));
}

using Part = std::optional<std::string_view>;

struct Url {
  Part scheme;
  Part authority;
  Part user;
  Part host;
  Part path;
  Part query;
  Part fragment;
};

void SplitAuthority(std::string_view authority, Url& url) {
  url.authority = authority;
  const size_t at = authority.rfind('@');
  TextCursor cursor(authority.substr(at + 1));
  const bool is_ipv6 = cursor.Peek() == '[';
  const std::string_view host =
      is_ipv6 ? cursor.TakeBytes(cursor.rest().find(']') + 1) : cursor.TakeUntil(":");
  if (cursor.Take(':')) cursor.TakeDigits();

  const bool is_name = std::ranges::all_of(host, [](char c) { return IsAlphanumericOr(".-", c); });
  if (host.empty() || !cursor.AtEnd() || !(is_ipv6 || is_name)) return;
  url.host = host;
  if (at != kNone) url.user = authority.substr(0, at);
}

std::optional<Url> ParseUrl(std::string_view text) {
  const auto is_illegal = [](unsigned char c) {
    return c <= ' ' || c == 0x7f ||
           std::string_view("\"<>\\^`{|}").find(static_cast<char>(c)) != kNone;
  };
  if (std::ranges::any_of(text, is_illegal) || !Unescape(text) ||
      text.find('#') != text.rfind('#')) {
    return std::nullopt;
  }
  Url url;
  TextCursor cursor(text);
  if (const size_t end = text.find_first_of(":/?#"); end != kNone && text[end] == ':') {
    url.scheme = cursor.TakeUntil(":");
    cursor.Take(':');
    const bool is_word =
        std::ranges::all_of(*url.scheme, [](char c) { return IsAlphanumericOr("+-.", c); });
    if (!is_word || !std::isalpha(static_cast<unsigned char>(text[0])) || cursor.AtEnd())
      return std::nullopt;
  }
  if (url.scheme && cursor.Peek() != '/') {
    cursor.TakeUntil("#");
  } else {
    const std::string_view authority = cursor.Take("//") ? cursor.TakeUntil("/?#") : "";
    if (!authority.empty()) SplitAuthority(authority, url);
    url.path = cursor.TakeUntil("?#");
    if (cursor.Take('?')) url.query = cursor.TakeUntil("#");
  }
  if (cursor.Take('#')) url.fragment = cursor.rest();
  return url;
}

Part FindParameter(std::string_view query, std::string_view key) {
  for (TextCursor cursor(query); !cursor.AtEnd(); cursor.Take('&')) {
    TextCursor parameter(cursor.TakeUntil("&"));
    if (parameter.Take(key) && parameter.Take('=')) return parameter.rest();
  }
  return std::nullopt;
}

Part PartNamed(const Url& url, std::string_view name) {
  if (name == "FILE" && url.path && url.query)
    return std::string_view(url.path->begin(), url.query->end());
  if (name == "PATH" || name == "FILE") return url.path;
  if (name == "HOST") return url.host;
  if (name == "QUERY") return url.query;
  if (name == "REF") return url.fragment;
  if (name == "PROTOCOL") return url.scheme;
  if (name == "AUTHORITY") return url.authority;
  return name == "USERINFO" ? url.user : std::nullopt;
}

void PartOfUrl(Row& row) {
  const std::optional<Url> url = ParseUrl(row[0].text());
  if (!url) Fail("INVALID_URL", "{} is not a URL. try_parse_url gives NULL instead.", Show(row[0]));
  Part part = PartNamed(*url, row[1].text());
  if (part && row.size() == 3)
    part = row[1].text() == "QUERY" ? FindParameter(*part, row[2].text()) : std::nullopt;
  if (part) row.result().BorrowText(*part);
}

constexpr Kernel kKernels[] = {
    {"url_encode", UrlEncode},
    {"url_decode", UrlDecode},
    {"parse_url", PartOfUrl},
};

}  // namespace

Kernels UrlKernels() { return kKernels; }

}  // namespace bayou::engine
