// Whole queries: set operations, LIMIT and OFFSET.

#include "sql/analysis/queries.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "sql/analysis/expressions.h"
#include "sql/functions/cast.h"
#include "sql/functions/coercion.h"
#include "sql/functions/emit.h"

namespace bayou::sql::analysis {
namespace {

using SetKind = ast::SetOperation::Kind;

std::string_view KeywordOf(SetKind kind) {
  return kind == SetKind::kUnion ? "UNION" : kind == SetKind::kExcept ? "EXCEPT" : "INTERSECT";
}

std::vector<DataType> CommonColumnTypes(const std::vector<Block>& operands, SetKind kind) {
  std::vector<DataType> types;
  for (const Attribute& attribute : operands[0].attributes) {
    types.push_back(attribute.term.type);
  }
  for (const Block& operand : operands) {
    if (operand.attributes.size() != types.size()) {
      Fail("NUM_COLUMNS_MISMATCH", "{} needs queries with as many columns, not {} and {}.",
           KeywordOf(kind), types.size(), operand.attributes.size());
    }
    for (size_t i = 0; i < types.size(); ++i) {
      const DataType& type = operand.attributes[i].term.type;
      // Structs with other field names meet by position, but only if no field has to widen.
      const std::optional<DataType> common =
          WiderType(types[i], type, {.ignore_field_names = SameStructure(types[i], type)});
      if (!common) {
        Fail("INCOMPATIBLE_COLUMN_TYPE", "{} cannot combine {} and {} in column {}.",
             KeywordOf(kind), Describe(types[i]), Describe(type), i + 1);
      }
      types[i] = *common;
    }
  }
  return types;
}

bool IsNullable(const std::vector<Block>& operands, size_t column, SetKind kind) {
  const auto nullable = [&](const Block& block) { return block.attributes[column].term.nullable; };
  if (kind == SetKind::kExcept) return nullable(operands[0]);
  return kind == SetKind::kUnion ? std::ranges::any_of(operands, nullable)
                                 : std::ranges::all_of(operands, nullable);
}

// DuckDB takes quadratic time over a long chain, so it becomes a shallow tree. UNION and INTERSECT
// are associative, and `a EXCEPT b EXCEPT c` is `a EXCEPT (b UNION ALL c)`.
Block Combine(std::span<const Block> operands, SetKind kind, bool all) {
  constexpr size_t kWidth = 8;
  if (kind == SetKind::kExcept && operands.size() > 2) {
    const Block pair[] = {operands[0], Combine(operands.subspan(1), SetKind::kUnion, true)};
    return Combine(pair, kind, all);
  }
  const size_t step = (operands.size() + kWidth - 1) / kWidth;
  Block combined;
  for (size_t i = 0; i < operands.size(); i += step) {
    const auto group = operands.subspan(i, std::min(step, operands.size() - i));
    const Block part = group.size() > 1 ? Combine(group, kind, all) : group[0];
    if (i > 0) combined.sql += Format(" {}{} ", KeywordOf(kind), all ? " ALL" : "");
    combined.sql += "(" + part.sql + ")";
    combined.depth = std::max(combined.depth, part.depth + 1);
    CheckSize(combined.sql);
  }
  return combined;
}

Block AnalyzeSetOperation(const ast::SetOperation& operation, const Environment& environment) {
  std::vector<Block> operands;
  for (const ast::QueryPtr& operand : operation.operands) {
    operands.push_back(AnalyzeQuery(*operand, environment));
  }
  const std::vector<DataType> types = CommonColumnTypes(operands, operation.kind);
  for (Block& operand : operands) {
    operand = Convert(std::move(operand), types, *environment.statement);
  }

  Block block = Combine(operands, operation.kind, operation.all);
  for (size_t i = 0; i < types.size(); ++i) {
    if (operation.kind != SetKind::kUnion || !operation.all) RequireEquality(types[i]);
    block.attributes.push_back({.term = {.sql = Format("c{}", i),
                                         .type = types[i],
                                         .nullable = IsNullable(operands, i, operation.kind),
                                         .name = operands[0].attributes[i].term.name}});
  }
  return block;
}

Block AnalyzeBody(const ast::Query& query, const Environment& environment) {
  if (const auto* select = std::get_if<ast::Select>(&query.body)) {
    return AnalyzeSelect(select->from ? AnalyzeRelation(*select->from, environment) : Rows(),
                         *select, query.order_by, environment);
  }
  if (const auto* operation = std::get_if<ast::SetOperation>(&query.body)) {
    Block block = AnalyzeSetOperation(*operation, environment);
    return query.order_by.empty() ? block : Sort(block, query.order_by, environment);
  }
  // The inner query may have a WITH or LIMIT of its own, so clauses go on a query around it.
  Block block = AnalyzeQuery(*std::get<ast::QueryPtr>(query.body), environment);
  const bool has_clauses =
      !query.with.tables.empty() || !query.order_by.empty() || query.limit || query.offset;
  return has_clauses ? Sort(block, query.order_by, environment) : block;
}

// " LIMIT n" or " OFFSET n".
std::string RowCountClause(std::string_view keyword, const ast::Expression& expression,
                           const Environment& environment) {
  const Term term = TranslateConstant(expression, environment,
                                      "INVALID_LIMIT_LIKE_EXPRESSION.IS_UNFOLDABLE", keyword);
  if (term.type.id() != TypeId::kInteger) {
    Fail("INVALID_LIMIT_LIKE_EXPRESSION.DATA_TYPE", "{} takes an INT, not {}.", keyword,
         Describe(term.type));
  }
  const Value count = Evaluate(term, environment.context());
  if (IsNull(count) || std::get<int64_t>(count) < 0) {
    Fail(IsNull(count) ? "INVALID_LIMIT_LIKE_EXPRESSION.IS_NULL"
                       : "INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE",
         "{} must be 0 or more.", keyword);
  }
  return Format(" {} {}", keyword, std::get<int64_t>(count));
}

}  // namespace

Block AnalyzeQuery(const ast::Query& query, const Environment& environment) {
  Statement& statement = *environment.statement;
  const Statement::Level level(statement);
  const int subquery_depth_around = std::exchange(statement.subquery_depth, 0);
  CommonTables tables{.enclosing = environment.common_tables};
  Environment inside = environment;
  if (!query.with.tables.empty()) {
    inside.common_tables = &tables;
    DefineCommonTables(query.with, inside);
  }

  Block block = AnalyzeBody(query, inside);
  if (query.limit) block.sql += RowCountClause("LIMIT", *query.limit, inside);
  if (query.offset) block.sql += RowCountClause("OFFSET", *query.offset, inside);
  if (query.limit || query.offset) block.picked.reset();
  PrependCommonTables(query.with, tables, block);
  block.depth += std::exchange(statement.subquery_depth, subquery_depth_around);
  CheckPlanDepth(block.depth);
  return block;
}

Block Convert(Block block, std::span<const DataType> types, Statement& statement) {
  const auto type_of = [](const Attribute& attribute) { return attribute.term.type; };
  if (std::ranges::equal(block.attributes, types, {}, type_of)) return block;
  const Rows rows = Expose(block, statement);
  Attributes converted = rows.attributes;
  for (size_t i = 0; i < types.size(); ++i) {
    converted[i].term = Cast(converted[i].term, types[i], statement.context);
    converted[i].term.name = rows.attributes[i].term.name;
  }
  return Project(rows, std::move(converted));
}

void RequireEquality(const DataType& type) {
  if (!IsOrderable(type)) {
    Fail(Contains(type, TypeId::kMap) ? "UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE"
                                      : "UNSUPPORTED_FEATURE.SET_OPERATION_ON_VARIANT_TYPE",
         "DISTINCT, UNION, EXCEPT and INTERSECT cannot compare values of type {}.", Describe(type));
  }
}

}  // namespace bayou::sql::analysis
