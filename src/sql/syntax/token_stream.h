#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "bayou/session.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/tree.h"

namespace bayou::sql {

// The tokens of one statement and a position in them. The grammar never steps back.
//
// A phrase is keywords in upper case or symbols, with single spaces between them: "GROUP BY (".
class TokenStream {
 public:
  // Both must outlive the stream.
  TokenStream(std::string_view text, const Parameters& parameters);

  const Token& Peek(size_t ahead = 0) const;
  const Token& Next();

  bool At(std::string_view phrase, size_t ahead = 0) const;
  bool AtAny(std::initializer_list<std::string_view> phrases, size_t ahead = 0) const;
  bool At(Token::Kind kind, size_t ahead = 0) const { return Peek(ahead).kind == kind; }
  bool AtIdentifier(size_t ahead = 0) const;
  // Whether a query starts here, without a parenthesis.
  bool AtQueryKeyword(size_t ahead = 0) const;
  bool AtMarker() const;
  bool AtEnd() const;

  // These consume what they name. Where Accept returns false, Expect throws.
  bool Accept(std::string_view phrase);
  bool AcceptAny(std::initializer_list<std::string_view> phrases);
  void Expect(std::string_view phrase);
  std::string ExpectIdentifier();
  int64_t ExpectInteger();
  void ExpectEnd();

  // Consumes a `?` or `:name`, and returns the text of its value.
  std::string_view TakeMarker();
  // Consumes all that is left, and returns it as written.
  std::string_view TakeRest();

  size_t position() const { return position_; }
  // The text consumed since `start`, with values in place of markers.
  std::string TextSince(size_t start) const;

  // These say where in the text the stream stands.
  [[noreturn]] void Reject(std::string_view error_class, std::string_view message) const;
  [[noreturn]] void Unexpected(std::string_view expected) const;
  [[noreturn]] void Refuse(std::string_view feature) const;

  // Lives for one level of the grammar's recursion.
  class Level {
   public:
    explicit Level(TokenStream& stream);
    ~Level() { --stream_.depth_; }

   private:
    TokenStream& stream_;
  };

  // Throws if a tree of this height, or recursion this deep, is past the limit.
  void CheckNesting(int height) const;

  // The height of the tallest node made since the current query began.
  int tallest = 0;
  // The WITH before a write, which goes into each of its outermost queries.
  ast::With leading_with;

 private:
  // How many tokens `phrase` covers, or 0 if it is not there.
  size_t Match(std::string_view phrase, size_t ahead) const;
  void MarkQueries();

  std::string_view text_;
  const Parameters& parameters_;
  std::vector<Token> tokens_;
  size_t position_ = 0;
  int depth_ = 0;
  size_t positional_markers_ = 0;
  // The value of each marker so far, by the position of its first token.
  std::map<size_t, std::string_view> marker_values_;
};

}  // namespace bayou::sql
