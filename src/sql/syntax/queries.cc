// SELECT, set operations, WITH, ORDER BY and LIMIT.

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/syntax/grammar.h"

namespace bayou::sql::grammar {
namespace {

using SetKind = ast::SetOperation::Kind;
// A query that can still take a WITH, ORDER BY or LIMIT.
using OpenQuery = std::shared_ptr<ast::Query>;

// `query` is one higher than all that was made since its parsing began.
void SetHeight(TokenStream& in, ast::Query& query) {
  query.height = ++in.tallest;
  in.CheckNesting(query.height);
}

ast::Expressions OnlyStar() {
  return {std::make_shared<ast::Expression>(ast::Expression{ast::Star{}})};
}

ast::ExpressionPtr SelectItem(TokenStream& in) {
  if (in.At("FROM") && in.AtQueryKeyword() && !in.At("FROM FROM")) {
    in.Unexpected("an expression");
  }
  return NamedExpression(in);
}

void NamedWindows(TokenStream& in, ast::Select& select) {
  if (!in.Accept("WINDOW")) {
    return;
  }
  do {
    std::string name = Identifier(in);
    if (std::ranges::any_of(select.windows,
                            [&](const auto& other) { return SameName(other.name, name); })) {
      in.Reject("INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION",
                Format("The window {} is defined twice", SpellName(name)));
    }
    in.Expect("AS");
    select.windows.push_back({std::move(name), Window(in)});
    in.CheckNesting(static_cast<int>(select.windows.size()));
  } while (in.Accept(","));
}

// FROM may come before SELECT, or without it.
void Select(TokenStream& in, ast::Select& select) {
  if (in.Accept("FROM")) {
    select.from = Relations(in);
  }
  if (in.Accept("SELECT")) {
    select.distinct = in.Accept("DISTINCT");
    if (!select.distinct && !in.AtAny({",", "FROM"}, 1)) {
      in.Accept("ALL");
    }
    select.items = List(in, SelectItem);
  } else {
    select.items = OnlyStar();
  }
  if (!select.from && in.Accept("FROM")) {
    select.from = Relations(in);
  }
  if (in.Accept("WHERE")) {
    select.where = Expression(in);
  }
  if (in.Accept("GROUP BY")) {
    select.group_by = GroupBy(in);
  }
  if (in.Accept("HAVING")) {
    select.having = Expression(in);
  }
  NamedWindows(in, select);
  if (in.Accept("QUALIFY")) {
    select.qualify = Expression(in);
    NamedWindows(in, select);
  }
}

OpenQuery PrimaryQuery(TokenStream& in) {
  auto query = std::make_shared<ast::Query>();
  const int tallest_before = std::exchange(in.tallest, 0);
  auto& select = std::get<ast::Select>(query->body);
  if (in.At("(")) {
    query->body = ParenthesizedQuery(in);
  } else if (in.AtAny({"SELECT", "FROM"})) {
    Select(in, select);
  } else if (in.At("VALUES") || in.Accept("TABLE")) {
    select.is_bare_relation = true;
    select.items = OnlyStar();
    select.from = PrimaryRelation(in);
  } else {
    in.Unexpected("a query");
  }
  SetHeight(in, *query);
  in.tallest = std::max(in.tallest, tallest_before);
  return query;
}

// Adds `right` to the chain `left`, or starts a new chain if the operator changes.
OpenQuery Combine(TokenStream& in, OpenQuery left, SetKind kind, bool all, OpenQuery right) {
  auto* chain = std::get_if<ast::SetOperation>(&left->body);
  if (chain == nullptr || chain->kind != kind || chain->all != all) {
    auto combined = std::make_shared<ast::Query>();
    combined->height = left->height + 1;
    chain = &combined->body.emplace<ast::SetOperation>(ast::SetOperation{kind, all, {left}});
    left = std::move(combined);
  }
  left->height = std::max(left->height, right->height + 1);
  chain->operands.push_back(std::move(right));
  in.CheckNesting(left->height);
  in.tallest = std::max(in.tallest, left->height);
  return left;
}

bool AcceptAll(TokenStream& in) { return !in.Accept("DISTINCT") && in.Accept("ALL"); }

OpenQuery Intersection(TokenStream& in) {
  OpenQuery query = PrimaryQuery(in);
  while (in.Accept("INTERSECT")) {
    const bool all = AcceptAll(in);
    query = Combine(in, query, SetKind::kIntersect, all, PrimaryQuery(in));
  }
  return query;
}

OpenQuery Union(TokenStream& in) {
  OpenQuery query = Intersection(in);
  while (in.AtAny({"UNION", "EXCEPT", "MINUS"})) {
    const SetKind kind = in.At("UNION") ? SetKind::kUnion : SetKind::kExcept;
    in.Next();
    const bool all = AcceptAll(in);
    query = Combine(in, query, kind, all, Intersection(in));
  }
  return query;
}

// Rows are in one partition here, so SORT BY and CLUSTER BY sort them all, and DISTRIBUTE BY has
// nothing to do.
void Organization(TokenStream& in, ast::Query& query) {
  if (in.Accept("DISTRIBUTE BY")) {
    List(in, Expression);
  }
  if (in.AcceptAny({"ORDER BY", "SORT BY", "CLUSTER BY"})) {
    query.order_by = List(in, SortKey);
  }
  if (auto* select = std::get_if<ast::Select>(&query.body)) {
    NamedWindows(in, *select);
  }
  if (!in.Accept("LIMIT ALL") && in.Accept("LIMIT")) {
    query.limit = Expression(in);
  }
  if (in.Accept("OFFSET")) {
    query.offset = Expression(in);
  }
  if (in.At("|>")) {
    in.Refuse("the pipe operator");
  }
}

ast::CommonTable CommonTable(TokenStream& in) {
  ast::CommonTable table{.name = Identifier(in)};
  if (in.At("(") && !in.Peek().opens_query) {
    table.columns = ParenthesizedList(in, Identifier);
  }
  if (in.Accept("MAX RECURSION LEVEL")) {
    table.max_recursion = in.ExpectInteger();
  }
  in.Accept("AS");
  table.query = ParenthesizedQuery(in);
  return table;
}

}  // namespace

ast::With With(TokenStream& in) {
  ast::With with;
  if (in.Accept("WITH")) {
    with.recursive = !in.At("RECURSIVE AS") && in.Accept("RECURSIVE");
    with.tables = List(in, CommonTable);
  }
  return with;
}

ast::QueryPtr QueryAfterWith(TokenStream& in, ast::With with) {
  OpenQuery query = Union(in);
  Organization(in, *query);
  query->with = std::move(with);
  query->height = in.tallest;
  return query;
}

ast::QueryPtr Query(TokenStream& in) {
  const TokenStream::Level level(in);
  const int tallest_before = std::exchange(in.tallest, 0);
  ast::With leading = std::exchange(in.leading_with, {});
  ast::QueryPtr query = QueryAfterWith(in, With(in));
  if (!leading.tables.empty()) {
    auto outer = std::make_shared<ast::Query>();
    outer->with = leading;
    outer->body = std::move(query);
    SetHeight(in, *outer);
    query = std::move(outer);
  }
  in.leading_with = std::move(leading);
  in.tallest = std::max(in.tallest, tallest_before);
  return query;
}

ast::QueryPtr ParenthesizedQuery(TokenStream& in) {
  in.Expect("(");
  ast::QueryPtr query = Query(in);
  in.Expect(")");
  return query;
}

ast::QueryPtr SelectAllFrom(ast::RelationPtr relation, ast::With with) {
  auto query = std::make_shared<ast::Query>();
  query->with = std::move(with);
  query->body = ast::Select{.items = OnlyStar(), .from = std::move(relation)};
  return query;
}

}  // namespace bayou::sql::grammar
