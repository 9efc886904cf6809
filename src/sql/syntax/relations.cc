// What FROM takes.

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/syntax/grammar.h"

namespace bayou::sql::grammar {
namespace {

using By = ast::TimeTravel::By;

bool IsDigits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// Reads "v12", or a time as yyyyMMddHHmmssSSS.
std::optional<ast::TimeTravel> TravelSuffix(TokenStream& in, std::string_view suffix) {
  if ((suffix.starts_with('v') || suffix.starts_with('V')) && IsDigits(suffix.substr(1))) {
    return ast::TimeTravel{By::kVersion, MakeString(in, std::string(suffix.substr(1)))};
  }
  if (suffix.size() != 17 || !IsDigits(suffix)) {
    return std::nullopt;
  }
  const auto part = [&](size_t start, size_t length) { return suffix.substr(start, length); };
  return ast::TimeTravel{
      By::kTimestamp,
      MakeString(in, Format("{}-{}-{} {}:{}:{}.{}", part(0, 4), part(4, 2), part(6, 2), part(8, 2),
                            part(10, 2), part(12, 2), part(14, 3)))};
}

// `t@v12`, or delta.`/path@v12`.
std::optional<ast::TimeTravel> TravelInName(TokenStream& in, ast::Name& name) {
  if (in.Accept("@")) {
    std::optional<ast::TimeTravel> travel = TravelSuffix(in, in.Peek().text);
    if (!travel) {
      in.Unexpected("a version such as v12, or a time as yyyyMMddHHmmssSSS");
    }
    in.Next();
    return travel;
  }
  std::string& path = name.back();
  const size_t sign = path.rfind('@');
  if (name.size() != 2 || !SameName(name[0], "delta") || sign == std::string::npos) {
    return std::nullopt;
  }
  std::optional<ast::TimeTravel> travel = TravelSuffix(in, path.substr(sign + 1));
  if (travel) {
    path.resize(sign);
  }
  return travel;
}

ast::Table TableAfterName(TokenStream& in, ast::Name name) {
  ast::Table table{.name = std::move(name)};
  table.as_of = TravelInName(in, table.name);
  table.options = OptionsClause(in);
  if (std::optional<ast::TimeTravel> travel = TimeTravel(in)) {
    if (table.as_of) {
      in.Reject("INVALID_TIME_TRAVEL_SPEC", "The table has two versions or times");
    }
    table.as_of = std::move(travel);
  }
  table.options.merge(OptionsClause(in));
  return table;
}

ast::Expressions ValuesRow(TokenStream& in) {
  ast::ExpressionPtr row = Expression(in);
  const auto* call = std::get_if<ast::Call>(&row->node);
  return call != nullptr && call->function == "struct" ? call->arguments
                                                       : ast::Expressions{std::move(row)};
}

void TableOrFunction(TokenStream& in, ast::Relation& relation) {
  ast::Name name = QualifiedName(in);
  if (!in.At("(")) {
    relation.node = TableAfterName(in, std::move(name));
    return;
  }
  const ast::ExpressionPtr expression = FunctionCall(in, name);
  const auto* call = std::get_if<ast::Call>(&expression->node);
  if (call == nullptr || call->clauses) {
    in.Reject("PARSE_SYNTAX_ERROR", "What comes before this is not a table function");
  }
  relation.node = ast::TableFunction{call->function, call->arguments};
}

void InParentheses(TokenStream& in, ast::Relation& relation) {
  if (in.Peek().opens_query) {
    relation.node = ast::DerivedTable{ParenthesizedQuery(in)};
    return;
  }
  const TokenStream::Level level(in);
  in.Expect("(");
  if (in.AcceptAny({"DESCRIBE", "DESC"})) {
    relation.node = DescribeTable(in);
  } else {
    relation.node = ast::Chain{.first = Relations(in)};
  }
  in.Expect(")");
}

// What follows "TABLESAMPLE (". The sample is a query that keeps the table's name.
std::shared_ptr<ast::Relation> Sample(TokenStream& in, const ast::RelationPtr& relation) {
  if (in.At("BUCKET")) in.Refuse("samples by bucket");
  ast::Query query = *SelectAllFrom(relation, {});
  const ast::ExpressionPtr amount = ValueExpression(in);
  if (in.Accept("ROWS")) {
    query.limit = amount;
  } else {
    in.Expect("PERCENT");
    const ast::ExpressionPtr hundred = Make(in, ast::Literal{ast::Literal::Kind::kNumber, "100"});
    const ast::ExpressionPtr draw = MakeOperator(in, "*", {MakeOperator(in, "rand", {}), hundred});
    std::get<ast::Select>(query.body).where = MakeOperator(in, "<", {draw, amount});
  }
  in.Expect(")");
  if (in.At("REPEATABLE (")) in.Refuse("repeatable samples");
  const auto* table = std::get_if<ast::Table>(&relation->node);
  return std::make_shared<ast::Relation>(
      ast::Relation{.node = ast::DerivedTable{std::make_shared<ast::Query>(std::move(query))},
                    .alias = table != nullptr ? table->name.back() : ""});
}

std::optional<ast::JoinKind> JoinKind(TokenStream& in) {
  if (in.AcceptAny({"JOIN", "INNER JOIN", "CROSS JOIN"})) {
    return ast::JoinKind::kInner;
  }
  if (in.AcceptAny({"LEFT JOIN", "LEFT OUTER JOIN"})) {
    return ast::JoinKind::kLeft;
  }
  if (in.AcceptAny({"RIGHT JOIN", "RIGHT OUTER JOIN"})) {
    return ast::JoinKind::kRight;
  }
  if (in.AcceptAny({"FULL JOIN", "FULL OUTER JOIN"})) {
    return ast::JoinKind::kFull;
  }
  if (in.AcceptAny({"SEMI JOIN", "LEFT SEMI JOIN"})) {
    return ast::JoinKind::kSemi;
  }
  if (in.AcceptAny({"ANTI JOIN", "LEFT ANTI JOIN"})) {
    return ast::JoinKind::kAnti;
  }
  return std::nullopt;
}

std::optional<ast::Join> Join(TokenStream& in) {
  ast::Join join;
  const bool is_comma = in.Accept(",");
  if (!is_comma) {
    join.natural = in.Accept("NATURAL");
    const std::optional<ast::JoinKind> kind = JoinKind(in);
    if (!kind && join.natural) {
      in.Unexpected("JOIN");
    }
    if (!kind) {
      return std::nullopt;
    }
    join.kind = *kind;
  }
  join.lateral = in.Accept("LATERAL");
  join.right = PrimaryRelation(in);
  if (is_comma || join.natural) {
    return join;
  }
  if (in.Accept("ON")) {
    join.on = Expression(in);
  } else if (in.Accept("USING")) {
    join.using_columns = ParenthesizedList(in, Identifier);
  }
  return join;
}

// What follows LATERAL VIEW.
ast::LateralView LateralView(TokenStream& in) {
  ast::LateralView view{.outer = in.Accept("OUTER")};
  view.generator = FunctionCall(in, QualifiedName(in));
  if (!in.At("AS")) {
    view.name = OptionalAlias(in).value_or("");
  }
  if (std::optional<std::string> first = OptionalAlias(in)) {
    view.columns.push_back(std::move(*first));
    while (in.Accept(",")) {
      view.columns.push_back(Identifier(in));
    }
  }
  return view;
}

// What follows "PIVOT (".
ast::Pivot Pivot(TokenStream& in) {
  ast::Pivot pivot{.aggregates = List(in, NamedExpression)};
  in.Expect("FOR");
  pivot.columns = OneOrList(in, QualifiedName);
  in.Expect("IN");
  pivot.values = ParenthesizedList(in, NamedExpression);
  in.Expect(")");
  return pivot;
}

ast::Unpivot::Source UnpivotSource(TokenStream& in) {
  return {.columns = OneOrList(in, QualifiedName), .label = OptionalAlias(in)};
}

// What follows UNPIVOT.
ast::Unpivot Unpivot(TokenStream& in) {
  ast::Unpivot unpivot;
  unpivot.include_nulls = !in.Accept("EXCLUDE NULLS") && in.Accept("INCLUDE NULLS");
  in.Expect("(");
  unpivot.value_columns = OneOrList(in, Identifier);
  in.Expect("FOR");
  unpivot.name_column = Identifier(in);
  in.Expect("IN");
  unpivot.sources = ParenthesizedList(in, UnpivotSource);
  in.Expect(")");
  return unpivot;
}

ast::RelationPtr Close(ast::Chain chain, std::string alias) {
  if (chain.steps.empty()) {
    return std::move(chain.first);
  }
  return std::make_shared<ast::Relation>(ast::Relation{std::move(chain), std::move(alias)});
}

}  // namespace

ast::RelationPtr PrimaryRelation(TokenStream& in) {
  auto relation = std::make_shared<ast::Relation>();
  if (in.At("(")) {
    InParentheses(in, *relation);
  } else if (in.At("VALUES") && in.AtQueryKeyword()) {
    in.Next();
    relation->node = ast::Values{List(in, ValuesRow)};
  } else if (in.Accept("READ_FILES (")) {
    relation->node = ReadFiles(in);
  } else {
    TableOrFunction(in, *relation);
  }
  if (in.Accept("TABLESAMPLE (")) relation = Sample(in, relation);
  if (std::optional<std::string> alias = OptionalAlias(in)) {
    relation->alias = std::move(*alias);
    if (in.At("(") && !in.Peek().opens_query) {
      relation->column_aliases = ParenthesizedList(in, Identifier);
    }
  }
  return relation;
}

// As in Spark, a comma binds as tightly as JOIN.
ast::RelationPtr Relations(TokenStream& in) {
  in.Accept("LATERAL");
  ast::Chain chain{.first = PrimaryRelation(in)};
  while (true) {
    if (in.Accept("LATERAL VIEW")) {
      chain.steps.emplace_back(LateralView(in));
    } else if (in.At("PIVOT (") || in.At("UNPIVOT")) {
      if (in.Accept("PIVOT (")) {
        chain.steps.emplace_back(Pivot(in));
      } else {
        in.Next();
        chain.steps.emplace_back(Unpivot(in));
      }
      if (std::optional<std::string> alias = OptionalAlias(in)) {
        chain = {.first = Close(std::move(chain), std::move(*alias))};
        in.CheckNesting(++in.tallest);
      }
    } else if (std::optional<ast::Join> join = Join(in)) {
      chain.steps.emplace_back(std::move(*join));
    } else {
      return Close(std::move(chain), "");
    }
  }
}

ast::Table Table(TokenStream& in) { return TableAfterName(in, QualifiedName(in)); }

std::optional<ast::TimeTravel> TimeTravel(TokenStream& in) {
  if (in.At("FOR") && in.At("AS OF", 2)) {
    in.Next();
  }
  if (in.AcceptAny({"VERSION AS OF", "SYSTEM_VERSION AS OF"})) {
    return ast::TimeTravel{By::kVersion, ValueExpression(in)};
  }
  if (in.AcceptAny({"TIMESTAMP AS OF", "SYSTEM_TIME AS OF"})) {
    return ast::TimeTravel{By::kTimestamp, ValueExpression(in)};
  }
  return std::nullopt;
}

}  // namespace bayou::sql::grammar
