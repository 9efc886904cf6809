// Operators and predicates, from the loosest to the tightest.

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/text.h"
#include "sql/syntax/grammar.h"

namespace bayou::sql::grammar {
namespace {

struct BinaryOperator {
  std::string_view phrase;
  std::string_view function;
  int precedence;
};

constexpr BinaryOperator kBinaryOperators[] = {
    {"*", "*", 7},     {"/", "/", 7},   {"%", "%", 7},   {"DIV", "div", 7},   {"+", "+", 6},
    {"-", "-", 6},     {"||", "||", 6}, {"<<", "<<", 5}, {"> > >", ">>>", 5}, {"> >", ">>", 5},
    {"&", "&", 4},     {"^", "^", 3},   {"|", "|", 2},   {"=", "=", 1},       {"==", "=", 1},
    {"<=>", "<=>", 1}, {"<>", "!=", 1}, {"!=", "!=", 1}, {"<", "<", 1},       {"<=", "<=", 1},
    {"!>", "<=", 1},   {">", ">", 1},   {">=", ">=", 1}, {"!<", ">=", 1},
};

const BinaryOperator* PeekBinaryOperator(const TokenStream& in) {
  if (in.AtAny({",", ")"})) {
    return nullptr;
  }
  const auto* found = std::ranges::find_if(
      kBinaryOperators, [&](const BinaryOperator& candidate) { return in.At(candidate.phrase); });
  return found == std::end(kBinaryOperators) ? nullptr : found;
}

ast::ExpressionPtr Unary(TokenStream& in) {
  const bool is_negative_number = in.At("-") && in.At(Token::Kind::kNumber, 1);
  if (is_negative_number || !in.AtAny({"-", "+", "~"})) {
    return Operand(in);
  }
  const TokenStream::Level level(in);
  const std::string_view sign = in.Next().text;
  return MakeOperator(in, sign, {Unary(in)});
}

ast::ExpressionPtr Binary(TokenStream& in, int loosest) {
  ast::ExpressionPtr left = Unary(in);
  while (true) {
    const BinaryOperator* found = PeekBinaryOperator(in);
    if (found == nullptr || found->precedence < loosest) {
      return left;
    }
    in.Expect(found->phrase);
    left = MakeOperator(in, found->function, {left, Binary(in, found->precedence + 1)});
  }
}

ast::ExpressionPtr NegatedIf(bool negated, TokenStream& in, ast::ExpressionPtr condition) {
  return negated ? MakeOperator(in, "not", {std::move(condition)}) : condition;
}

// `operand`, then the expressions of a list in parentheses.
ast::Expressions WithList(TokenStream& in, ast::ExpressionPtr operand) {
  ast::Expressions operands = ParenthesizedList(in, Expression);
  operands.insert(operands.begin(), std::move(operand));
  return operands;
}

ast::ExpressionPtr In(TokenStream& in, ast::ExpressionPtr operand) {
  if (!in.Peek().opens_query) {
    return MakeOperator(in, "in", WithList(in, std::move(operand)));
  }
  const auto* row = std::get_if<ast::Call>(&operand->node);
  const bool is_row = row != nullptr && row->function == "struct";
  return Make(in, ast::Subquery{.kind = ast::Subquery::Kind::kIn,
                                .query = ParenthesizedQuery(in),
                                .operands = is_row ? row->arguments : ast::Expressions{operand}});
}

ast::ExpressionPtr Like(TokenStream& in, ast::ExpressionPtr operand, bool negated) {
  const std::string function = ToLower(in.Next().text);
  if (in.AtAny({"ANY (", "SOME (", "ALL ("})) {
    const std::string quantifier = in.At("ALL") ? " all" : " any";
    in.Next();
    return MakeOperator(in, (negated ? "not " : "") + function + quantifier,
                        WithList(in, std::move(operand)));
  }
  ast::Expressions operands = {std::move(operand), ValueExpression(in)};
  if (in.Accept("ESCAPE")) {
    operands.push_back(MakeString(in, String(in)));
  }
  return NegatedIf(negated, in, MakeOperator(in, function, std::move(operands)));
}

// What follows IS.
ast::ExpressionPtr Is(TokenStream& in, ast::ExpressionPtr operand) {
  const bool negated = in.AcceptAny({"NOT", "!"});
  if (in.AcceptAny({"NULL", "UNKNOWN"})) {
    return MakeOperator(in, negated ? "isnotnull" : "isnull", {std::move(operand)});
  }
  if (in.AtAny({"TRUE", "FALSE"})) {
    return NegatedIf(negated, in, MakeOperator(in, "<=>", {std::move(operand), Operand(in)}));
  }
  if (!in.Accept("DISTINCT FROM")) {
    in.Unexpected("NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM");
  }
  return NegatedIf(!negated, in,
                   MakeOperator(in, "<=>", {std::move(operand), ValueExpression(in)}));
}

ast::ExpressionPtr Between(TokenStream& in, ast::ExpressionPtr operand) {
  ast::ExpressionPtr low = ValueExpression(in);
  in.Expect("AND");
  return MakeOperator(in, "between", {std::move(operand), std::move(low), ValueExpression(in)});
}

ast::ExpressionPtr Predicate(TokenStream& in) {
  ast::ExpressionPtr operand = ValueExpression(in);
  if (in.Accept("IS")) {
    return Is(in, std::move(operand));
  }
  const bool negated = in.AtAny({"NOT", "!"});
  if (!in.AtAny({"IN", "BETWEEN", "LIKE", "ILIKE", "RLIKE", "REGEXP"}, negated ? 1 : 0)) {
    return operand;
  }
  in.AcceptAny({"NOT", "!"});
  if (in.Accept("IN")) {
    return NegatedIf(negated, in, In(in, std::move(operand)));
  }
  if (in.Accept("BETWEEN")) {
    return NegatedIf(negated, in, Between(in, std::move(operand)));
  }
  if (in.AcceptAny({"RLIKE", "REGEXP"})) {
    return NegatedIf(negated, in,
                     MakeOperator(in, "rlike", {std::move(operand), ValueExpression(in)}));
  }
  return Like(in, std::move(operand), negated);
}

ast::ExpressionPtr Negation(TokenStream& in) {
  if (!in.AcceptAny({"NOT", "!"})) {
    return Predicate(in);
  }
  const TokenStream::Level level(in);
  return MakeOperator(in, "not", {Negation(in)});
}

// A chain of one logical operator is one node, however long.
ast::ExpressionPtr LogicalChain(TokenStream& in, std::string_view keyword,
                                ast::ExpressionPtr (*operand)(TokenStream&)) {
  ast::ExpressionPtr first = operand(in);
  if (!in.At(keyword)) {
    return first;
  }
  ast::Expressions operands = {std::move(first)};
  while (in.Accept(keyword)) {
    operands.push_back(operand(in));
  }
  return MakeOperator(in, ToLower(keyword), std::move(operands));
}

ast::ExpressionPtr Conjunction(TokenStream& in) { return LogicalChain(in, "AND", Negation); }

}  // namespace

ast::ExpressionPtr Make(TokenStream& in, decltype(ast::Expression::node) node) {
  auto expression = std::make_shared<ast::Expression>(ast::Expression{std::move(node)});
  int below = 0;
  if (const auto* subquery = std::get_if<ast::Subquery>(&expression->node)) {
    below = subquery->query->height;
  }
  ast::ForEachChild(*expression,
                    [&](const ast::Expression& child) { below = std::max(below, child.height); });
  expression->height = below + 1;
  in.CheckNesting(expression->height);
  in.tallest = std::max(in.tallest, expression->height);
  return expression;
}

ast::ExpressionPtr MakeString(TokenStream& in, std::string text) {
  return Make(in, ast::Literal{.kind = ast::Literal::Kind::kString, .text = std::move(text)});
}

ast::ExpressionPtr MakeOperator(TokenStream& in, std::string_view name, ast::Expressions operands) {
  return Make(in, ast::Call{.function = std::string(name),
                            .arguments = std::move(operands),
                            .notation = ast::Call::Notation::kOperator});
}

ast::ExpressionPtr Expression(TokenStream& in) { return LogicalChain(in, "OR", Conjunction); }

ast::WrittenExpression WrittenExpression(TokenStream& in) {
  const size_t start = in.position();
  ast::ExpressionPtr tree = Expression(in);
  return {.tree = std::move(tree), .text = in.TextSince(start)};
}

ast::ExpressionPtr ValueExpression(TokenStream& in) {
  const TokenStream::Level level(in);
  return Binary(in, 0);
}

ast::ExpressionPtr NamedExpression(TokenStream& in) {
  ast::ExpressionPtr operand = Expression(in);
  if (in.At("AS (")) {
    in.Next();
    return Make(in, ast::Alias{std::move(operand), ParenthesizedList(in, Identifier)});
  }
  if (std::optional<std::string> name = OptionalAlias(in)) {
    return Make(in, ast::Alias{std::move(operand), {std::move(*name)}});
  }
  return operand;
}

}  // namespace bayou::sql::grammar
