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

// What a failed or a racing CREATE leaves, and what a stream keeps in its checkpoint folder.
bool IsOwnFile(const std::string& name) {
  // Other writers put a number before the UUID, or in its place.
  constexpr std::string_view kPart = "part-01234567-0123-0123-0123-0123456789ab.parquet";
  const bool is_part = name.starts_with("part-") && name.size() == kPart.size();
  return is_part || name.starts_with("bayou-staged-") || name.starts_with("deletion_vector_") ||
         name == "metadata";
}

// The path of a file at any depth in `folder` that is not ours.
std::optional<std::string> FindForeignFile(const std::string& folder, bool takes_over,
                                           Context& context) {
  context.workers().CheckCancelled();
  for (const store::ObjectInfo& object : context.store().List(folder)) {
    if (object.name.starts_with('_') || object.name.starts_with('.')) continue;
    if (takes_over && (object.is_folder || object.name.starts_with("part-"))) continue;
    std::string path = folder + "/" + object.name;
    if (object.is_folder) {
      if (auto found = FindForeignFile(path, takes_over, context)) return found;
    } else if (!IsOwnFile(object.name)) {
      return path;
    }
  }
  return std::nullopt;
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

void CheckEmptyFolder(const TablePlace& place, Context& context, bool takes_over) {
  if (place.is_managed()) return;
  if (const std::optional<std::string> file = FindForeignFile(place.root, takes_over, context)) {
    Fail("DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION",
         "{} holds {}, but no Delta table. Choose an empty folder, or use CONVERT TO DELTA.",
         place.root, file->substr(place.root.size() + 1));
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
