// What operators work on: literals, names, CASE, subqueries, and the suffixes `.`, `[]`, `:`, `::`.

#include <string>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/syntax/grammar.h"

namespace bayou::sql::grammar {
namespace {

using LiteralKind = ast::Literal::Kind;

bool AtIntervalUnit(const TokenStream& in, size_t ahead) {
  return in.AtAny({"YEAR",         "YEARS",       "MONTH",        "MONTHS",     "WEEK",
                   "WEEKS",        "DAY",         "DAYS",         "HOUR",       "HOURS",
                   "MINUTE",       "MINUTES",     "SECOND",       "SECONDS",    "MILLISECOND",
                   "MILLISECONDS", "MICROSECOND", "MICROSECONDS", "NANOSECOND", "NANOSECONDS"},
                  ahead);
}

// Whether an amount and its unit come next.
bool AtIntervalPart(const TokenStream& in, size_t ahead) {
  ahead += in.AtAny({"+", "-"}, ahead) ? 1 : 0;
  return (in.At(Token::Kind::kNumber, ahead) || in.At(Token::Kind::kString, ahead)) &&
         AtIntervalUnit(in, ahead + 1);
}

ast::Interval::Part IntervalPart(TokenStream& in) {
  const bool negated = !in.Accept("+") && in.Accept("-");
  ast::Interval::Part part{.value = Unquote(in.Next())};
  if (negated) {
    const bool was_negative = part.value.starts_with('-');
    part.value.erase(0, was_negative || part.value.starts_with('+') ? 1 : 0);
    part.value.insert(0, was_negative ? "" : "-");
  }
  part.unit = in.Next().text;
  if (AtIntervalUnit(in, 1) && in.Accept("TO")) {
    part.last_unit = in.Next().text;
  }
  return part;
}

// Null if no literal is next.
ast::ExpressionPtr Literal(TokenStream& in) {
  if (in.At(Token::Kind::kNumber) || (in.At("-") && in.At(Token::Kind::kNumber, 1))) {
    std::string text = in.Accept("-") ? "-" : "";
    text += in.Next().text;
    return Make(in, ast::Literal{.kind = LiteralKind::kNumber, .text = std::move(text)});
  }
  if (in.At(Token::Kind::kString)) {
    return MakeString(in, String(in));
  }
  if (in.Accept("NULL")) {
    return Make(in, ast::Literal{});
  }
  if (in.AtAny({"TRUE", "FALSE"})) {
    return Make(in, ast::Literal{.kind = LiteralKind::kBoolean, .text = ToLower(in.Next().text)});
  }
  if (in.At("INTERVAL") && AtIntervalPart(in, 1)) {
    in.Next();
    ast::Interval interval;
    while (AtIntervalPart(in, 0)) {
      interval.parts.push_back(IntervalPart(in));
    }
    return Make(in, std::move(interval));
  }
  if (in.At(Token::Kind::kWord) && in.At(Token::Kind::kString, 1) && !in.At("CASE")) {
    if (!in.AtAny({"DATE", "TIMESTAMP", "TIMESTAMP_LTZ", "TIMESTAMP_NTZ", "INTERVAL", "X"})) {
      in.Reject("UNSUPPORTED_TYPED_LITERAL",
                Format("There are no literals of the type {}", ToUpper(in.Peek().text)));
    }
    std::string keyword = ToUpper(in.Next().text);
    return Make(in, ast::Literal{LiteralKind::kTyped, String(in), std::move(keyword)});
  }
  return nullptr;
}

// What follows CASE.
ast::ExpressionPtr Case(TokenStream& in) {
  ast::Case node;
  if (!in.At("WHEN")) {
    node.operand = Expression(in);
  }
  do {
    in.Expect("WHEN");
    node.conditions.push_back(Expression(in));
    in.Expect("THEN");
    node.results.push_back(Expression(in));
  } while (in.At("WHEN"));
  if (in.Accept("ELSE")) {
    node.otherwise = Expression(in);
  }
  in.Expect("END");
  return Make(in, std::move(node));
}

// What follows the `*`.
ast::ExpressionPtr Star(TokenStream& in, ast::Name qualifier) {
  ast::Star star{.qualifier = std::move(qualifier)};
  if (in.At("EXCEPT (") && !in.Peek(1).opens_query) {
    in.Next();
    star.except = ParenthesizedList(in, QualifiedName);
  }
  return Make(in, std::move(star));
}

bool AtLambda(const TokenStream& in) {
  if (!in.At("(")) {
    return in.AtIdentifier() && in.At("->", 1);
  }
  size_t ahead = 1;
  while (in.AtIdentifier(ahead) && in.At(",", ahead + 1)) {
    ahead += 2;
  }
  return in.AtIdentifier(ahead) && in.At(") ->", ahead + 1);
}

ast::ExpressionPtr Lambda(TokenStream& in) {
  std::vector<std::string> variables = OneOrList(in, Identifier);
  in.Expect("->");
  return Make(in, ast::Lambda{std::move(variables), Expression(in)});
}

// A subquery, a row, or an expression in parentheses.
ast::ExpressionPtr Parenthesized(TokenStream& in) {
  if (in.Peek().opens_query) {
    return Make(in, ast::Subquery{.query = ParenthesizedQuery(in)});
  }
  ast::Expressions items = ParenthesizedList(in, NamedExpression);
  if (items.size() > 1) {
    return MakeOperator(in, "struct", std::move(items));
  }
  if (std::holds_alternative<ast::Alias>(items[0]->node)) {
    in.Reject("PARSE_SYNTAX_ERROR", "A value in parentheses cannot have an alias");
  }
  return std::move(items[0]);
}

ast::ExpressionPtr NameOrCall(TokenStream& in) {
  const bool quoted = in.At(Token::Kind::kQuotedName);
  ast::Name name = QualifiedName(in);
  if (in.Accept(". *")) {
    return Star(in, std::move(name));
  }
  if (in.At("(")) {
    return FunctionCall(in, name);
  }
  return Make(in, ast::Reference{std::move(name), quoted});
}

ast::ExpressionPtr Primary(TokenStream& in) {
  if (ast::ExpressionPtr literal = Literal(in)) {
    return literal;
  }
  if (AtLambda(in)) {
    return Lambda(in);
  }
  if (in.At("(")) {
    return Parenthesized(in);
  }
  if (in.AtMarker()) {
    return MarkerValue(in);
  }
  if (in.Accept("*")) {
    return Star(in, {});
  }
  if (in.At("CASE") && !in.AtAny({",", ")", ".", "=", "FROM", "AS"}, 1)) {
    in.Next();
    return Case(in);
  }
  if (in.At("EXISTS (") && in.Peek(1).opens_query) {
    in.Next();
    return Make(in, ast::Subquery{ast::Subquery::Kind::kExists, ParenthesizedQuery(in)});
  }
  if (!in.AtIdentifier()) {
    in.Unexpected("an expression");
  }
  return NameOrCall(in);
}

void AddPathKey(TokenStream& in, std::string key, ast::PathAccess& access) {
  const char quote = key.find('\'') == std::string::npos ? '\'' : '"';
  if (key.find(quote) != std::string::npos) {
    in.Refuse("a key with both kinds of quote in a path");
  }
  access.path += Format("[{0}{1}{0}]", quote, key);
  access.last_name = std::move(key);
}

// What follows the `:` of `doc:a.b[0]['c d']`.
ast::ExpressionPtr Path(TokenStream& in, ast::ExpressionPtr operand) {
  ast::PathAccess access{.operand = std::move(operand), .path = "$"};
  if (!in.At("[")) {
    AddPathKey(in, in.ExpectIdentifier(), access);
  }
  while (in.AtAny({".", "["})) {
    if (in.Accept(".")) {
      AddPathKey(in, in.ExpectIdentifier(), access);
      continue;
    }
    in.Expect("[");
    if (in.At(Token::Kind::kString)) {
      AddPathKey(in, String(in), access);
    } else {
      access.path += Format("[{}]", in.ExpectInteger());
    }
    in.Expect("]");
  }
  return Make(in, std::move(access));
}

}  // namespace

ast::ExpressionPtr Operand(TokenStream& in) {
  ast::ExpressionPtr operand = Primary(in);
  while (true) {
    if (in.Accept(".")) {
      operand = Make(in, ast::FieldAccess{operand, Identifier(in)});
    } else if (in.Accept("[")) {
      operand = Make(in, ast::Subscript{operand, ValueExpression(in)});
      in.Expect("]");
    } else if (in.Accept("::")) {
      operand = Make(in, ast::Cast{operand, Type(in)});
    } else if (in.Accept(":")) {
      operand = Path(in, operand);
    } else if (in.At("COLLATE") && in.AtIdentifier(1) && !in.At("FROM", 1)) {
      in.Refuse("collations");
    } else {
      return operand;
    }
  }
}

}  // namespace bayou::sql::grammar
