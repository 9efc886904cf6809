#include "sql/syntax/lexer.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/number_text.h"
#include "base/unicode.h"

namespace bayou::sql {
namespace {

constexpr size_t kNone = std::string_view::npos;

char At(std::string_view text, size_t i) { return i < text.size() ? text[i] : '\0'; }

bool IsLetter(char c, char lower_case) { return (c | 0x20) == lower_case; }

// The length of the white space character that `text` starts with, or 0.
size_t SpaceLength(std::string_view text) {
  const auto first = static_cast<unsigned char>(At(text, 0));
  if (first < 0x80) {
    return first == ' ' || (first >= '\t' && first <= '\r') ? 1 : 0;
  }
  if (text.starts_with("\u00A0")) {
    return 2;
  }
  const std::string_view wide = text.substr(0, 3);
  const bool is_space = (wide >= "\u2000" && wide <= "\u200A" && wide.size() == 3) ||
                        wide == "\u1680" || wide == "\u2028" || wide == "\u202F" ||
                        wide == "\u205F" || wide == "\u3000" || wide == "\uFEFF";
  return is_space ? 3 : 0;
}

bool IsWordPart(std::string_view text, size_t i) {
  const char c = At(text, i);
  if (static_cast<unsigned char>(c) >= 0x80) {
    return SpaceLength(text.substr(i)) == 0;
  }
  return IsDigit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

size_t WordLength(std::string_view text) {
  size_t length = 0;
  while (IsWordPart(text, length)) {
    ++length;
  }
  return length;
}

size_t SkipDigits(std::string_view text, size_t i) {
  while (IsDigit(At(text, i))) {
    ++i;
  }
  return i;
}

// 0 unless `text` starts with a number. Names may start with digits: `2nd` is one.
size_t NumberLength(std::string_view text) {
  const size_t whole_digits = SkipDigits(text, 0);
  size_t end = whole_digits;
  if (At(text, end) == '.') {
    end = SkipDigits(text, end + 1);
  }
  if (whole_digits == 0 && end <= 1) {
    return 0;
  }

  const bool has_point = end > whole_digits;
  if (IsLetter(At(text, end), 'e')) {
    const size_t digits = end + (At(text, end + 1) == '+' || At(text, end + 1) == '-' ? 2 : 1);
    if (IsDigit(At(text, digits))) {
      end = SkipDigits(text, digits);
    }
  }

  const char suffix = At(text, end);
  const bool is_integer_suffix =
      IsLetter(suffix, 'l') || IsLetter(suffix, 's') || IsLetter(suffix, 'y');
  if (IsLetter(suffix, 'b') && IsLetter(At(text, end + 1), 'd')) {
    end += 2;
  } else if (IsLetter(suffix, 'd') || IsLetter(suffix, 'f') ||
             (is_integer_suffix && end == whole_digits)) {
    ++end;
  }

  if (IsWordPart(text, end)) {
    return has_point ? whole_digits : 0;
  }
  return end;
}

// Comments nest.
size_t BlockCommentLength(std::string_view text) {
  size_t depth = 0;
  for (size_t i = 0; i + 1 < text.size(); ++i) {
    if (text[i] == '/' && text[i + 1] == '*') {
      ++depth;
      ++i;
    } else if (text[i] == '*' && text[i + 1] == '/') {
      ++i;
      if (--depth == 0) {
        return i + 1;
      }
    }
  }
  return kNone;
}

// A backslash at the end of the line continues the comment.
size_t LineCommentLength(std::string_view text) {
  size_t end = text.find_first_of("\r\n");
  while (end != kNone && text[end] == '\n' && text[end - 1] == '\\') {
    end = text.find_first_of("\r\n", end + 1);
  }
  return std::min(end, text.size());
}

// A doubled quote stands for itself.
size_t QuotedLength(std::string_view text, bool has_escapes) {
  const char quote = text[0];
  for (size_t i = 1; i < text.size(); ++i) {
    if ((has_escapes && text[i] == '\\') || (text[i] == quote && At(text, i + 1) == quote)) {
      ++i;
    } else if (text[i] == quote) {
      return i + 1;
    }
  }
  return kNone;
}

size_t SymbolLength(std::string_view text) {
  if (text.size() > 1 && std::string_view("<>=!|:-").find(text[0]) != kNone) {
    for (const std::string_view symbol :
         {"<=>", "<=", ">=", "<>", "!=", "==", "!<", "!>", "<<", "||", "|>", "::", "->", "=>"}) {
      if (text.starts_with(symbol)) {
        return symbol.size();
      }
    }
  }
  return 1;
}

std::optional<uint32_t> ReadDigits(std::string_view text, size_t count, int base) {
  if (text.size() < count) {
    return std::nullopt;
  }
  uint32_t number = 0;
  const char* begin = text.data();
  const char* end = begin + count;
  return std::from_chars(begin, end, number, base).ptr == end ? std::optional(number)
                                                              : std::nullopt;
}

// As in Java, what is no character becomes a question mark.
void AppendCode(uint32_t code, std::string& out) {
  const bool is_character = code < 0xD800 || (code > 0xDFFF && code <= 0x10FFFF);
  AppendCharacter(is_character ? code : '?', out);
}

// Resolves \uXXXX, a pair of those, \UXXXXXXXX or \0oo. `escape` is what follows the backslash.
// Returns how much of it was read, which is 0 for any other escape.
size_t AppendNumericEscape(std::string_view escape, std::string& out) {
  if (const auto unit = escape[0] == 'u' ? ReadDigits(escape.substr(1), 4, 16) : std::nullopt) {
    const auto low =
        escape.substr(5).starts_with("\\u") ? ReadDigits(escape.substr(7), 4, 16) : std::nullopt;
    if (*unit >> 10 == 0xD800 >> 10 && low && *low >> 10 == 0xDC00 >> 10) {
      AppendCode(0x10000 + ((*unit & 0x3FF) << 10) + (*low & 0x3FF), out);
      return 11;
    }
    AppendCode(*unit, out);
    return 5;
  }
  if (const auto code = escape[0] == 'U' ? ReadDigits(escape.substr(1), 8, 16) : std::nullopt) {
    AppendCode(*code, out);
    return 9;
  }
  if (const auto code = ReadDigits(escape, 3, 8); code && *code < 0x80) {
    AppendCode(*code, out);
    return 3;
  }
  return 0;
}

size_t AppendEscape(std::string_view escape, std::string& out) {
  if (const size_t length = AppendNumericEscape(escape, out)) {
    return length;
  }
  constexpr std::string_view kLetters = "0bnrtZ";
  constexpr char kMeanings[] = {'\0', '\b', '\n', '\r', '\t', '\x1A'};
  if (const size_t known = kLetters.find(escape[0]); known != kNone) {
    out += kMeanings[known];
    return 1;
  }
  // These two keep their backslash, for LIKE.
  if (escape[0] == '%' || escape[0] == '_') {
    out += '\\';
  }
  out += escape[0];
  return 1;
}

}  // namespace

Token Lexer::Next() {
  while (true) {
    size_t skipped = SpaceLength(rest_);
    if (rest_.starts_with("--")) {
      skipped = LineCommentLength(rest_);
    } else if (rest_.starts_with("/*")) {
      skipped = BlockCommentLength(rest_);
    }
    if (skipped == kNone) {
      return Take(Token::Kind::kUnclosed, rest_.size());
    }
    if (skipped == 0) {
      break;
    }
    rest_.remove_prefix(skipped);
  }

  if (rest_.empty()) {
    return Take(Token::Kind::kEnd, 0);
  }
  const char first = rest_[0];
  if (first == '\'' || first == '"') {
    return TakeQuoted(Token::Kind::kString, QuotedLength(rest_, /*has_escapes=*/true));
  }
  if (first == '`') {
    return TakeQuoted(Token::Kind::kQuotedName, QuotedLength(rest_, /*has_escapes=*/false));
  }
  if (IsLetter(first, 'r') && (At(rest_, 1) == '\'' || At(rest_, 1) == '"')) {
    const size_t close = rest_.find(rest_[1], 2);
    return TakeQuoted(Token::Kind::kString, close == kNone ? kNone : close + 1);
  }
  if (const size_t length = NumberLength(rest_)) {
    return Take(Token::Kind::kNumber, length);
  }
  if (const size_t length = WordLength(rest_)) {
    return Take(Token::Kind::kWord, length);
  }
  return Take(Token::Kind::kSymbol, SymbolLength(rest_));
}

Token Lexer::Take(Token::Kind kind, size_t length) {
  const Token token{.kind = kind, .text = rest_.substr(0, length)};
  rest_.remove_prefix(length);
  return token;
}

Token Lexer::TakeQuoted(Token::Kind kind, size_t length) {
  return length == kNone ? Take(Token::Kind::kUnclosed, rest_.size()) : Take(kind, length);
}

std::string Unquote(const Token& token) {
  if (token.kind != Token::Kind::kString && token.kind != Token::Kind::kQuotedName) {
    return std::string(token.text);
  }
  const char quote = token.text[0];
  if (IsLetter(quote, 'r')) {
    return std::string(token.text.substr(2, token.text.size() - 3));
  }

  const std::string_view body = token.text.substr(1, token.text.size() - 2);
  std::string out;
  out.reserve(body.size());
  for (size_t i = 0; i < body.size(); ++i) {
    if (body[i] == '\\' && token.kind == Token::Kind::kString) {
      i += AppendEscape(body.substr(i + 1), out);
    } else {
      out += body[i];
      i += body[i] == quote ? 1 : 0;
    }
  }
  return out;
}

}  // namespace bayou::sql
