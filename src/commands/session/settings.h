#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bayou::commands {

inline constexpr std::string_view kMemoryLimit = "memory_limit";
inline constexpr std::string_view kThreads = "threads";
inline constexpr std::string_view kSpillFolder = "spill_folder";
inline constexpr std::string_view kMaxAttempts = "max_attempts";
inline constexpr std::string_view kAllowedPaths = "allowed_paths";
// A statement that has fewer bytes to read runs on the driver.
inline constexpr std::string_view kClusterMinBytes = "cluster_min_bytes";
// The most bytes of files for one task, unless one file has more.
inline constexpr std::string_view kClusterTaskBytes = "cluster_task_bytes";
// A larger source of a MERGE is shuffled.
inline constexpr std::string_view kClusterBroadcastBytes = "cluster_broadcast_bytes";
inline constexpr std::string_view kTimeZone = "spark.sql.session.timeZone";
inline constexpr std::string_view kCodec = "spark.sql.parquet.compression.codec";
inline constexpr std::string_view kOverwriteMode = "spark.sql.sources.partitionOverwriteMode";
inline constexpr std::string_view kAutoMerge = "spark.databricks.delta.schema.autoMerge.enabled";
inline constexpr std::string_view kUserMetadata = "spark.databricks.delta.commitInfo.userMetadata";
inline constexpr std::string_view kTxnAppId = "spark.databricks.delta.write.txnAppId";
inline constexpr std::string_view kTxnVersion = "spark.databricks.delta.write.txnVersion";
inline constexpr std::string_view kTxnAutoReset =
    "spark.databricks.delta.write.txnVersion.autoReset.enabled";
inline constexpr std::string_view kRetentionCheck =
    "spark.databricks.delta.retentionDurationCheck.enabled";
inline constexpr std::string_view kOptimizeFileSize = "spark.databricks.delta.optimize.maxFileSize";
// Followed by a table property without its "delta.", it gives that property to new tables.
inline constexpr std::string_view kDefaultPropertyPrefix =
    "spark.databricks.delta.properties.defaults.";

// What SET changes. Keys are case-sensitive, as in Spark.
class Settings {
 public:
  // Refuses a bad value, and any setting that would change Spark's results and that we lack.
  void Set(const std::string& key, const std::string& value);
  void Reset(std::string_view key);

  // The value that was set, or else the default, if there is one.
  std::optional<std::string> Find(std::string_view key) const;
  bool IsTrue(std::string_view key) const;
  const std::map<std::string, std::string, std::less<>>& chosen() const { return chosen_; }

 private:
  std::map<std::string, std::string, std::less<>> chosen_;
};

// These read the value of the setting, option or property `name`, or fail naming it.
bool ParseBoolean(std::string_view name, std::string_view text);
int64_t ParseWholeNumber(std::string_view name, std::string_view text);
// "512", "64mb", "1.5 GiB". As in Spark, every unit is a power of 1024.
int64_t ParseByteSize(std::string_view name, std::string_view text);
// Folders or URLs, separated by commas. They are returned as absolute paths.
std::vector<std::string> ParsePaths(std::string_view text);

}  // namespace bayou::commands
