#include "sql/parser.h"

#include "sql/syntax/grammar.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/token_stream.h"

namespace bayou::sql {
namespace {

template <typename Rule>
auto ParseAll(std::string_view text, Rule rule, const Parameters& parameters = {}) {
  TokenStream in(text, parameters);
  auto result = rule(in);
  in.ExpectEnd();
  return result;
}

// Unlike grammar::QualifiedName, it does not look for IDENTIFIER(...), which calls it.
ast::Name PlainName(TokenStream& in) {
  ast::Name name;
  do {
    name.push_back(in.ExpectIdentifier());
  } while (in.Accept("."));
  return name;
}

Schema Fields(TokenStream& in) {
  if (in.AtAny({"STRUCT <", "STRUCT <>"})) {
    return grammar::Type(in).fields();
  }
  return grammar::List(in, grammar::TypedField);
}

}  // namespace

ast::Statement ParseStatement(std::string_view text, const Parameters& parameters) {
  return ParseAll(text, grammar::Statement, parameters);
}

ast::ExpressionPtr ParseExpression(std::string_view text) {
  return ParseAll(text, grammar::Expression);
}

ast::Name ParseName(std::string_view text) { return ParseAll(text, PlainName); }

DataType ParseDataType(std::string_view text) { return ParseAll(text, grammar::Type); }

Schema ParseSchema(std::string_view text) { return ParseAll(text, Fields); }

std::vector<std::string> SplitScript(std::string_view script) {
  std::vector<std::string> statements;
  Lexer lexer(script);
  const char* begin = nullptr;
  const char* end = nullptr;
  Token token;
  do {
    token = lexer.Next();
    if (token.kind != Token::Kind::kEnd && token.text != ";") {
      begin = begin == nullptr ? token.text.begin() : begin;
      end = token.text.end();
    } else if (begin != nullptr) {
      statements.emplace_back(begin, end);
      begin = nullptr;
    }
  } while (token.kind != Token::Kind::kEnd);
  return statements;
}

}  // namespace bayou::sql
