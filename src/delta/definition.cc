#include "delta/definition.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "delta/clustering.h"
#include "delta/column_mapping.h"
#include "delta/column_metadata.h"
#include "delta/features.h"
#include "delta/json.h"
#include "delta/properties.h"
#include "delta/schema_json.h"
#include "delta/schema_walk.h"
#include "delta/type_widening.h"

namespace bayou::delta {
namespace {

constexpr int64_t kDefaultIndexedColumnCount = 32;

// While type widening was in preview, small integers could become narrower decimals than now.
bool LosesNothing(const DataType& from, const DataType& to) {
  if (to.id() == TypeId::kDecimal && (from == TypeId::kByte || from == TypeId::kShort)) {
    return to.precision() - to.scale() >= (from == TypeId::kByte ? 3 : 5);
  }
  return from == to || from == TypeId::kVoid || CanWiden(from, to);
}

void CheckTypeChanges(const Field& field) {
  for (const TypeChange& change : TypeChangesOf(field)) {
    if (LosesNothing(change.from, change.to)) continue;
    Fail("DELTA_UNSUPPORTED_TYPE_CHANGE_IN_SCHEMA",
         "The type of {} was changed from {} to {}, which the Delta protocol does not allow.",
         SpellName(field.name), change.from.ToString(), change.to.ToString());
  }
}

// Adds the paths of what is not a struct, in or under `field`.
void ListLeaves(const Field& field, ColumnPath path, std::vector<ColumnPath>& leaves) {
  path.push_back(field.name);
  if (field.type.id() == TypeId::kStruct) {
    for (const Field& member : field.type.fields()) {
      ListLeaves(member, path, leaves);
    }
  } else if (field.type.id() != TypeId::kVoid) {
    leaves.push_back(std::move(path));
  }
}

std::vector<ColumnPath> ChooseIndexedColumns(const Definition& table) {
  const Properties& properties = table.metadata().configuration;
  const auto named = ColumnsProperty(properties, property::kIndexedColumns);
  const int64_t count = named ? 0
                              : IntegerProperty(properties, property::kIndexedColumnCount)
                                    .value_or(kDefaultIndexedColumnCount);

  std::vector<ColumnPath> wanted = named.value_or(std::vector<ColumnPath>());
  wanted.insert(wanted.end(), table.clustering_columns().begin(), table.clustering_columns().end());
  std::vector<ColumnPath> prefixes;
  for (const ColumnPath& path : wanted) {
    if (const auto positions = FindPath(table.schema(), path)) {
      prefixes.push_back(NamesAt(table.physical_schema(), *positions));
    }
  }

  std::vector<ColumnPath> leaves;
  for (size_t i = 0; i < table.schema().size(); ++i) {
    if (!table.IsPartitionColumn(i)) ListLeaves(table.physical_schema()[i], {}, leaves);
  }
  std::vector<ColumnPath> indexed;
  for (size_t i = 0; i < leaves.size(); ++i) {
    const auto covers = [&](const ColumnPath& prefix) {
      return std::ranges::mismatch(prefix, leaves[i]).in1 == prefix.end();
    };
    if (count < 0 || i < count || std::ranges::any_of(prefixes, covers)) {
      indexed.push_back(std::move(leaves[i]));
    }
  }
  return indexed;
}

std::string InvariantSql(const Field& field, const std::string& json) {
  try {
    return JsonParser().Parse(json)["expression"]["expression"].String();
  } catch (const Error&) {
    Fail("DELTA_UNRECOGNIZED_INVARIANT", "The invariant of {} is not an expression: {}",
         SpellName(field.name), QuoteJson(json));
  }
}

}  // namespace

ColumnMapping ColumnMappingOf(const Properties& properties) {
  const auto mode = TextProperty(properties, property::kColumnMappingMode).value_or("none");
  if (SameName(mode, "none")) return ColumnMapping::kNone;
  if (SameName(mode, "name")) return ColumnMapping::kName;
  if (SameName(mode, "id")) return ColumnMapping::kId;
  Fail("DELTA_MODE_NOT_SUPPORTED", "The column mapping mode {} is not none, name or id.",
       QuoteJson(mode));
}

Definition::Definition(Protocol protocol, Metadata metadata, std::string_view clustering)
    : protocol_(std::move(protocol)), metadata_(std::move(metadata)) {
  CheckReadable(protocol_);
  if (!SameName(metadata_.format, "parquet")) {
    Fail("DELTA_UNSUPPORTED_FEATURES_FOR_READ", "The table's files are {}, and not Parquet.",
         QuoteJson(metadata_.format));
  }
  if (metadata_.schema_string.empty()) Fail("DELTA_SCHEMA_NOT_SET", "The table has no schema.");

  schema_ = SchemaFromJson(metadata_.schema_string);
  VisitFields(schema_, CheckTypeChanges);
  if (Supports(protocol_, feature::kColumnMapping)) {
    column_mapping_ = ColumnMappingOf(metadata_.configuration);
  }
  physical_schema_ = ToPhysicalSchema(schema_, column_mapping_ != ColumnMapping::kNone);

  for (const std::string& name : metadata_.partition_columns) {
    const std::optional<size_t> position = FindField(schema_, name);
    if (!position || IsPartitionColumn(*position) || schema_[*position].type.is_nested()) {
      Fail("DELTA_INVALID_SCHEMA",
           "The partition column {} is listed twice, or is not a primitive column of the table.",
           SpellName(name));
    }
    partition_columns_.push_back(*position);
  }

  for (const ColumnPath& path : ParseClustering(clustering)) {
    if (const auto positions = FindPath(physical_schema_, path)) {
      clustering_columns_.push_back(NamesAt(schema_, *positions));
    }
  }
  try {
    indexed_columns_ = ChooseIndexedColumns(*this);
  } catch (const Error&) {
    // Reading needs none of this. A write fails when it chooses again in CheckWritable.
    indexing_is_valid_ = false;
  }
}

void Definition::CheckWritable() const {
  delta::CheckWritable(protocol_);
  if (!indexing_is_valid_) ChooseIndexedColumns(*this);
}

TableSpec Definition::ToSpec() const {
  return {.schema = schema_,
          .partition_columns = metadata_.partition_columns,
          .properties = metadata_.configuration,
          .description = metadata_.description,
          .clustering_columns = clustering_columns_};
}

bool Definition::IsPartitionColumn(size_t position) const {
  return std::ranges::find(partition_columns_, position) != partition_columns_.end();
}

std::optional<std::string_view> Definition::Property(std::string_view key) const {
  return TextProperty(metadata_.configuration, key);
}

bool Definition::writes_deletion_vectors() const {
  return IsActive(feature::kDeletionVectors, property::kDeletionVectors);
}

bool Definition::has_change_feed() const {
  return IsActive(feature::kChangeDataFeed, property::kChangeDataFeed);
}

bool Definition::is_append_only() const {
  return IsEnabled(metadata_.configuration, property::kAppendOnly);
}

bool Definition::widens_types() const {
  return IsActive(feature::kTypeWidening, property::kTypeWidening);
}

bool Definition::has_in_commit_timestamps() const {
  return IsActive(feature::kInCommitTimestamp, property::kInCommitTimestamps);
}

bool Definition::materializes_partition_columns() const {
  return Supports(protocol_, feature::kMaterializePartitions);
}

std::optional<RowTrackingColumns> Definition::row_tracking() const {
  if (!IsActive(feature::kRowTracking, property::kRowTracking)) return std::nullopt;
  const auto row_id = Property(property::kRowIdColumn);
  const auto row_commit_version = Property(property::kRowVersionColumn);
  if (!row_id || !row_commit_version) {
    Fail("DELTA_MATERIALIZED_ROW_TRACKING_COLUMN_NAME_MISSING",
         "The table tracks rows, but does not set both {} and {}.", property::kRowIdColumn,
         property::kRowVersionColumn);
  }
  return RowTrackingColumns{std::string(*row_id), std::string(*row_commit_version)};
}

std::vector<Constraint> Definition::Constraints() const {
  constexpr std::string_view kPrefix = property::kConstraintPrefix;
  std::vector<Constraint> constraints;
  for (const auto& [key, sql] : metadata_.configuration) {
    if (SameName(key.substr(0, kPrefix.size()), kPrefix)) {
      constraints.push_back({.name = key.substr(kPrefix.size()), .sql = sql});
    }
  }
  VisitFields(schema_, [&](const Field& field) {
    if (const std::optional<std::string> json = MetadataText(field, kInvariantsKey)) {
      constraints.push_back({.sql = InvariantSql(field, *json)});
    }
  });
  return constraints;
}

bool Definition::IsActive(std::string_view feature, std::string_view property) const {
  return Supports(protocol_, feature) && IsEnabled(metadata_.configuration, property);
}

}  // namespace bayou::delta
