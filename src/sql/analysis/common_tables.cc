// WITH and WITH RECURSIVE.

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/analysis/queries.h"
#include "sql/functions/cast.h"
#include "sql/functions/coercion.h"
#include "sql/functions/compose.h"
#include "sql/functions/literal.h"

namespace bayou::sql::analysis {
namespace {

using Table = CommonTables::Table;

std::vector<DataType> StepTypes(const Block& first, const Block& step, const std::string& name) {
  if (step.attributes.size() != first.attributes.size()) {
    Fail("NUM_COLUMNS_MISMATCH", "The two parts of {} have {} and {} columns.", Quoted(name),
         first.attributes.size(), step.attributes.size());
  }
  std::vector<DataType> types;
  for (size_t i = 0; i < first.attributes.size(); ++i) {
    const DataType pair[] = {first.attributes[i].term.type, step.attributes[i].term.type};
    if (CommonType(pair) != pair[0]) {
      Fail("CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE",
           "Column {} of {} starts as {} and continues as {}. Cast it in the first part.", i + 1,
           Quoted(name), Describe(pair[0]), Describe(pair[1]));
    }
    types.push_back(pair[0]);
  }
  return types;
}

// A last column counts the rounds, so that endless recursion is an error, as in Spark.
std::string RecursiveSql(const Table& table, const Block& step,
                         const ast::CommonTable& definition) {
  const Term too_deep = Raise(
      "RECURSION_LEVEL_LIMIT_EXCEEDED",
      StringLiteral(Format("{} is still growing after {} rounds. Raise its MAX RECURSION LEVEL.",
                           Quoted(definition.name), definition.max_recursion)),
      TypeId::kLong);
  return Format(
      "SELECT *, 1::BIGINT AS level FROM ({0}) UNION ALL "
      "SELECT * EXCLUDE (level), CASE WHEN level < {1} THEN level + 1 ELSE {2} END "
      "FROM ({3}), (SELECT max(level) AS level FROM {4})",
      table.block.sql, definition.max_recursion, too_deep.sql, step.sql, table.name);
}

// `table` is already visible. Returns false if the definition is not `first UNION ... step`, where
// the step reads the table.
bool DefineRecursively(const ast::CommonTable& definition, Table& table,
                       const Environment& environment) {
  const ast::Query& query = *definition.query;
  const auto* operation = std::get_if<ast::SetOperation>(&query.body);
  if (operation == nullptr || operation->kind != ast::SetOperation::Kind::kUnion ||
      !query.with.tables.empty() || !query.order_by.empty() || query.limit || query.offset) {
    return false;
  }
  ast::SetOperation start = *operation;
  start.operands.pop_back();
  ast::Query first{.body = start.operands[0]};
  if (start.operands.size() > 1) first.body = std::move(start);

  table.block = AnalyzeQuery(first, environment);
  Rename(table.block.attributes, definition.columns);
  for (Attribute& attribute : table.block.attributes) {
    attribute = {.term = {.type = AsNullable(attribute.term.type), .name = attribute.term.name}};
  }
  table.block.picked.reset();
  table.has_columns = true;
  Block step = AnalyzeQuery(*operation->operands.back(), environment);
  if (std::exchange(table.uses, 0) == 0) {
    table.has_columns = false;
    return false;
  }
  if (!operation->all) {
    Fail("UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE", "The recursive table {} needs UNION ALL.",
         Quoted(definition.name));
  }
  const std::vector<DataType> types = StepTypes(table.block, step, definition.name);
  step = Convert(std::move(step), types, *environment.statement);
  table.block.sql = RecursiveSql(table, step, definition);
  table.block.depth = std::max(table.block.depth, step.depth) + 2;
  return true;
}

Block DefinePlainly(const ast::CommonTable& definition, const Environment& environment) {
  Block block = AnalyzeQuery(*definition.query, environment);
  Rename(block.attributes, definition.columns);
  return block;
}

}  // namespace

void DefineCommonTables(const ast::With& with, const Environment& environment) {
  Statement& statement = *environment.statement;
  auto& tables = environment.common_tables->by_folded_name;
  for (const ast::CommonTable& definition : with.tables) {
    const std::string key = FoldName(definition.name);
    if (tables.contains(key)) {
      Fail("DUPLICATED_CTE_NAMES", "WITH defines {} twice.", Quoted(definition.name));
    }
    const size_t nondeterministic_before = statement.nondeterministic;
    std::optional<Block> plain;
    if (!with.recursive) plain = DefinePlainly(definition, environment);

    Table& table = tables[key] = {.name = statement.NewName('w'), .has_columns = false};
    if (plain) {
      table.block = std::move(*plain);
    } else if (!DefineRecursively(definition, table, environment)) {
      // This analyses it a second time, which counts against the same limit as views do.
      statement.CountView();
      table.block = DefinePlainly(definition, environment);
    }
    table.has_columns = true;
    table.deterministic = statement.nondeterministic == nondeterministic_before;
  }
}

void PrependCommonTables(const ast::With& with, const CommonTables& tables, Block& block) {
  std::vector<std::string> definitions;
  for (const ast::CommonTable& definition : with.tables) {
    const Table& table = tables.by_folded_name.at(FoldName(definition.name));
    if (table.uses > 0) {
      // Every use must see the same rows.
      definitions.push_back(Format("{} AS {}({})", table.name,
                                   table.deterministic ? "" : "MATERIALIZED ", table.block.sql));
    }
  }
  if (definitions.empty()) return;
  block.sql = Format("WITH {}{} {}", with.recursive ? "RECURSIVE " : "", Join(definitions, ", "),
                     block.sql);
  block.depth = std::max(block.depth, static_cast<int>(definitions.size())) + 1;
  CheckSize(block.sql);
}

std::optional<Rows> ReadCommonTable(const ast::Table& table, const Environment& environment) {
  if (table.name.size() != 1) return std::nullopt;
  const std::string key = FoldName(table.name[0]);
  for (CommonTables* tables = environment.common_tables; tables; tables = tables->enclosing) {
    const auto found = tables->by_folded_name.find(key);
    if (found == tables->by_folded_name.end()) continue;
    if (table.as_of) {
      Fail("UNSUPPORTED_FEATURE.TIME_TRAVEL", "{} is defined by WITH, and has no versions.",
           Quoted(table.name));
    }
    Table& common = found->second;
    if (!common.has_columns) {
      Fail("INVALID_RECURSIVE_CTE", "{} may read itself only after its last UNION ALL.",
           Quoted(table.name));
    }
    ++common.uses;
    if (!common.deterministic) ++environment.statement->nondeterministic;
    return Expose(common.name, common.block, *environment.statement);
  }
  return std::nullopt;
}

}  // namespace bayou::sql::analysis
