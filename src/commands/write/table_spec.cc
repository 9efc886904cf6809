#include "commands/write/table_spec.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "commands/write/dry_run.h"
#include "commands/write/row_query.h"
#include "delta/column_metadata.h"

namespace bayou::commands {
namespace {

void CheckGeneration(const Field& column, const Schema& schema, Context& context) {
  const RowExpression value = GenerationOf(column, schema, kNewRow, context);
  const auto is_generated = [&](size_t position) { return IsGenerated(schema[position]); };
  if (!value.term.deterministic || std::ranges::any_of(value.columns, is_generated)) {
    Fail("UNSUPPORTED_EXPRESSION_GENERATED_COLUMN",
         "The expression of {} must be deterministic, and must not read a generated column.",
         SpellName(column.name));
  }
}

}  // namespace

Field DefineColumn(const ast::ColumnDefinition& definition) {
  Field field = definition.field;
  if (definition.default_value) {
    delta::SetMetadataText(field, delta::kCurrentDefaultKey, definition.default_value->text);
  }
  if (definition.generated_as) {
    delta::SetMetadataText(field, delta::kGenerationExpressionKey, definition.generated_as->text);
  }
  if (const auto& identity = definition.identity) {
    delta::SetIdentity(field, {.start = identity->start,
                               .step = identity->step,
                               .allow_explicit_insert = identity->allows_explicit_values});
  }
  return field;
}

void CheckStoredExpressions(const delta::Definition& table, Context& context) {
  for (const Field& column : table.schema()) {
    DefaultOf(column, context);
    if (IsGenerated(column)) CheckGeneration(column, table.schema(), context);
  }
  for (const RowCheck& check : ConstraintsOf(table, kNewRow, context)) {
    if (!check.condition.term.deterministic) {
      Fail("DELTA_NON_DETERMINISTIC_EXPRESSION_IN_CHECK_CONSTRAINT",
           "A table cannot have {}, which is not deterministic.", check.description);
    }
  }
}

void AddDefaultProperties(const Settings& settings, delta::Properties& properties) {
  for (const auto& [key, value] : settings.chosen()) {
    if (!key.starts_with(kDefaultPropertyPrefix)) continue;
    const std::string name = "delta." + key.substr(kDefaultPropertyPrefix.size());
    const auto is_named = [&](const auto& property) { return SameName(property.first, name); };
    if (std::ranges::none_of(properties, is_named)) properties.emplace(name, value);
  }
}

TablePlace PlaceNewTable(const ast::Name& name, const std::optional<std::string>& location,
                         Context& context) {
  TablePlace place = context.Locate(name);
  if (!place.entry.empty()) context.RequireSchema({place.name[0], place.name[1]});
  if (!location || AbsolutePath(*location) == place.root) return place;
  if (place.entry.empty()) {
    Fail("DELTA_AMBIGUOUS_PATHS_IN_CREATE_TABLE",
         "{} is named by its path, so it takes no LOCATION.", place.ToString());
  }
  // A name that is in use keeps its place, and the caller finds that its table exists.
  if (place.is_managed() && !context.warehouse().Open(place.root)->Exists()) {
    place.root = AbsolutePath(*location);
  }
  return place;
}

void RegisterName(const TablePlace& place, Context& context) {
  if (DryRun* dry_run = context.dry_run()) {
    dry_run->Begin(place.ToString());
    dry_run->Stop("CREATE TABLE");
  }
  context.warehouse().RegisterExternal(place);
}

void CheckLocation(const TablePlace& place, const std::optional<std::string>& location) {
  if (location && AbsolutePath(*location) != place.root) {
    Fail("DELTA_TABLE_LOCATION_MISMATCH", "The table {} is at {}, and cannot move.",
         place.ToString(), place.root);
  }
}

void CheckEmptyFolder(const TablePlace& place, Context& context) {
  if (place.is_managed()) return;
  for (const store::ObjectInfo& object : context.store().List(place.root)) {
    const bool is_hidden = object.name.starts_with('_') || object.name.starts_with('.');
    // Folders and files like ours are what a failed or a racing CREATE leaves.
    if (is_hidden || object.is_folder || object.name.starts_with("part-")) continue;
    Fail("DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION",
         "{} holds {}, but no Delta table. Choose an empty folder, or use CONVERT TO DELTA.",
         place.root, object.name);
  }
}

bool MayCreate(const TablePlace& place, bool exists, ast::WhenExists when_exists) {
  if (exists && when_exists == ast::WhenExists::kFail) {
    Fail("TABLE_OR_VIEW_ALREADY_EXISTS",
         "The table {} already exists. Use CREATE OR REPLACE, or CREATE TABLE IF NOT EXISTS.",
         place.ToString());
  }
  if (!exists && when_exists == ast::WhenExists::kMustReplace) {
    Fail("TABLE_OR_VIEW_NOT_FOUND", "The table {} cannot be found. Use CREATE OR REPLACE.",
         place.ToString());
  }
  return !exists || when_exists != ast::WhenExists::kKeep;
}

}  // namespace bayou::commands
