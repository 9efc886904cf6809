#include "sql/syntax/token_stream.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/unicode.h"
#include "sql/parser.h"
#include "sql/syntax/caret.h"

namespace bayou::sql {
namespace {

char ToUpperCase(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

// Whether the first word of `phrase` is `token`.
bool StartsWith(std::string_view phrase, const Token& token) {
  const size_t size = token.text.size();
  if ((token.kind != Token::Kind::kWord && token.kind != Token::Kind::kSymbol) ||
      phrase.size() < size || (phrase.size() > size && phrase[size] != ' ')) {
    return false;
  }
  return std::ranges::equal(token.text, phrase.substr(0, size), {}, ToUpperCase);
}

// The start of a token, fit for a terminal.
std::string Excerpt(std::string_view text) {
  constexpr size_t kLongest = 40;
  std::string excerpt(text.substr(0, SkipCharacters(text, kLongest)));
  std::ranges::replace_if(excerpt, [](unsigned char c) { return c < ' '; }, ' ');
  return excerpt.size() < text.size() ? excerpt + "..." : excerpt;
}

// `text` without the white space and comments around it.
std::string_view Trim(std::string_view text) {
  Lexer lexer(text);
  const char* begin = nullptr;
  const char* end = nullptr;
  for (Token token = lexer.Next(); token.kind != Token::Kind::kEnd; token = lexer.Next()) {
    begin = begin == nullptr ? token.text.begin() : begin;
    end = token.text.end();
  }
  return {begin, end};
}

}  // namespace

TokenStream::TokenStream(std::string_view text, const Parameters& parameters)
    : text_(text), parameters_(parameters) {
  if (text.size() > kMaxStatementBytes) {
    Fail("SQL_LIMIT_EXCEEDED", "The statement has {} bytes, and the limit is {}.", text.size(),
         kMaxStatementBytes);
  }
  Lexer lexer(text);
  do {
    tokens_.push_back(lexer.Next());
  } while (tokens_.back().kind != Token::Kind::kEnd);
  MarkQueries();
}

// `((SELECT 1) + 1)` and `((SELECT 1) UNION ...)` differ only after the inner parentheses. Deciding
// this in one pass spares the grammar from trying both.
void TokenStream::MarkQueries() {
  std::vector<size_t> open;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (At("(", i)) {
      tokens_[i].opens_query = AtQueryKeyword(i + 1);
      open.push_back(i);
    } else if (At(")", i) && !open.empty()) {
      const size_t inner = open.back();
      open.pop_back();
      if (tokens_[inner].opens_query && !open.empty() && open.back() + 1 == inner) {
        tokens_[inner - 1].opens_query = AtAny({")", "UNION", "EXCEPT", "MINUS", "INTERSECT",
                                                "ORDER BY", "SORT BY", "LIMIT", "OFFSET"},
                                               i + 1);
      }
    }
  }
}

const Token& TokenStream::Peek(size_t ahead) const {
  return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
}

const Token& TokenStream::Next() {
  const Token& token = Peek();
  position_ += token.kind == Token::Kind::kEnd ? 0 : 1;
  return token;
}

size_t TokenStream::Match(std::string_view phrase, size_t ahead) const {
  for (size_t count = 1; StartsWith(phrase, Peek(ahead)); ++count, ++ahead) {
    const size_t size = Peek(ahead).text.size();
    if (size == phrase.size()) {
      return count;
    }
    phrase.remove_prefix(size + 1);
  }
  return 0;
}

bool TokenStream::At(std::string_view phrase, size_t ahead) const {
  return Match(phrase, ahead) > 0;
}

bool TokenStream::AtAny(std::initializer_list<std::string_view> phrases, size_t ahead) const {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return At(phrase, ahead); });
}

bool TokenStream::AtIdentifier(size_t ahead) const {
  return At(Token::Kind::kWord, ahead) || At(Token::Kind::kQuotedName, ahead);
}

// Spark reserves no word, so each of these could also be a column.
bool TokenStream::AtQueryKeyword(size_t ahead) const {
  if (AtAny({"WITH", "TABLE", "FROM"}, ahead)) {
    return At("FROM (", ahead) ||
           (AtIdentifier(ahead + 1) && !AtAny({"AS", "IS", "IN", "AND", "OR", "NOT"}, ahead + 1));
  }
  if (At("VALUES", ahead)) {
    return !At(Token::Kind::kSymbol, ahead + 1) || AtAny({"(", "-", "?", ":"}, ahead + 1);
  }
  return At("SELECT", ahead);
}

