#include "delta/redefinition.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/calendar.h"
#include "base/error.h"
#include "base/text.h"
#include "delta/clustering.h"
#include "delta/column_mapping.h"
#include "delta/column_metadata.h"
#include "delta/features.h"
#include "delta/properties.h"
#include "delta/schema_json.h"
#include "delta/schema_walk.h"
#include "delta/spec_checks.h"
#include "delta/type_widening.h"

namespace bayou::delta {
namespace {

// What a table has before its first commit.
Redefinition Start(const Definition* current) {
  if (current != nullptr) return {.protocol = current->protocol(), .metadata = current->metadata()};
  return {.metadata = {.id = RandomUuid(), .created_time = NowMillis()}};
}

int64_t MaxColumnId(const Properties& properties) {
  return IntegerProperty(properties, property::kMaxColumnId).value_or(0);
}

// Makes `key` in `to` what it is in `from`, where it may be absent.
void CopyProperty(const char* key, const Properties& from, Properties& to) {
  to.erase(key);
  if (const auto entry = from.find(key); entry != from.end()) to.insert(*entry);
}

// The properties that describe the table's own past, which no statement sets.
void KeepBookkeeping(const Properties& current, const Protocol& protocol, Properties& properties) {
  const bool keeps_timestamps = IsEnabled(properties, property::kInCommitTimestamps) &&
                                IsEnabled(current, property::kInCommitTimestamps);
  for (const char* key : {property::kTimestampsSinceVersion, property::kTimestampsSinceTime}) {
    CopyProperty(key, keeps_timestamps ? current : Properties(), properties);
  }
  if (!properties.contains(property::kProtectedBefore)) {
    CopyProperty(property::kProtectedBefore, current, properties);
  }
  if (MaxColumnId(current) > MaxColumnId(properties)) {
    CopyProperty(property::kMaxColumnId, current, properties);
  }

  if (!Supports(protocol, feature::kRowTracking)) return;
  const auto name_column = [&](const char* key, const char* prefix) {
    if (!properties.contains(key)) CopyProperty(key, current, properties);
    if (!properties.contains(key)) properties[key] = prefix + RandomUuid();
  };
  name_column(property::kRowIdColumn, "_row-id-col-");
  name_column(property::kRowVersionColumn, "_row-commit-version-col-");
}

// These two shut other engines out, so Spark wants them asked for by name.
void CheckManualFeatures(const Schema& schema, const Protocol& protocol, bool is_new) {
  const auto has_default = [](const Field& field) {
    return HasMetadata(field, kCurrentDefaultKey);
  };
  if (AnyField(schema, has_default) && !Supports(protocol, feature::kColumnDefaults)) {
    Fail("WRONG_COLUMN_DEFAULTS_FOR_DELTA_FEATURE_NOT_ENABLED",
         "DEFAULT values need the table property 'delta.feature.allowColumnDefaults' = "
         "'supported'.");
  }
  if (!is_new && HoldsType(schema, TypeId::kTimestampNtz) &&
      !Supports(protocol, feature::kTimestampNtz)) {
    Fail("DELTA_FEATURES_REQUIRE_MANUAL_ENABLEMENT",
         "TIMESTAMP_NTZ needs the table property 'delta.feature.timestampNtz' = 'supported'.");
  }
}

std::string ClusteringOf(const Protocol& protocol, const Schema& schema, bool is_mapped,
                         const std::vector<ColumnPath>& columns) {
  if (!Supports(protocol, feature::kClustering)) return "";
  const Schema physical_schema = ToPhysicalSchema(schema, is_mapped);
  std::vector<ColumnPath> paths;
  for (const ColumnPath& column : columns) {
    paths.push_back(NamesAt(physical_schema, FindPath(schema, column).value()));
  }
  return SpellClustering(paths);
}

// Completes `table` from a spec whose properties are checked.
Redefinition Finish(Redefinition table, TableSpec spec, PhysicalNames names, bool is_new) {
  FeatureSet requested = TakeRequestedFeatures(spec.properties);
  if (!spec.clustering_columns.empty()) requested.insert(feature::kClustering);
  table.protocol = RaiseProtocol(table.protocol, std::move(requested));
  CheckManualFeatures(spec.schema, table.protocol, is_new);
  table.protocol = RaiseProtocol(table.protocol, FeaturesNeededBy(spec.schema, spec.properties));
  if (!spec.partition_columns.empty() && Supports(table.protocol, feature::kClustering)) {
    Fail("DELTA_CLUSTERING_REPLACE_TABLE_WITH_PARTITIONED_TABLE",
         "A table that has been clustered cannot be partitioned.");
  }

  Metadata& metadata = table.metadata;
  KeepBookkeeping(metadata.configuration, table.protocol, spec.properties);
  const bool is_mapped = ColumnMappingOf(spec.properties) != ColumnMapping::kNone;
  if (is_mapped) {
    int64_t max_id = MaxColumnId(spec.properties);
    spec.schema = AssignColumnMapping(std::move(spec.schema), names, max_id);
    spec.properties[property::kMaxColumnId] = std::to_string(max_id);
  }

  metadata.partition_columns.clear();
  for (const std::string& name : spec.partition_columns) {
    metadata.partition_columns.push_back(spec.schema[FindField(spec.schema, name).value()].name);
  }
  metadata.description = std::move(spec.description);
  metadata.schema_string = SchemaToJson(spec.schema);
  metadata.configuration = std::move(spec.properties);
  table.clustering = ClusteringOf(table.protocol, spec.schema, is_mapped, spec.clustering_columns);
  return table;
}

// Values that were handed out once must not be handed out again.
void KeepIdentityMarks(const Schema& current, Schema& schema) {
  const PhysicalNameIndex index(current);
  for (Field& column : schema) {
    const Field* same = index.Find(column);
    const std::optional<Identity> now = same ? IdentityOf(*same) : std::nullopt;
    const std::optional<Identity> then = IdentityOf(column);
    if (!now || !then || !now->high_water_mark || now->step != then->step) continue;
    const int64_t mark = *now->high_water_mark;
    if (!then->high_water_mark || (mark > *then->high_water_mark) == (now->step > 0)) {
      SetIdentity(column, {then->start, then->step, mark, then->allow_explicit_insert});
    }
  }
}

}  // namespace

Redefinition DefineTable(const Definition* current, TableSpec spec) {
  spec.properties = CheckProperties(spec.properties, {});
  spec.properties.erase(property::kMaxColumnId);
  spec.schema = EditFields(WithoutColumnMapping(std::move(spec.schema)), [](Field& field) {
    field.metadata.erase(std::string(kTypeChangesKey));
  });
  CheckSpec(spec, {});
  return Finish(Start(current), std::move(spec), PhysicalNames::kRandom, /*is_new=*/true);
}

Redefinition AlterTable(const Definition& current, TableSpec spec) {
  const Properties& earlier = current.metadata().configuration;
  spec.properties = CheckProperties(spec.properties, earlier);
  CopyProperty(property::kMaxColumnId, earlier, spec.properties);
  CheckSpec(spec, current.schema());

  const ColumnMapping from = current.column_mapping();
  const ColumnMapping to = ColumnMappingOf(spec.properties);
  if (from != to && (from != ColumnMapping::kNone || to != ColumnMapping::kName)) {
    Fail("DELTA_UNSUPPORTED_COLUMN_MAPPING_MODE_CHANGE",
         "The only change of {} that keeps the files readable is from 'none' to 'name'.",
         property::kColumnMappingMode);
  }
  if (from == ColumnMapping::kNone) {
    spec.schema = RecordTypeChanges(WithoutColumnMapping(current.schema()),
                                    WithoutColumnMapping(std::move(spec.schema)));
  } else {
    spec.schema = RecordTypeChanges(current.schema(), std::move(spec.schema));
  }
  const PhysicalNames names = from == to ? PhysicalNames::kRandom : PhysicalNames::kAsLogical;
  return Finish(Start(&current), std::move(spec), names, /*is_new=*/false);
}

Redefinition AdoptTable(const Definition* current, const Definition& source) {
  source.CheckWritable();
  Redefinition table = Start(current);
  table.protocol =
      current ? RaiseProtocol(table.protocol, FeaturesOf(source.protocol())) : source.protocol();

  Metadata metadata = source.metadata();
  if (current == nullptr || current->metadata().id != metadata.id) {
    metadata.id = table.metadata.id;
    metadata.name = table.metadata.name;
    metadata.created_time = table.metadata.created_time;
  } else {
    Schema schema = source.schema();
    KeepIdentityMarks(current->schema(), schema);
    metadata.schema_string = SchemaToJson(schema);
  }
  metadata.configuration.erase(property::kProtectedBefore);
  KeepBookkeeping(table.metadata.configuration, table.protocol, metadata.configuration);
  table.metadata = std::move(metadata);
  table.clustering =
      ClusteringOf(table.protocol, source.schema(), source.column_mapping() != ColumnMapping::kNone,
                   source.clustering_columns());
  return table;
}

}  // namespace bayou::delta
