// Calls of functions, their special forms, and windows.

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/syntax/grammar.h"

namespace bayou::sql::grammar {
namespace {

using BoundKind = ast::FrameBound::Kind;

// The rules for special forms start after the "(", and leave the ")". They return false, having
// consumed nothing, if the call is a plain one.

bool ExtractForm(TokenStream& in, ast::Call& call) {
  if (call.function != "extract" || !in.AtIdentifier() || !in.At("FROM", 1)) {
    return false;
  }
  call.arguments.push_back(MakeString(in, in.ExpectIdentifier()));
  in.Expect("FROM");
  call.arguments.push_back(ValueExpression(in));
  call.notation = ast::Call::Notation::kOperator;
  return true;
}

bool PositionForm(TokenStream& in, ast::Call& call) {
  if (call.function != "position") {
    return false;
  }
  do {
    call.arguments.push_back(ValueExpression(in));
  } while (in.AcceptAny({"IN", ","}));
  return true;
}

// substring(a FROM b FOR c) and overlay(a PLACING b FROM c FOR d).
bool SubstringForm(TokenStream& in, ast::Call& call) {
  if (call.function != "substring" && call.function != "substr" && call.function != "overlay") {
    return false;
  }
  do {
    call.arguments.push_back(Expression(in));
  } while (in.AcceptAny({",", "PLACING", "FROM", "FOR"}));
  return true;
}

bool TrimForm(TokenStream& in, ast::Call& call) {
  if (call.function != "trim") {
    return false;
  }
  if (in.AtAny({"BOTH", "LEADING", "TRAILING"}) && !in.AtAny({")", ","}, 1)) {
    call.function = in.At("LEADING") ? "ltrim" : in.At("TRAILING") ? "rtrim" : "trim";
    in.Next();
  }
  in.Accept("FROM");
  do {
    call.arguments.push_back(Expression(in));
  } while (in.AcceptAny({",", "FROM"}));
  return true;
}

// Whether the call at the stream's position has a third argument.
bool HasThirdArgument(const TokenStream& in) {
  int depth = 0;
  int commas = 0;
  for (size_t ahead = 0; depth >= 0 && commas < 2 && !in.At(Token::Kind::kEnd, ahead); ++ahead) {
    depth += in.At("(", ahead) ? 1 : in.At(")", ahead) ? -1 : 0;
    commas += depth == 0 && in.At(",", ahead) ? 1 : 0;
  }
  return commas == 2;
}

// timestampadd(DAY, 1, t) and its kin. In datediff(day, start), `day` is a column.
bool TimeUnitForm(TokenStream& in, ast::Call& call) {
  const std::string& name = call.function;
  const bool takes_unit = name == "timestampadd" || name == "dateadd" || name == "date_add" ||
                          name == "timestampdiff" || name == "datediff" || name == "date_diff" ||
                          name == "timediff";
  if (!takes_unit || !in.At(Token::Kind::kWord) || !in.At(",", 1) || !HasThirdArgument(in)) {
    return false;
  }
  call.arguments.push_back(MakeString(in, in.ExpectIdentifier()));
  while (in.Accept(",")) {
    call.arguments.push_back(Expression(in));
  }
  return true;
}

ast::ExpressionPtr Argument(TokenStream& in) {
  if (in.AtIdentifier() && in.At("=>", 1)) {
    in.Refuse("named arguments");
  }
  return Expression(in);
}

void NullTreatment(TokenStream& in, ast::CallClauses& clauses) {
  if (in.Accept("IGNORE NULLS")) {
    clauses.ignore_nulls = true;
  } else if (in.Accept("RESPECT NULLS")) {
    clauses.ignore_nulls = false;
  }
}

void PlainArguments(TokenStream& in, ast::Call& call, ast::CallClauses& clauses) {
  if (in.AtAny({"DISTINCT", "ALL"}) && !in.AtAny({")", ","}, 1)) {
    clauses.distinct = in.At("DISTINCT");
    in.Next();
  }
  if (!in.At(")")) {
    call.arguments = List(in, call.function == "struct" ? NamedExpression : Argument);
  }
  NullTreatment(in, clauses);
}

// What may follow the closing parenthesis.
void TrailingClauses(TokenStream& in, ast::CallClauses& clauses) {
  if (in.Accept("WITHIN GROUP")) {
    in.Expect("( ORDER BY");
    clauses.within_group = List(in, SortKey);
    in.Expect(")");
  }
  if (in.Accept("FILTER (")) {
    in.Expect("WHERE");
    clauses.filter = Expression(in);
    in.Expect(")");
  }
  NullTreatment(in, clauses);
  if (in.At("OVER (") || (in.At("OVER") && in.AtIdentifier(1) && !in.At("FROM", 1))) {
    in.Next();
    clauses.over = Window(in);
  }
}

ast::ExpressionPtr Cast(TokenStream& in, bool null_on_error) {
  ast::ExpressionPtr operand = Expression(in);
  in.Expect("AS");
  DataType type = Type(in);
  in.Expect(")");
  return Make(in, ast::Cast{std::move(operand), std::move(type), null_on_error});
}

ast::FrameBound FrameBound(TokenStream& in) {
  if (in.Accept("CURRENT ROW")) {
    return {};
  }
  ast::ExpressionPtr offset = in.Accept("UNBOUNDED") ? nullptr : ValueExpression(in);
  if (in.Accept("PRECEDING")) {
    return {BoundKind::kPreceding, std::move(offset)};
  }
  in.Expect("FOLLOWING");
  return {BoundKind::kFollowing, std::move(offset)};
}

ast::Frame Frame(TokenStream& in) {
  ast::Frame frame{.by_rows = in.At("ROWS")};
  in.Next();
  const bool has_end = in.Accept("BETWEEN");
  frame.start = FrameBound(in);
  if (has_end) {
    in.Expect("AND");
    frame.end = FrameBound(in);
  }
  return frame;
}

}  // namespace

ast::ExpressionPtr FunctionCall(TokenStream& in, const ast::Name& name) {
  ast::Call call{.function = ToLower(Join(name, "."))};
  in.Expect("(");
  if (call.function == "cast" || call.function == "try_cast") {
    return Cast(in, call.function == "try_cast");
  }

  ast::CallClauses clauses;
  const bool is_special =
      !in.At(")") && (ExtractForm(in, call) || PositionForm(in, call) || SubstringForm(in, call) ||
                      TrimForm(in, call) || TimeUnitForm(in, call));
  if (!is_special) {
    PlainArguments(in, call, clauses);
  }
  in.Expect(")");
  TrailingClauses(in, clauses);

  if (clauses.distinct || clauses.ignore_nulls || !clauses.within_group.empty() || clauses.filter ||
      clauses.over) {
    call.clauses = std::make_shared<ast::CallClauses>(std::move(clauses));
  }
  return Make(in, std::move(call));
}

ast::SortKey SortKey(TokenStream& in) {
  ast::SortKey key{.expression = Expression(in)};
  key.descending = !in.Accept("ASC") && in.Accept("DESC");
  key.nulls_first = in.Accept("NULLS FIRST") || (!in.Accept("NULLS LAST") && !key.descending);
  return key;
}

ast::Window Window(TokenStream& in) {
  ast::Window window;
  if (!in.Accept("(")) {
    window.name = Identifier(in);
    return window;
  }
  if (in.AtIdentifier() && in.At(")", 1)) {
    window.name = Identifier(in);
  }
  if (in.AcceptAny({"PARTITION BY", "DISTRIBUTE BY", "CLUSTER BY"})) {
    window.partition_by = List(in, Expression);
  }
  if (in.AcceptAny({"ORDER BY", "SORT BY"})) {
    window.order_by = List(in, SortKey);
  }
  if (in.AtAny({"ROWS", "RANGE"})) {
    window.frame = Frame(in);
  }
  in.Expect(")");
  return window;
}

}  // namespace bayou::sql::grammar
