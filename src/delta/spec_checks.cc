#include "delta/spec_checks.h"

#include <algorithm>
#include <set>
#include <string>
#include <unordered_set>

#include "base/error.h"
#include "base/text.h"
#include "delta/column_metadata.h"
#include "delta/properties.h"
#include "delta/schema_json.h"
#include "delta/schema_walk.h"

namespace bayou::delta {
namespace {

constexpr size_t kMaxClusteringColumns = 4;

void CheckDistinctNames(const Schema& fields) {
  std::unordered_set<std::string> names;
  for (const Field& field : fields) {
    if (!names.insert(FoldName(field.name)).second) {
      Fail("DELTA_DUPLICATE_COLUMNS_FOUND", "Two columns or fields are called {}.",
           SpellName(field.name));
    }
  }
}

void CheckType(const DataType& type, const Field& owner, bool is_in_collection) {
  if (type.id() == TypeId::kYearMonthInterval || type.id() == TypeId::kDayTimeInterval) {
    Fail("DELTA_UNSUPPORTED_DATA_TYPES", "Delta tables cannot hold the type {}, which {} has.",
         type.ToString(), SpellName(owner.name));
  }
  if (type.id() == TypeId::kVoid && is_in_collection) {
    Fail("DELTA_COMPLEX_TYPE_COLUMN_CONTAINS_NULL_TYPE",
         "{} has the type void inside an array or a map. Cast its NULLs to a type.",
         SpellName(owner.name));
  }
  if (type.id() == TypeId::kStruct) CheckDistinctNames(type.fields());
  for (const Field& part : type.fields()) {
    CheckType(part.type, owner, is_in_collection || type.id() != TypeId::kStruct);
  }
}

void CheckIdentity(const Field& column) {
  if (!IdentityOf(column)) return;
  if (column.type != TypeId::kLong) {
    Fail("DELTA_IDENTITY_COLUMNS_UNSUPPORTED_DATA_TYPE", "The identity column {} must be a BIGINT.",
         SpellName(column.name));
  }
  if (HasMetadata(column, kGenerationExpressionKey)) {
    Fail("DELTA_IDENTITY_COLUMNS_WITH_GENERATED_EXPRESSION",
         "The identity column {} cannot have an expression too.", SpellName(column.name));
  }
}

// Spark cannot enforce it there.
void CheckNoNotNullInCollections(const Schema& schema) {
  VisitFields(schema, [](const Field& owner) {
    if (owner.type.id() != TypeId::kArray && owner.type.id() != TypeId::kMap) return;
    VisitFields({{.type = owner.type}}, [&](const Field& field) {
      if (field.nullable) return;
      Fail("DELTA_NESTED_NOT_NULL_CONSTRAINT",
           "{} lies in an array or a map, {}, so it cannot be NOT NULL.", SpellName(field.name),
           SpellName(owner.name));
    });
  });
}

void CheckNames(const TableSpec& spec, const Schema& earlier) {
  CheckDistinctNames(spec.schema);
  if (IsEnabled(spec.properties, property::kChangeDataFeed)) {
    for (const char* name : {"_change_type", "_commit_version", "_commit_timestamp"}) {
      if (!FindField(spec.schema, name)) continue;
      Fail(FindField(earlier, name) ? "DELTA_TABLE_ALREADY_CONTAINS_CDC_COLUMNS"
                                    : "RESERVED_CDC_COLUMNS_ON_WRITE",
           "A table with a change data feed cannot have a column called {}.", name);
    }
  }
  for (const char* key : {property::kRowIdColumn, property::kRowVersionColumn}) {
    const std::optional<std::string_view> name = TextProperty(spec.properties, key);
    if (name && FindField(spec.schema, *name)) {
      Fail("DELTA_ADDING_COLUMN_WITH_INTERNAL_NAME_FAILED", "Row tracking uses the name {}.",
           SpellName(*name));
    }
  }

  if (ColumnMappingOf(spec.properties) != ColumnMapping::kNone) return;
  std::unordered_set<std::string> earlier_names;
  VisitFields(earlier, [&](const Field& field) { earlier_names.insert(field.name); });
  VisitFields(spec.schema, [&](const Field& field) {
    if (field.name.find_first_of(" ,;{}()\n\t=") == std::string::npos) return;
    if (earlier_names.contains(field.name)) return;
    Fail("DELTA_INVALID_CHARACTERS_IN_COLUMN_NAMES",
         "The name {} has one of the characters ' ,;{{}}()\\n\\t='. Rename it, or set the table "
         "property {} to 'name'.",
         SpellName(field.name), property::kColumnMappingMode);
  });
}

void CheckPartitioning(const TableSpec& spec) {
  std::set<size_t> positions;
  for (const std::string& name : spec.partition_columns) {
    const std::optional<size_t> position = FindField(spec.schema, name);
    if (!position) {
      Fail("DELTA_PARTITION_COLUMN_NOT_FOUND", "The partition column {} is not in the schema.",
           SpellName(name));
    }
    if (!positions.insert(*position).second) {
      Fail("DELTA_DUPLICATE_COLUMNS_FOUND", "The table is partitioned by {} twice.",
           SpellName(name));
    }
    const Field& column = spec.schema[*position];
    if (column.type.is_nested() || column.type.id() == TypeId::kVoid) {
      Fail("DELTA_INVALID_PARTITION_COLUMN_TYPE", "The type of {}, {}, cannot partition a table.",
           SpellName(name), column.type.ToString());
    }
    if (IdentityOf(column)) {
      Fail("DELTA_IDENTITY_COLUMNS_PARTITION_NOT_SUPPORTED",
           "The identity column {} cannot partition a table.", SpellName(name));
    }
  }
  if (!spec.schema.empty() && positions.size() == spec.schema.size()) {
    Fail("DELTA_CANNOT_USE_ALL_COLUMNS_FOR_PARTITION",
         "At least one column must be left out of the partitioning.");
  }
}

const Field& FindColumn(const Schema& schema, const ColumnPath& path) {
  const auto positions = FindPath(schema, path);
  if (!positions) {
    Fail("DELTA_COLUMN_NOT_FOUND_IN_SCHEMA", "The table has no column {}.", SpellPath(path));
  }
  return FieldAt(schema, *positions);
}

void CheckClustering(const TableSpec& spec) {
  if (spec.clustering_columns.empty()) return;
  if (!spec.partition_columns.empty()) {
    Fail("DELTA_CLUSTER_BY_WITH_PARTITIONED_BY", "A table cannot be clustered and partitioned.");
  }
  if (spec.clustering_columns.size() > kMaxClusteringColumns) {
    Fail("DELTA_CLUSTER_BY_INVALID_NUM_COLUMNS", "CLUSTER BY takes at most {} columns.",
         kMaxClusteringColumns);
  }

  std::set<const Field*> seen;
  for (const ColumnPath& path : spec.clustering_columns) {
    const Field& field = FindColumn(spec.schema, path);
    const TypeId id = field.type.id();
    if (field.type.is_nested() || id == TypeId::kBoolean || id == TypeId::kBinary ||
        id == TypeId::kVoid) {
      Fail("DELTA_CLUSTERING_COLUMNS_DATATYPE_NOT_SUPPORTED",
           "The type of {}, {}, has no statistics to cluster by.", SpellPath(path),
           field.type.ToString());
    }
    if (!seen.insert(&field).second) {
      Fail("COLUMN_ALREADY_EXISTS", "The table is clustered by {} twice.", SpellPath(path));
    }
  }
}

void CheckIndexedColumns(const TableSpec& spec) {
  const auto columns = ColumnsProperty(spec.properties, property::kIndexedColumns);
  for (const ColumnPath& path : columns.value_or(std::vector<ColumnPath>())) {
    FindColumn(spec.schema, path);
    const auto is_it = [&](const std::string& name) { return SameName(name, path[0]); };
    if (std::ranges::any_of(spec.partition_columns, is_it)) {
      Fail("DELTA_COLUMN_DATA_SKIPPING_NOT_SUPPORTED_PARTITIONED_COLUMN",
           "{} cannot list the partition column {}.", property::kIndexedColumns, SpellPath(path));
    }
  }
}

}  // namespace

void CheckSpec(const TableSpec& spec, const Schema& earlier) {
  // A table may start without columns, and get them from its first rows.
  if (spec.schema.empty() && !earlier.empty()) {
    Fail("DELTA_EMPTY_DATA", "A table needs at least one column.");
  }
  for (const Field& column : spec.schema) {
    CheckType(column.type, column, false);
    CheckIdentity(column);
  }
  if (earlier.empty()) CheckNoNotNullInCollections(spec.schema);
  CheckNames(spec, earlier);
  CheckPartitioning(spec);
  CheckClustering(spec);
  CheckIndexedColumns(spec);
  if (IsEnabled(spec.properties, property::kRowTracking) &&
      IsEnabled(spec.properties, property::kRowTrackingSuspended)) {
    Fail("DELTA_ROW_TRACKING_ILLEGAL_PROPERTY_COMBINATION", "{} and {} cannot both be true.",
         property::kRowTracking, property::kRowTrackingSuspended);
  }
}

}  // namespace bayou::delta
