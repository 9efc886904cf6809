#include "delta/properties.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/calendar.h"
#include "base/error.h"
#include "base/json_writer.h"
#include "base/number_text.h"
#include "base/text.h"
#include "delta/value_text.h"

namespace bayou::delta {
namespace {

enum class Kind {
  kBoolean,
  kInteger,  // Of at least `least`.
  kDuration,
  kColumns,
  kChoice,  // One of the words in `choices`.
  kText,
  kRefused,  // It turns on something that we do not write, unless it is false or empty.
};

struct KnownProperty {
  std::string_view key;
  Kind kind;
  int64_t least = 0;
  std::string_view choices;
};

constexpr KnownProperty kKnownProperties[] = {
    {property::kAppendOnly, Kind::kBoolean},
    {property::kChangeDataFeed, Kind::kBoolean},
    {property::kCheckpointInterval, Kind::kInteger, 1},
    {property::kCheckpointPolicy, Kind::kChoice, 0, "classic v2"},
    {property::kColumnMappingMode, Kind::kChoice, 0, "none name id"},
    {property::kDeletionVectors, Kind::kBoolean},
    {property::kExpiredLogCleanup, Kind::kBoolean},
    {property::kFileRetention, Kind::kDuration},
    {property::kInCommitTimestamps, Kind::kBoolean},
    {property::kIndexedColumnCount, Kind::kInteger, -1},
    {property::kIndexedColumns, Kind::kColumns},
    {property::kLogRetention, Kind::kDuration},
    {property::kMaterializePartitions, Kind::kBoolean},
    {property::kMaxColumnId, Kind::kInteger},
    {property::kMinReaderVersion, Kind::kChoice, 0, "1 2 3"},
    {property::kMinWriterVersion, Kind::kChoice, 0, "1 2 3 4 5 6 7"},
    {property::kProtectedBefore, Kind::kInteger},
    {property::kRandomPrefixes, Kind::kBoolean},
    {property::kRowIdColumn, Kind::kText},
    {property::kRowTracking, Kind::kBoolean},
    {property::kRowTrackingSuspended, Kind::kBoolean},
    {property::kRowVersionColumn, Kind::kText},
    {property::kStatsAsJson, Kind::kBoolean},
    {property::kStatsAsStruct, Kind::kBoolean},
    {property::kStringPrefixLength, Kind::kInteger},
    {property::kTimestampsSinceTime, Kind::kInteger},
    {property::kTimestampsSinceVersion, Kind::kInteger},
    {property::kTransactionRetention, Kind::kDuration},
    {property::kTypeWidening, Kind::kBoolean},
    {property::kVariantShredding, Kind::kBoolean},
    {"delta.autoOptimize", Kind::kBoolean},
    {"delta.autoOptimize.autoCompact", Kind::kChoice, 0, "true false auto legacy"},
    {"delta.autoOptimize.optimizeWrite", Kind::kBoolean},
    {"delta.checkpointRetentionDuration", Kind::kDuration},
    {"delta.compatibility.symlinkFormatManifest.enabled", Kind::kRefused},
    {"delta.coordinatedCommits.commitCoordinator-preview", Kind::kRefused},
    {"delta.dropFeatureTruncateHistory.retentionDuration", Kind::kDuration},
    {"delta.enableFullRetentionRollback", Kind::kBoolean},
    {"delta.enableIcebergCompatV1", Kind::kRefused},
    {"delta.enableIcebergCompatV2", Kind::kRefused},
    {"delta.enableIcebergCompatV3", Kind::kRefused},
    {"delta.isolationLevel", Kind::kChoice, 0, "Serializable WriteSerializable"},
    {"delta.parquet.compression.codec", Kind::kChoice, 0,
     "none uncompressed snappy gzip lz4 lz4_raw zstd"},
    {"delta.parquet.format.version", Kind::kText},
    {"delta.randomPrefixLength", Kind::kInteger, 1},
    {"delta.sampleRetentionDuration", Kind::kDuration},
    {"delta.targetFileSize", Kind::kText},
    {"delta.tuneFileSizesForRewrites", Kind::kBoolean},
    {"delta.universalFormat.enabledFormats", Kind::kRefused},
    {"delta.writePartitionColumnsToParquet", Kind::kBoolean},
};

[[noreturn]] void FailValue(std::string_view key, std::string_view value, std::string_view wanted) {
  Fail("DELTA_INVALID_TABLE_PROPERTY", "The table property {} is {}, but must be {}.", key,
       QuoteJson(value), wanted);
}

std::vector<std::string_view> SplitWords(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = TrimBlanks(text); !text.empty();
       text = TrimBlanks(text.substr(words.back().size()))) {
    words.push_back(text.substr(0, text.find(' ')));
  }
  return words;
}

std::optional<int64_t> MicrosPerUnit(std::string_view unit) {
  constexpr std::pair<std::string_view, int64_t> kUnits[] = {
      {"microsecond", 1},
      {"millisecond", 1000},
      {"second", 1'000'000},
      {"minute", 60'000'000},
      {"hour", 3'600'000'000},
      {"day", kMillisPerDay * 1000},
      {"week", kMillisPerDay * 7000},
  };
  if (unit.ends_with('s')) unit.remove_suffix(1);
  for (const auto& [name, micros] : kUnits) {
    if (name == unit) return micros;
  }
  return std::nullopt;
}

std::optional<int64_t> ParseDuration(std::string_view text) {
  const std::string lower = ToLower(text);
  std::vector<std::string_view> words = SplitWords(lower);
  if (!words.empty() && words[0] == "interval") words.erase(words.begin());
  if (words.empty() || words.size() % 2 != 0) return std::nullopt;

  Int128 micros = 0;
  for (size_t i = 0; i < words.size(); i += 2) {
    const std::optional<int64_t> count = ParseInteger(words[i]);
    const std::optional<int64_t> unit = MicrosPerUnit(words[i + 1]);
    if (!count || *count < 0 || !unit) return std::nullopt;
    micros = std::min<Int128>(micros + Int128{*count} * *unit, INT64_MAX);
  }
  return static_cast<int64_t>(micros / 1000);
}

// Takes one name, in backticks or not, from the start of `text`.
std::optional<std::string> TakeName(std::string_view& text) {
  text = TrimBlanks(text);
  if (!text.starts_with('`')) {
    const std::string_view name = text.substr(0, text.find_first_of(".,"));
    text.remove_prefix(name.size());
    return name.empty() ? std::nullopt : std::optional(std::string(TrimBlanks(name)));
  }

  std::string name;
  while (true) {
    const size_t close = text.find('`', 1);
    if (close == std::string_view::npos) return std::nullopt;
    name += text.substr(1, close - 1);
    text.remove_prefix(close + 1);
    if (!text.starts_with('`')) break;
    name += '`';
  }
  text = TrimBlanks(text);
  return name;
}

std::optional<std::vector<ColumnPath>> ParseColumns(std::string_view text) {
  std::vector<ColumnPath> columns;
  if (TrimBlanks(text).empty()) return columns;
  for (char separator = ',';; text.remove_prefix(1)) {
    std::optional<std::string> name = TakeName(text);
    if (!name || (separator != ',' && separator != '.')) return std::nullopt;
    if (separator == ',') columns.emplace_back();
    columns.back().push_back(*std::move(name));
    if (text.empty()) return columns;
    separator = text[0];
  }
}

template <typename Parser>
auto ParsedProperty(const Properties& properties, std::string_view key, Parser parse,
                    std::string_view wanted) -> decltype(parse(key)) {
  const std::optional<std::string_view> text = TextProperty(properties, key);
  if (!text) return std::nullopt;
  auto parsed = parse(*text);
  if (!parsed) FailValue(key, *text, wanted);
  return parsed;
}

const KnownProperty* FindKnown(std::string_view key) {
  const auto* known = std::ranges::find_if(
      kKnownProperties, [&](const KnownProperty& entry) { return SameName(entry.key, key); });
  return known == std::end(kKnownProperties) ? nullptr : known;
}

void CheckValue(const KnownProperty& known, const Properties& properties) {
  const std::string_view value = *TextProperty(properties, known.key);
  const auto is_value = [&](std::string_view word) { return SameName(word, value); };
  switch (known.kind) {
    case Kind::kBoolean:
      BooleanProperty(properties, known.key);
      break;
    case Kind::kInteger:
      if (*IntegerProperty(properties, known.key) >= known.least) break;
      FailValue(known.key, value, Format("at least {}", known.least));
    case Kind::kDuration:
      DurationProperty(properties, known.key);
      break;
    case Kind::kColumns:
      ColumnsProperty(properties, known.key);
      break;
    case Kind::kChoice:
      if (std::ranges::any_of(SplitWords(known.choices), is_value)) break;
      FailValue(known.key, value, Format("one of: {}", known.choices));
    case Kind::kText:
      break;
    case Kind::kRefused:
      if (value.empty() || is_value("false")) break;
      Fail("DELTA_UNSUPPORTED_FEATURES_IN_CONFIG", "bayou cannot write tables with {}.", known.key);
  }
}

}  // namespace

std::optional<std::string_view> TextProperty(const Properties& properties, std::string_view key) {
  const auto entry = properties.find(std::string(key));
  if (entry == properties.end()) return std::nullopt;
  return entry->second;
}

std::optional<bool> BooleanProperty(const Properties& properties, std::string_view key) {
  const auto parse = [](std::string_view text) -> std::optional<bool> {
    const std::optional<Value> value = ParseValue(text, TypeId::kBoolean, TimeZone());
    return value ? std::optional(std::get<int64_t>(*value) != 0) : std::nullopt;
  };
  return ParsedProperty(properties, key, parse, "true or false");
}

std::optional<int64_t> IntegerProperty(const Properties& properties, std::string_view key) {
  return ParsedProperty(properties, key, ParseInteger, "an integer");
}

std::optional<int64_t> DurationProperty(const Properties& properties, std::string_view key) {
  return ParsedProperty(properties, key, ParseDuration,
                        "a duration in weeks or shorter units, such as 'interval 7 days'");
}

std::optional<std::vector<ColumnPath>> ColumnsProperty(const Properties& properties,
                                                       std::string_view key) {
  return ParsedProperty(properties, key, ParseColumns, "column names separated by commas");
}

bool IsEnabled(const Properties& properties, std::string_view key) {
  return BooleanProperty(properties, key).value_or(false);
}

int64_t FileRetentionMillis(const Properties& properties) {
  return DurationProperty(properties, property::kFileRetention).value_or(7 * kMillisPerDay);
}

std::string CanonicalPropertyKey(std::string_view key) {
  if (const KnownProperty* known = FindKnown(key)) return std::string(known->key);
  std::string lower = ToLower(key);
  return lower.starts_with(property::kFeaturePrefix) ? lower : std::string(key);
}

Properties CheckProperties(const Properties& wanted, const Properties& current) {
  Properties checked;
  for (const auto& [key, value] : wanted) {
    if (TextProperty(current, key) == value) {
      checked.emplace(key, value);
      continue;
    }

    const std::string canonical = CanonicalPropertyKey(key);
    checked[canonical] = value;
    if (const KnownProperty* known = FindKnown(key)) {
      CheckValue(*known, checked);
    } else if (ToLower(key).starts_with("delta.") &&
               !canonical.starts_with(property::kFeaturePrefix) &&
               !canonical.starts_with(property::kConstraintPrefix)) {
      Fail("DELTA_UNKNOWN_CONFIGURATION",
           "{} is not a Delta table property. Your own properties cannot start with 'delta.'.",
           key);
    }
  }
  return checked;
}

}  // namespace bayou::delta
