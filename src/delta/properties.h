// The table properties that Delta defines.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/predicate.h"
#include "delta/actions.h"

namespace bayou::delta {

namespace property {

inline constexpr char kAppendOnly[] = "delta.appendOnly";
inline constexpr char kChangeDataFeed[] = "delta.enableChangeDataFeed";
inline constexpr char kCheckpointInterval[] = "delta.checkpointInterval";
inline constexpr char kCheckpointPolicy[] = "delta.checkpointPolicy";
inline constexpr char kColumnMappingMode[] = "delta.columnMapping.mode";
inline constexpr char kConstraintPrefix[] = "delta.constraints.";
inline constexpr char kDeletionVectors[] = "delta.enableDeletionVectors";
inline constexpr char kExpiredLogCleanup[] = "delta.enableExpiredLogCleanup";
inline constexpr char kFeaturePrefix[] = "delta.feature.";
inline constexpr char kFileRetention[] = "delta.deletedFileRetentionDuration";
inline constexpr char kInCommitTimestamps[] = "delta.enableInCommitTimestamps";
inline constexpr char kIndexedColumnCount[] = "delta.dataSkippingNumIndexedCols";
inline constexpr char kIndexedColumns[] = "delta.dataSkippingStatsColumns";
inline constexpr char kLogRetention[] = "delta.logRetentionDuration";
inline constexpr char kMaterializePartitions[] = "delta.enableMaterializePartitionColumnsFeature";
inline constexpr char kMaxColumnId[] = "delta.columnMapping.maxColumnId";
inline constexpr char kMinReaderVersion[] = "delta.minReaderVersion";
inline constexpr char kMinWriterVersion[] = "delta.minWriterVersion";
inline constexpr char kProtectedBefore[] = "delta.requireCheckpointProtectionBeforeVersion";
inline constexpr char kRandomPrefixes[] = "delta.randomizeFilePrefixes";
inline constexpr char kRowIdColumn[] = "delta.rowTracking.materializedRowIdColumnName";
inline constexpr char kRowTracking[] = "delta.enableRowTracking";
inline constexpr char kRowTrackingSuspended[] = "delta.rowTrackingSuspended";
inline constexpr char kRowVersionColumn[] =
    "delta.rowTracking.materializedRowCommitVersionColumnName";
inline constexpr char kStatsAsJson[] = "delta.checkpoint.writeStatsAsJson";
inline constexpr char kStatsAsStruct[] = "delta.checkpoint.writeStatsAsStruct";
inline constexpr char kStringPrefixLength[] = "delta.dataSkippingStringPrefixLength";
inline constexpr char kTimestampsSinceTime[] = "delta.inCommitTimestampEnablementTimestamp";
inline constexpr char kTimestampsSinceVersion[] = "delta.inCommitTimestampEnablementVersion";
inline constexpr char kTransactionRetention[] = "delta.setTransactionRetentionDuration";
inline constexpr char kTypeWidening[] = "delta.enableTypeWidening";
inline constexpr char kVariantShredding[] = "delta.enableVariantShredding";

}  // namespace property

// Each is nothing if the property is not set. All but the first fail with
// DELTA_INVALID_TABLE_PROPERTY for a value of another kind.
std::optional<std::string_view> TextProperty(const Properties& properties, std::string_view key);
std::optional<bool> BooleanProperty(const Properties& properties, std::string_view key);
std::optional<int64_t> IntegerProperty(const Properties& properties, std::string_view key);
// "interval 1 week 2 hours", in milliseconds.
std::optional<int64_t> DurationProperty(const Properties& properties, std::string_view key);
// "a, b.`c d`"
std::optional<std::vector<ColumnPath>> ColumnsProperty(const Properties& properties,
                                                       std::string_view key);

bool IsEnabled(const Properties& properties, std::string_view key);

// How long removed files stay, for older versions and running readers.
int64_t FileRetentionMillis(const Properties& properties);

// `key` in Delta's own spelling, if it is one of Delta's in any case. Otherwise it is unchanged.
std::string CanonicalPropertyKey(std::string_view key);

// `wanted` with canonical keys. It checks each "delta." property that differs from `current`, so
// that what another engine set stays as it is.
Properties CheckProperties(const Properties& wanted, const Properties& current);

}  // namespace bayou::delta
