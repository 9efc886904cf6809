#include "commands/session/settings.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"
#include "commands/session/warehouse.h"
#include "commands/write/file_format.h"
#include "engine/kernels/kernels.h"

namespace bayou::commands {
namespace {

constexpr int64_t kMinMemoryLimit = 128 << 20;
constexpr int64_t kMaxThreads = 1024;

[[noreturn]] void FailValue(std::string_view name, std::string_view text, std::string_view need) {
  Fail("INVALID_CONF_VALUE", "'{}' is not a valid value for {}: it must be {}.", text, name, need);
}

void CheckBoolean(std::string_view name, std::string_view text) { ParseBoolean(name, text); }
void CheckInteger(std::string_view name, std::string_view text) { ParseWholeNumber(name, text); }
void CheckByteSize(std::string_view name, std::string_view text) { ParseByteSize(name, text); }
void CheckCodec(std::string_view, std::string_view text) { ParseCodec(text); }
void CheckPaths(std::string_view, std::string_view text) { ParsePaths(text); }
void CheckNothing(std::string_view, std::string_view) {}

void CheckMemoryLimit(std::string_view name, std::string_view text) {
  if (ParseByteSize(name, text) < kMinMemoryLimit) FailValue(name, text, "at least 128MB");
}

void CheckThreads(std::string_view name, std::string_view text) {
  const int64_t threads = ParseWholeNumber(name, text);
  if (threads < 1 || threads > kMaxThreads) FailValue(name, text, "from 1 to 1024");
}

void CheckPositive(std::string_view name, std::string_view text) {
  if (ParseWholeNumber(name, text) < 1) FailValue(name, text, "1 or more");
}

void CheckZone(std::string_view name, std::string_view text) {
  if (!engine::FindTimeZone(text)) FailValue(name, text, "a zone such as Europe/Paris or +05:30");
}

void CheckOverwriteMode(std::string_view name, std::string_view text) {
  if (!SameName(text, "static") && !SameName(text, "dynamic")) {
    FailValue(name, text, "static or dynamic");
  }
}

struct KnownSetting {
  std::string_view key;
  std::string_view default_value;  // Empty if there is none, or if it depends on the machine.
  // Null for a setting that may only have its default.
  void (*check)(std::string_view name, std::string_view text) = nullptr;
};

constexpr auto kKnownSettings = std::to_array<KnownSetting>({
    {kMemoryLimit, "", CheckMemoryLimit},
    {kThreads, "", CheckThreads},
    {kSpillFolder, "", CheckNothing},
    {kMaxAttempts, "100", CheckPositive},
    {kAllowedPaths, "", CheckPaths},
    {kClusterMinBytes, "256MB", CheckByteSize},
    {kClusterTaskBytes, "1GB", CheckByteSize},
    {kClusterBroadcastBytes, "32MB", CheckByteSize},
    {kTimeZone, "", CheckZone},
    {kCodec, "snappy", CheckCodec},
    {kOverwriteMode, "STATIC", CheckOverwriteMode},
    {kAutoMerge, "false", CheckBoolean},
    {kUserMetadata, "", CheckNothing},
    {kTxnAppId, "", CheckNothing},
    {kTxnVersion, "", CheckInteger},
    {kTxnAutoReset, "false", CheckBoolean},
    {kRetentionCheck, "true", CheckBoolean},
    {kOptimizeFileSize, "", CheckByteSize},
    {"spark.sql.shuffle.partitions", "200", CheckNothing},
    {"spark.sql.ansi.enabled", "true"},
    {"spark.sql.caseSensitive", "false"},
    {"spark.sql.storeAssignmentPolicy", "ANSI"},
    {"spark.sql.timestampType", "TIMESTAMP_LTZ"},
    {"spark.sql.mapKeyDedupPolicy", "EXCEPTION"},
    {"spark.sql.legacy.timeParserPolicy", "CORRECTED"},
    {"spark.sql.crossJoin.enabled", "true"},
    {"spark.sql.files.ignoreCorruptFiles", "false"},
    {"spark.sql.files.ignoreMissingFiles", "false"},
    {"spark.sql.parquet.mergeSchema", "false"},
    {"spark.sql.parquet.datetimeRebaseModeInRead", "CORRECTED"},
    {"spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED"},
    {"spark.sql.parquet.int96RebaseModeInRead", "CORRECTED"},
    {"spark.sql.parquet.int96RebaseModeInWrite", "CORRECTED"},
    {"spark.sql.sources.default", "delta"},
    {"spark.databricks.delta.minReaderVersion", "1"},
    {"spark.databricks.delta.minWriterVersion", "2"},
    {"spark.databricks.delta.identityColumn.enabled", "true"},
});

// The settings of Spark SQL and Delta that cannot change a result.
constexpr auto kTuningPrefixes = std::to_array<std::string_view>({
    "spark.sql.adaptive.",
    "spark.sql.autoBroadcastJoinThreshold",
    "spark.sql.broadcastTimeout",
    "spark.sql.catalog.spark_catalog",
    "spark.sql.catalogImplementation",
    "spark.sql.cbo.",
    "spark.sql.codegen.",
    "spark.sql.constraintPropagation.",
    "spark.sql.debug.",
    "spark.sql.execution.",
    "spark.sql.extensions",
    "spark.sql.files.max",
    "spark.sql.files.min",
    "spark.sql.files.openCostInBytes",
    "spark.sql.hive.convertMetastore",
    "spark.sql.inMemoryColumnarStorage.",
    "spark.sql.join.",
    "spark.sql.optimizer.",
    "spark.sql.parquet.enableVectorizedReader",
    "spark.sql.parquet.filterPushdown",
    "spark.sql.parquet.outputTimestampType",
    "spark.sql.repl.",
    "spark.sql.shuffle",
    "spark.sql.sources.parallelPartitionDiscovery.",
    "spark.sql.statistics.",
    "spark.sql.streaming.checkpointLocation",
    "spark.sql.streaming.forceDeleteTempCheckpointLocation",
    "spark.sql.streaming.schemaInference",
    "spark.sql.streaming.stateStore.",
    "spark.sql.ui.",
    "spark.sql.warehouse.dir",
    "spark.databricks.delta.autoCompact.",
    "spark.databricks.delta.formatCheck.",
    "spark.databricks.delta.merge.",
    "spark.databricks.delta.optimize",
    "spark.databricks.delta.snapshotPartitions",
    "spark.databricks.delta.stats.skipping",
    "spark.databricks.delta.vacuum.logging.",
    "spark.databricks.delta.vacuum.parallelDelete.",
    kDefaultPropertyPrefix,
});

const KnownSetting* FindKnown(std::string_view key) {
  const auto* found = std::ranges::find(kKnownSettings, key, &KnownSetting::key);
  return found != kKnownSettings.end() ? found : nullptr;
}

bool MayChangeResults(std::string_view key) {
  const auto is_prefix = [&](std::string_view prefix) { return key.starts_with(prefix); };
  return (is_prefix("spark.sql.") || is_prefix("spark.databricks.delta.")) &&
         std::ranges::none_of(kTuningPrefixes, is_prefix);
}

// The machine's zone, which is also where Spark starts.
std::string SystemTimeZone() {
  std::error_code unreadable;
  const char* variable = std::getenv("TZ");
  std::string zone = variable != nullptr
                         ? std::string(variable)
                         : std::filesystem::read_symlink("/etc/localtime", unreadable).string();
  constexpr std::string_view kFolder = "zoneinfo/";
  if (const size_t at = zone.find(kFolder); at != std::string::npos) {
    zone.erase(0, at + kFolder.size());
  }
  if (zone.starts_with(':')) zone.erase(0, 1);
  return zone != "Etc/UTC" && engine::FindTimeZone(zone) ? zone : "UTC";
}

}  // namespace

void Settings::Set(const std::string& key, const std::string& value) {
  const KnownSetting* known = FindKnown(key);
  if (known == nullptr && MayChangeResults(key)) {
    Fail("UNSUPPORTED_FEATURE.SETTING", "bayou lacks the setting {}, which could change results.",
         key);
  }
  if (known != nullptr && known->check != nullptr) {
    known->check(key, value);
  } else if (known != nullptr && !SameName(value, known->default_value)) {
    Fail("UNSUPPORTED_FEATURE.SETTING", "bayou runs only with {} = {}.", key, known->default_value);
  }
  chosen_[key] = value;
}

void Settings::Reset(std::string_view key) { chosen_.erase(std::string(key)); }

std::optional<std::string> Settings::Find(std::string_view key) const {
  if (const auto found = chosen_.find(key); found != chosen_.end()) return found->second;
  if (key == kTimeZone) return SystemTimeZone();
  const KnownSetting* known = FindKnown(key);
  if (known == nullptr || known->default_value.empty()) return std::nullopt;
  return std::string(known->default_value);
}

bool Settings::IsTrue(std::string_view key) const { return SameName(Find(key).value(), "true"); }

bool ParseBoolean(std::string_view name, std::string_view text) {
  if (!SameName(text, "true") && !SameName(text, "false")) FailValue(name, text, "true or false");
  return SameName(text, "true");
}

int64_t ParseWholeNumber(std::string_view name, std::string_view text) {
  const std::optional<int64_t> number = ParseInteger(text);
  if (!number) FailValue(name, text, "a whole number");
  return *number;
}

int64_t ParseByteSize(std::string_view name, std::string_view text) {
  double size = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), size);
  std::string unit = ToLower({end, text.end()});
  std::erase(unit, ' ');
  if (unit.ends_with('b')) unit.pop_back();
  if (unit.size() == 2 && unit.ends_with('i')) unit.pop_back();

  constexpr auto kUnits = std::to_array<std::string_view>({"", "k", "m", "g", "t"});
  const auto* found = std::ranges::find(kUnits, unit);
  size *= static_cast<double>(int64_t{1} << (10 * (found - kUnits.begin())));
  if (failure != std::errc() || found == kUnits.end() || !(size >= 1 && size < 1e18)) {
    FailValue(name, text, "a size such as 512MB or 4GB");
  }
  return static_cast<int64_t>(size);
}

std::vector<std::string> ParsePaths(std::string_view text) {
  std::vector<std::string> paths;
  while (!text.empty()) {
    const std::string_view item = text.substr(0, text.find(','));
    text.remove_prefix(std::min(item.size() + 1, text.size()));
    if (!TrimBlanks(item).empty()) paths.push_back(AbsolutePath(TrimBlanks(item)));
  }
  return paths;
}

}  // namespace bayou::commands
