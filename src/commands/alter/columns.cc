// ADD COLUMNS, DROP COLUMNS and RENAME COLUMN.

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "commands/alter/field_path.h"
#include "commands/alter/length_limits.h"
#include "commands/write/table_write.h"
#include "delta/properties.h"
#include "delta/schema_walk.h"

namespace bayou::commands {
namespace {

bool StartsWith(const ColumnPath& path, const ast::Name& prefix) {
  return path.size() >= prefix.size() &&
         std::equal(prefix.begin(), prefix.end(), path.begin(), SameName);
}

void CheckNameIsFree(const std::string& name, const Schema& siblings) {
  if (FindField(siblings, name)) {
    Fail("FIELD_ALREADY_EXISTS", "There is a {} in {} already.", SpellName(name),
         DataType::Struct(siblings).ToString());
  }
}

// Rows that are in the table already would have NULL in the new column.
void CheckAddable(const ast::ColumnDefinition& column) {
  const std::string name = SpellName(column.field.name);
  if (column.default_value) {
    Fail("WRONG_COLUMN_DEFAULTS_FOR_DELTA_ALTER_TABLE_ADD_COLUMN_NOT_SUPPORTED",
         "Add {} without a default, and then use ALTER COLUMN ... SET DEFAULT.", name);
  }
  const auto is_required = [](const Field& field) { return !field.nullable; };
  if (column.generated_as || column.identity || delta::AnyField({column.field}, is_required)) {
    Fail("DELTA_OPERATION_NOT_ALLOWED",
         "The new column {} cannot be NOT NULL, generated or an identity.", name);
  }
}

void RequireColumnMapping(const Alteration& alteration, std::string_view error_class) {
  if (alteration.before().column_mapping() != delta::ColumnMapping::kNone) return;
  Fail(error_class,
       "Renaming and dropping columns need column mapping. First run ALTER TABLE {} SET "
       "TBLPROPERTIES ('{}' = 'name').",
       alteration.table().place.ToString(), delta::property::kColumnMappingMode);
}

void RequireStructField(const Schema& schema, const Positions& positions, const ast::Name& name) {
  if (ParentType(schema, positions).id() == TypeId::kStruct) return;
  Fail("DELTA_UNSUPPORTED_DROP_NESTED_COLUMN_FROM_NON_STRUCT_TYPE",
       "{} is a part of an array or a map, which cannot be renamed or dropped.", SpellDotted(name));
}

// Renames the field `name` in `paths`. Without a new name, it takes the field out.
void Follow(const ast::Name& name, const std::optional<std::string>& new_name,
            std::vector<ColumnPath>& paths) {
  if (!new_name)
    std::erase_if(paths, [&](const ColumnPath& path) { return StartsWith(path, name); });
  for (ColumnPath& path : paths) {
    if (StartsWith(path, name)) path[name.size() - 1] = *new_name;
  }
}

void FollowInProperties(const ast::Name& name, const std::optional<std::string>& new_name,
                        delta::Properties& properties) {
  auto columns = delta::ColumnsProperty(properties, delta::property::kIndexedColumns);
  if (!columns) return;
  Follow(name, new_name, *columns);
  properties[delta::property::kIndexedColumns] = SpellColumns(*columns);
}

void DropField(const ast::Name& name, Alteration& alteration) {
  delta::TableSpec& spec = alteration.spec;
  const Positions positions = RequireFieldPath(spec.schema, name);
  RequireColumnMapping(alteration, "DELTA_UNSUPPORTED_DROP_COLUMN");
  RequireStructField(spec.schema, positions, name);
  const auto is_dropped = [&](const ColumnPath& path) { return StartsWith(path, name); };
  if (std::ranges::any_of(spec.partition_columns,
                          [&](auto& column) { return is_dropped({column}); })) {
    Fail("DELTA_UNSUPPORTED_DROP_PARTITION_COLUMN", "{} partitions the table.", SpellDotted(name));
  }
  if (std::ranges::any_of(spec.clustering_columns, is_dropped)) {
    Fail("DELTA_UNSUPPORTED_DROP_CLUSTERING_COLUMN",
         "{} clusters the table. Change CLUSTER BY first.", SpellDotted(name));
  }
  CheckNoDependents(name, alteration);

  EditFieldsAt(spec.schema, std::span(positions).first(positions.size() - 1), [&](Schema& fields) {
    if (fields.size() == 1) {
      Fail("DELTA_DROP_COLUMN_ON_SINGLE_FIELD_SCHEMA", "{} is the only field that is left.",
           SpellDotted(name));
    }
    fields.erase(fields.begin() + positions.back());
  });
  FollowInProperties(name, std::nullopt, spec.properties);
}

}  // namespace

void Alter(const ast::AddColumns& action, Alteration& alteration) {
  Schema schema = SpreadLengthLimits(alteration.spec.schema);
  std::vector<std::string> described;
  for (const ast::AddColumns::Column& column : action.columns) {
    const Field& field = column.definition.field;
    const Positions parent = RequireFieldPath(schema, column.parent);
    if (!parent.empty() && delta::FieldAt(schema, parent).type.id() != TypeId::kStruct) {
      Fail("INVALID_FIELD_NAME", "{} is not a struct, so it cannot get the field {}.",
           SpellDotted(column.parent), SpellName(field.name));
    }
    EditFieldsAt(schema, parent, [&](Schema& siblings) {
      CheckNameIsFree(field.name, siblings);
      PlaceField(SpreadLengthLimits(field), column.position, siblings);
    });
    CheckAddable(column.definition);
    described.push_back(Format("{{\"column\":{}}}", DescribeField(column.parent, field)));
  }

  alteration.spec.schema = GatherLengthLimits(std::move(schema));
  alteration.Apply();
  alteration.Commit("ADD COLUMNS", {{"columns", "[" + Join(described, ",") + "]"}});
}

void Alter(const ast::DropColumns& action, Alteration& alteration) {
  Schema& schema = alteration.spec.schema;
  schema = SpreadLengthLimits(std::move(schema));
  std::vector<std::string> dropped;
  for (const ast::Name& name : action.columns) {
    if (action.if_exists && !FindFieldPath(schema, name)) continue;
    DropField(name, alteration);
    dropped.push_back(SpellDotted(name));
  }
  if (dropped.empty()) return;

  schema = GatherLengthLimits(std::move(schema));
  alteration.Apply();
  alteration.Commit("DROP COLUMNS", {{"columns", JsonList(dropped)}});
}

void Alter(const ast::RenameColumn& action, Alteration& alteration) {
  delta::TableSpec& spec = alteration.spec;
  Schema schema = SpreadLengthLimits(spec.schema);
  const Positions positions = RequireFieldPath(schema, action.column);
  RequireStructField(schema, positions, action.column);
  EditFieldsAt(schema, std::span(positions).first(positions.size() - 1), [&](Schema& siblings) {
    if (!SameName(action.new_name, action.column.back()))
      CheckNameIsFree(action.new_name, siblings);
    siblings[positions.back()].name = action.new_name;
  });
  RequireColumnMapping(alteration, "DELTA_UNSUPPORTED_RENAME_COLUMN");
  CheckNoDependents(action.column, alteration);

  spec.schema = GatherLengthLimits(std::move(schema));
  for (std::string& column : spec.partition_columns) {
    if (StartsWith({column}, action.column)) column = action.new_name;
  }
  Follow(action.column, action.new_name, spec.clustering_columns);
  FollowInProperties(action.column, action.new_name, spec.properties);

  ast::Name renamed = action.column;
  renamed.back() = action.new_name;
  alteration.Apply();
  alteration.Commit("RENAME COLUMN", {{"oldColumnPath", SpellDotted(action.column)},
                                      {"newColumnPath", SpellDotted(renamed)}});
}

}  // namespace bayou::commands
