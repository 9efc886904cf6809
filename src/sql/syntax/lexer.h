#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace bayou::sql {

struct Token {
  enum class Kind : uint8_t {
    kEnd,
    kWord,        // A keyword or a bare name.
    kQuotedName,  // In backticks.
    kNumber,      // Without a sign, with any suffix.
    kString,
    kSymbol,    // An operator, or any other character. `>>` is two of them, as it may end a type.
    kUnclosed,  // A quote or comment that reaches the end of the text.
  };
  Kind kind = Kind::kEnd;
  // For a "(", whether the parentheses hold a query. TokenStream sets it.
  bool opens_query = false;
  // As written, with any quotes. It points into the lexer's text, also at the end.
  std::string_view text;
};

// Cuts any text into tokens, and skips white space, comments and hints. It never fails.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text) {}

  Token Next();

 private:
  Token Take(Token::Kind kind, size_t length);
  // A `length` of npos means that the closing quote is missing.
  Token TakeQuoted(Token::Kind kind, size_t length);

  std::string_view rest_;
};

// What a string or a name stands for: its text without quotes and escapes.
std::string Unquote(const Token& token);

}  // namespace bayou::sql