bool TokenStream::AtMarker() const { return At("?") || (At(":") && AtIdentifier(1)); }

bool TokenStream::AtEnd() const { return At(Token::Kind::kEnd) || At(";"); }

bool TokenStream::Accept(std::string_view phrase) {
  const size_t count = Match(phrase, 0);
  position_ += count;
  return count > 0;
}

bool TokenStream::AcceptAny(std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return Accept(phrase); });
}

void TokenStream::Expect(std::string_view phrase) {
  if (!Accept(phrase)) {
    Unexpected(Format("'{}'", phrase));
  }
}

std::string TokenStream::ExpectIdentifier() {
  if (!AtIdentifier()) {
    Unexpected("a name");
  }
  return Unquote(Next());
}

int64_t TokenStream::ExpectInteger() {
  std::string digits = Accept("-") ? "-" : "";
  digits += Peek().text;
  const char* end = digits.data() + digits.size();
  int64_t number = 0;
  const std::from_chars_result result = std::from_chars(digits.data(), end, number);
  if (result.ec != std::errc() || result.ptr != end) {
    Unexpected("a whole number");
  }
  Next();
  return number;
}

void TokenStream::ExpectEnd() {
  while (Accept(";")) {
  }
  if (!At(Token::Kind::kEnd)) {
    Unexpected("the end");
  }
}

std::string_view TokenStream::TakeMarker() {
  const bool positional = At("?");
  const std::string* value = nullptr;
  if (positional && positional_markers_ < parameters_.positional.size()) {
    value = &parameters_.positional[positional_markers_++];
  } else if (!positional && parameters_.named.contains(Unquote(Peek(1)))) {
    value = &parameters_.named.at(Unquote(Peek(1)));
  } else {
    Reject("UNBOUND_SQL_PARAMETER",
           Format("The parameter {} has no value", positional ? "?" : ":" + Excerpt(Peek(1).text)));
  }
  marker_values_[position_] = *value;
  position_ += positional ? 1 : 2;
  return *value;
}

std::string_view TokenStream::TakeRest() {
  const char* begin = Peek().text.begin();
  const char* end = begin;
  while (!AtEnd()) {
    end = Next().text.end();
  }
  return {begin, end};
}

std::string TokenStream::TextSince(size_t start) const {
  std::string text;
  const char* copied = tokens_[start].text.begin();
  for (auto marker = marker_values_.lower_bound(start); marker != marker_values_.end(); ++marker) {
    const auto& [first, value] = *marker;
    text.append(copied, tokens_[first].text.begin());
    text += Format("({})", Trim(value));
    copied = tokens_[tokens_[first].text == "?" ? first : first + 1].text.end();
  }
  return text.append(copied, tokens_[position_ - 1].text.end());
}

void TokenStream::Reject(std::string_view error_class, std::string_view message) const {
  const std::string_view before(text_.begin(), Peek().text.begin());
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  Fail(error_class, "{} (line {}, column {}).{}", message, std::ranges::count(before, '\n') + 1,
       CountCharacters(line) + 1, PointAt(text_, before.size()));
}

void TokenStream::Unexpected(std::string_view expected) const {
  const Token& token = Peek();
  if (token.kind == Token::Kind::kUnclosed) {
    Reject(token.text.starts_with("/*") ? "UNCLOSED_BRACKETED_COMMENT" : "PARSE_SYNTAX_ERROR",
           Format("{} is never closed", Excerpt(token.text)));
  }
  const std::string found =
      token.kind == Token::Kind::kEnd ? "the end" : Format("'{}'", Excerpt(token.text));
  Reject("PARSE_SYNTAX_ERROR", Format("Syntax error at {}: expected {}", found, expected));
}

void TokenStream::Refuse(std::string_view feature) const {
  Reject("UNSUPPORTED_FEATURE", Format("bayou does not support {}", feature));
}

TokenStream::Level::Level(TokenStream& stream) : stream_(stream) {
  stream.CheckNesting(stream.depth_ + 1);
  ++stream.depth_;
}

void TokenStream::CheckNesting(int height) const {
  if (height > kMaxNesting) {
    Reject("SQL_LIMIT_EXCEEDED", Format("The statement nests more than {} deep", kMaxNesting));
  }
}

}  // namespace bayou::sql
