#include "commands/alter/field_path.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "delta/column_metadata.h"
#include "delta/schema_json.h"
#include "delta/schema_walk.h"
#include "sql/parser.h"

namespace bayou::commands {
namespace {

bool Reads(const std::string& expression, const Positions& field, Alteration& alteration) {
  const sql::ScopeRelation row{.schema = alteration.before().schema(), .alias = Alteration::kRow};
  const sql::AnalyzedExpression analyzed = alteration.context().analyzer().AnalyzeExpression(
      *sql::ParseExpression(expression), {&row, 1}, sql::Subqueries::kForbidden);
  return std::ranges::any_of(analyzed.mentions, [&](const sql::Mention& mention) {
    const auto [mentioned, changed] = std::ranges::mismatch(mention.path, field);
    return mentioned == mention.path.end() || changed == field.end();
  });
}

}  // namespace

std::optional<Positions> FindFieldPath(const Schema& schema, const ast::Name& name) {
  Positions positions;
  const Schema* fields = &schema;
  for (const std::string& part : name) {
    const std::optional<size_t> position = fields ? FindField(*fields, part) : std::nullopt;
    if (!position) return std::nullopt;
    positions.push_back(*position);
    const DataType& type = (*fields)[*position].type;
    fields = type.id() == TypeId::kVariant ? nullptr : &type.fields();
  }
  return positions;
}

Positions RequireFieldPath(const Schema& schema, const ast::Name& name) {
  std::optional<Positions> positions = FindFieldPath(schema, name);
  if (!positions) {
    Fail("UNRESOLVED_COLUMN.WITH_SUGGESTION", "There is no column or field {} in {}.",
         SpellDotted(name), DataType::Struct(schema).ToString());
  }
  return *std::move(positions);
}

DataType ParentType(const Schema& schema, const Positions& positions) {
  if (positions.size() == 1) return DataType::Struct(schema);
  return delta::FieldAt(schema, {positions.begin(), positions.end() - 1}).type;
}

void EditFieldsAt(Schema& schema, std::span<const size_t> positions,
                  const std::function<void(Schema&)>& edit) {
  if (positions.empty()) return edit(schema);
  DataType& type = schema[positions[0]].type;
  Schema fields = type.fields();
  EditFieldsAt(fields, positions.subspan(1), edit);
  type = type.WithFields(std::move(fields));
}

void PlaceField(Field field, const std::optional<ast::ColumnPosition>& position, Schema& siblings) {
  size_t index = position ? 0 : siblings.size();
  if (position && position->after) {
    const std::optional<size_t> previous = FindField(siblings, *position->after);
    if (!previous) {
      Fail("FIELD_NOT_FOUND", "There is no field {} to put {} after.", SpellName(*position->after),
           SpellName(field.name));
    }
    index = *previous + 1;
  }
  siblings.insert(siblings.begin() + index, std::move(field));
}

std::string SpellColumns(const std::vector<ColumnPath>& columns) {
  std::vector<std::string> spelled(columns.size());
  std::ranges::transform(columns, spelled.begin(), SpellDotted);
  return Join(spelled, ",");
}

std::string DescribeField(const ast::Name& parent, const Field& field) {
  ast::Name name = parent;
  name.push_back(field.name);
  JsonWriter json;
  json.BeginObject().Key("name").String(SpellDotted(name));
  json.Key("type").Raw(delta::TypeToJson(field.type)).Key("nullable").Boolean(field.nullable);
  return json.EndObject().Finish();
}

void CheckNoDependents(const ast::Name& name, Alteration& alteration) {
  const delta::Definition& table = alteration.before();
  const Positions field = RequireFieldPath(table.schema(), name);
  for (const delta::Constraint& constraint : table.Constraints()) {
    if (!Reads(constraint.sql, field, alteration)) continue;
    Fail("DELTA_CONSTRAINT_DEPENDENT_COLUMN_CHANGE",
         "{} cannot change while the constraint {} ({}) reads it. Drop the constraint first.",
         SpellDotted(name), constraint.name, constraint.sql);
  }
  for (const Field& column : table.schema()) {
    const auto expression = delta::MetadataText(column, delta::kGenerationExpressionKey);
    if (!expression || !Reads(*expression, field, alteration)) continue;
    Fail("DELTA_GENERATED_COLUMNS_DEPENDENT_COLUMN_CHANGE",
         "{} cannot change while the generated column {} ({}) reads it.", SpellDotted(name),
         SpellName(column.name), *expression);
  }
}

}  // namespace bayou::commands
