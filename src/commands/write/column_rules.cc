#include "commands/write/column_rules.h"

#include "base/error.h"
#include "base/text.h"
#include "commands/write/conform.h"
#include "delta/column_metadata.h"
#include "delta/schema_json.h"
#include "sql/functions/call.h"
#include "sql/functions/cast.h"
#include "sql/functions/compose.h"
#include "sql/functions/literal.h"
#include "sql/parser.h"

namespace bayou::commands {
namespace {

// Analyses stored text. A failure says whose text it was.
RowExpression AnalyzeStored(const std::string& text, const std::string& owner, const Schema& schema,
                            const std::string& alias, Context& context) {
  try {
    return AnalyzeOverRow(*sql::ParseExpression(text), schema, alias, context);
  } catch (const Error& error) {
    Fail(error.error_class(), "Cannot compute {}, {}: {}", owner, text, error.message());
  }
}

}  // namespace

RowExpression AnalyzeOverRow(const ast::Expression& expression, const Schema& schema,
                             const std::string& alias, Context& context) {
  const sql::ScopeRelation row{.schema = schema, .alias = alias};
  sql::AnalyzedExpression analyzed =
      context.analyzer().AnalyzeExpression(expression, {&row, 1}, sql::Subqueries::kForbidden);
  RowExpression result{std::move(analyzed.term)};
  for (const sql::Mention& mention : analyzed.mentions) {
    if (result.columns.empty() || result.columns.back() != mention.path[0]) {
      result.columns.push_back(mention.path[0]);
    }
  }
  return result;
}

sql::Term ColumnTerm(std::string_view alias, const Schema& schema, size_t position) {
  return {Format("{}.c{}", alias, position), schema[position].type};
}

std::string ListColumns(size_t count, size_t first) {
  std::vector<std::string> names;
  for (size_t i = 0; i < count; ++i) {
    names.push_back(Format("c{}", first + i));
  }
  return Join(names, ", ");
}

bool IsGenerated(const Field& column) {
  return column.metadata.contains(std::string(delta::kGenerationExpressionKey));
}

bool IsComputed(const Field& column) { return IsGenerated(column) || delta::IdentityOf(column); }

sql::Term DefaultOf(const Field& column, Context& context) {
  const std::optional<std::string> text = delta::MetadataText(column, delta::kCurrentDefaultKey);
  if (!text) return sql::NullLiteral(column.type);
  const std::string name = SpellName(column.name);
  const sql::Term value = AnalyzeStored(*text, "the default of " + name, {}, "", context).term;
  return Conform(value, column.type, name, {.by_name = false}, context.terms());
}

RowExpression GenerationOf(const Field& column, const Schema& schema, const std::string& alias,
                           Context& context) {
  const std::string text = delta::MetadataText(column, delta::kGenerationExpressionKey).value();
  const std::string name = SpellName(column.name);
  RowExpression value = AnalyzeStored(text, "the generated column " + name, schema, alias, context);
  value.term = Conform(value.term, column.type, name, {.by_name = false}, context.terms());
  return value;
}

std::vector<RowCheck> ConstraintsOf(const delta::Definition& table, const std::string& alias,
                                    Context& context) {
  std::vector<RowCheck> checks;
  for (const delta::Constraint& constraint : table.Constraints()) {
    const std::string owner =
        constraint.name.empty() ? "an invariant" : "the CHECK constraint " + constraint.name;
    RowExpression condition = AnalyzeStored(constraint.sql, owner, table.schema(), alias, context);
    condition.term = sql::Condition(condition.term);
    checks.push_back({std::move(condition), "DELTA_VIOLATE_CONSTRAINT_WITH_VALUES",
                      Format("{} ({})", owner, constraint.sql)});
  }
  return checks;
}

sql::Term RaiseViolation(const RowCheck& check, const Schema& schema, const std::string& alias,
                         const DataType& type, Context& context) {
  sql::Context& terms = context.terms();
  std::vector<sql::Term> parts = {sql::StringLiteral("A row violates " + check.description)};
  for (const size_t column : check.condition.columns) {
    const char* separator = parts.size() == 1 ? ", with" : ",";
    parts.push_back(
        sql::StringLiteral(Format("{} {} = ", separator, SpellName(schema[column].name))));
    const sql::Term text = sql::Cast(ColumnTerm(alias, schema, column), TypeId::kString, terms);
    parts.push_back(sql::Apply("coalesce", {text, sql::StringLiteral("NULL")}, terms));
  }
  parts.push_back(sql::StringLiteral("."));
  return sql::Raise(check.error_class, sql::Apply("concat", std::move(parts), terms), type);
}

}  // namespace bayou::commands
