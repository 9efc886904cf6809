#include "base/secrets.h"

#include <algorithm>
#include <string>

#include "base/text.h"

namespace bayou {
namespace {

constexpr std::string_view kTellingWords[] = {
    "secret",     "password",   "passwd",     "token",          "credential",
    "signature",  "sig=",       "bearer",     "oauth",          "accesskey",
    "apikey",     "accountkey", "masterkey",  "privatekey",     "saskey",
    "aesencrypt", "aesdecrypt", "encryption", "serviceaccount", "connectionstring"};

// As in https://name:password@host.
bool HasUrlWithPassword(std::string_view text) {
  for (size_t at = text.find("://"); at != std::string_view::npos; at = text.find("://", at + 3)) {
    const std::string_view rest = text.substr(at + 3);
    const std::string_view authority = rest.substr(0, rest.find('/'));
    const size_t host = authority.find('@');
    if (host != std::string_view::npos && authority.find(':') < host) return true;
  }
  return false;
}

// A SET that mentions a key, and is not the clause of an UPDATE.
bool SetsKey(std::string_view text) {
  return text.find("set") != std::string_view::npos && text.find("key") != std::string_view::npos &&
         text.find("update") == std::string_view::npos;
}

}  // namespace

bool MentionsCredential(std::string_view statement) {
  // Names are written as access_key, access.key and access-key.
  std::string text = ToLower(statement);
  std::erase_if(text, [](char c) { return c == '_' || c == '.' || c == '-'; });
  const auto is_in_text = [&](std::string_view word) { return text.find(word) != text.npos; };
  return std::ranges::any_of(kTellingWords, is_in_text) || HasUrlWithPassword(text) ||
         SetsKey(text);
}

}  // namespace bayou
