// Names, strings, parameters and properties.

#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/parser.h"
#include "sql/syntax/grammar.h"

namespace bayou::sql::grammar {
namespace {

bool IsConstant(const ast::Expression& expression) {
  bool constant = !std::holds_alternative<ast::Reference>(expression.node) &&
                  !std::holds_alternative<ast::Star>(expression.node) &&
                  !std::holds_alternative<ast::Subquery>(expression.node);
  ast::ForEachChild(
      expression, [&](const ast::Expression& child) { constant = constant && IsConstant(child); });
  return constant;
}

// The value of a string, or of strings joined by `||` or concat().
std::optional<std::string> FoldString(const ast::Expression& expression) {
  if (const auto* parameter = std::get_if<ast::Parameter>(&expression.node)) {
    return FoldString(*parameter->value);
  }
  if (const auto* literal = std::get_if<ast::Literal>(&expression.node)) {
    return literal->kind == ast::Literal::Kind::kString ? std::optional(literal->text)
                                                        : std::nullopt;
  }
  const auto* call = std::get_if<ast::Call>(&expression.node);
  if (call == nullptr || (call->function != "||" && call->function != "concat")) {
    return std::nullopt;
  }
  std::string text;
  for (const ast::ExpressionPtr& argument : call->arguments) {
    const std::optional<std::string> part = FoldString(*argument);
    if (!part) {
      return std::nullopt;
    }
    text += *part;
  }
  return text;
}

// What follows "IDENTIFIER (".
ast::Name ComputedName(TokenStream& in) {
  const std::optional<std::string> text = FoldString(*Expression(in));
  if (!text) {
    in.Reject("NOT_A_CONSTANT_STRING", "IDENTIFIER takes strings and parameters, joined by ||");
  }
  in.Expect(")");
  return ParseName(*text);
}

bool AtNextClause(const TokenStream& in) {
  if (in.AtAny({"LIMIT", "OFFSET", "WINDOW", "INNER", "CROSS", "LEFT", "RIGHT", "FULL", "SEMI",
                "ANTI", "NATURAL"})) {
    return !in.AtAny({",", ")", ";", "FROM"}, 1) && !in.At(Token::Kind::kEnd, 1);
  }
  return in.AtAny({"FROM",          "WHERE",   "GROUP BY",   "HAVING",    "QUALIFY",
                   "ORDER BY",      "SORT BY", "CLUSTER BY", "UNION",     "EXCEPT",
                   "DISTRIBUTE BY", "MINUS",   "SELECT",     "INTERSECT", "LATERAL",
                   "JOIN",          "ON",      "USING",      "PIVOT (",   "UNPIVOT",
                   "TABLESAMPLE",   "SET",     "FOR",        "WITH",      "INTO"});
}

}  // namespace

std::string Identifier(TokenStream& in) {
  if (!in.Accept("IDENTIFIER (")) {
    return in.ExpectIdentifier();
  }
  ast::Name name = ComputedName(in);
  if (name.size() > 1) {
    in.Reject("IDENTIFIER_TOO_MANY_NAME_PARTS", "This name must have one part");
  }
  return std::move(name[0]);
}

ast::Name QualifiedName(TokenStream& in) {
  ast::Name name;
  do {
    if (in.Accept("IDENTIFIER (")) {
      const ast::Name parts = ComputedName(in);
      name.insert(name.end(), parts.begin(), parts.end());
    } else {
      name.push_back(in.ExpectIdentifier());
    }
    in.CheckNesting(static_cast<int>(name.size()));
  } while (in.AtIdentifier(1) && in.Accept("."));
  return name;
}

ast::Name TableOrPath(TokenStream& in) {
  return in.At(Token::Kind::kString) ? ast::Name{"delta", String(in)} : QualifiedName(in);
}

std::string String(TokenStream& in) {
  if (in.AtMarker()) {
    std::optional<std::string> text = FoldString(*MarkerValue(in));
    if (!text) {
      in.Reject("NOT_A_CONSTANT_STRING", "The parameter before this must be a string");
    }
    return std::move(*text);
  }
  if (!in.At(Token::Kind::kString)) {
    in.Unexpected("a string");
  }
  std::string text;
  while (in.At(Token::Kind::kString)) {
    text += Unquote(in.Next());
  }
  return text;
}

ast::ExpressionPtr MarkerValue(TokenStream& in) {
  ast::ExpressionPtr value = ParseExpression(in.TakeMarker());
  if (!IsConstant(*value)) {
    in.Reject("INVALID_SQL_ARG", "The value of the parameter before this is not a constant");
  }
  return Make(in, ast::Parameter{std::move(value)});
}

std::string PropertyKey(TokenStream& in) {
  if (in.At(Token::Kind::kString)) {
    return Unquote(in.Next());
  }
  return in.AtMarker() ? String(in) : Join(QualifiedName(in), ".");
}

std::string PropertyValue(TokenStream& in) {
  if (in.AtAny({"TRUE", "FALSE"})) {
    return ToLower(in.Next().text);
  }
  if (in.At(Token::Kind::kNumber)) {
    return std::string(in.Next().text);
  }
  return String(in);
}

ast::Properties Properties(TokenStream& in) {
  ast::Properties properties;
  in.Expect("(");
  do {
    std::string key = PropertyKey(in);
    if (properties.contains(key)) {
      in.Reject("DUPLICATE_KEY", Format("The key {} is given twice", SpellName(key)));
    }
    in.Accept("=");
    properties[std::move(key)] = PropertyValue(in);
  } while (in.Accept(","));
  in.Expect(")");
  return properties;
}

ast::Options OptionList(TokenStream& in) {
  ast::Options options;
  for (auto& [key, value] : Properties(in)) {
    options[ToLower(key)] = std::move(value);
  }
  return options;
}

ast::Options OptionsClause(TokenStream& in) {
  if (!in.At("WITH (")) return {};
  in.Next();
  return OptionList(in);
}

std::optional<std::string> OptionalAlias(TokenStream& in) {
  if (in.Accept("AS") || (in.AtIdentifier() && !AtNextClause(in))) {
    return Identifier(in);
  }
  return std::nullopt;
}

}  // namespace bayou::sql::grammar
