#include "delta/statistics_writer.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <vector>

#include "base/calendar.h"
#include "base/json_writer.h"
#include "base/unicode.h"
#include "delta/json.h"
#include "delta/properties.h"
#include "delta/schema_walk.h"
#include "delta/value_text.h"

namespace bayou::delta {
namespace {

constexpr int64_t kDefaultPrefixLength = 32;
constexpr std::string_view kLastCodePoint = "\xF4\x8F\xBF\xBF";

enum class Bound { kMin, kMax };

// As in Spark, a cut maximum ends in a character above the one that came next.
std::optional<std::string> CutString(std::string_view text, Bound bound, int64_t length) {
  std::string cut(text.substr(0, SkipCharacters(text, std::max<int64_t>(length, 0))));
  if (bound == Bound::kMax && cut.size() < text.size()) {
    const std::string_view rest = text.substr(cut.size());
    if (rest >= kLastCodePoint) return std::nullopt;
    cut += rest < "\x7F" ? "\x7F" : kLastCodePoint;
  }
  return IsValidUtf8(cut) ? std::optional(cut) : std::nullopt;
}

// Readers do not agree on how to spell other years.
bool HasFourDigitYear(int64_t days) {
  const int32_t year = ToCivilDate(days).year;
  return year >= 1 && year <= 9999;
}

std::optional<std::string> BoundToJson(const Value& value, const DataType& type, Bound bound,
                                       int64_t prefix_length) {
  if (IsNull(value)) return std::nullopt;
  if (type.is_floating() && !std::isfinite(std::get<double>(value))) return std::nullopt;
  if (type.is_numeric()) return SpellValue(value, type);

  std::optional<std::string> text;
  if (type.id() == TypeId::kString) {
    text = CutString(std::get<std::string>(value), bound, prefix_length);
  } else if (type.id() == TypeId::kDate) {
    if (HasFourDigitYear(std::get<int64_t>(value))) text = SpellValue(value, type);
  } else if (type.id() == TypeId::kTimestamp || type.id() == TypeId::kTimestampNtz) {
    const int64_t micros = std::get<int64_t>(value);
    if (HasFourDigitYear(FloorDivide(micros, kMicrosPerDay))) {
      text = SpellIsoTime(micros, 3) + (type.id() == TypeId::kTimestamp ? "Z" : "");
    }
  }
  return text ? std::optional(QuoteJson(*text)) : std::nullopt;
}

// Builds nested objects from values that arrive in the order of the schema.
class NestedObject {
 public:
  NestedObject() { writer_.BeginObject(); }

  void Add(const ColumnPath& path, const std::optional<std::string>& json) {
    if (!json) return;
    const auto shared = std::mismatch(open_.begin(), open_.end(), path.begin(), path.end() - 1);
    CloseTo(shared.first - open_.begin());
    while (open_.size() + 1 < path.size()) {
      open_.push_back(path[open_.size()]);
      writer_.Key(open_.back()).BeginObject();
    }
    writer_.Key(path.back()).Raw(*json);
  }

  std::string Finish() {
    CloseTo(0);
    return writer_.EndObject().Finish();
  }

 private:
  void CloseTo(size_t depth) {
    for (; open_.size() > depth; open_.pop_back()) {
      writer_.EndObject();
    }
  }

  JsonWriter writer_;
  ColumnPath open_;
};

}  // namespace

std::string SpellStatistics(const Definition& table, const FileStatistics& statistics) {
  const int64_t prefix_length =
      IntegerProperty(table.metadata().configuration, property::kStringPrefixLength)
          .value_or(kDefaultPrefixLength);
  std::map<ColumnPath, const ColumnStatistics*> columns;
  for (const ColumnStatistics& column : statistics.columns) {
    columns.emplace(column.path, &column);
  }

  NestedObject minimums;
  NestedObject maximums;
  NestedObject null_counts;
  const Schema& schema = table.physical_schema();
  for (const ColumnPath& path : table.indexed_columns()) {
    const auto entry = columns.find(path);
    if (entry == columns.end()) continue;
    const ColumnStatistics& column = *entry->second;
    const DataType& type = FieldAt(schema, FindPath(schema, path).value()).type;
    minimums.Add(path, BoundToJson(column.min, type, Bound::kMin, prefix_length));
    maximums.Add(path, BoundToJson(column.max, type, Bound::kMax, prefix_length));
    if (column.null_count) null_counts.Add(path, std::to_string(*column.null_count));
  }

  JsonWriter writer;
  writer.BeginObject().Key("numRecords").Integer(statistics.row_count);
  writer.Key("minValues").Raw(minimums.Finish());
  writer.Key("maxValues").Raw(maximums.Finish());
  writer.Key("nullCount").Raw(null_counts.Finish());
  if (table.writes_deletion_vectors()) writer.Key("tightBounds").Boolean(true);
  return writer.EndObject().Finish();
}

std::string WidenStatistics(std::string_view stats, int64_t row_count) {
  JsonWriter writer;
  writer.BeginObject().Key("numRecords").Integer(row_count);
  JsonParser parser;
  if (const Json* old = parser.TryParse(stats)) {
    for (const std::string_view key : {"minValues", "maxValues", "nullCount"}) {
      if (!(*old)[key].is_null()) (*old)[key].WriteTo(writer.Key(key));
    }
  }
  return writer.Key("tightBounds").Boolean(false).EndObject().Finish();
}

}  // namespace bayou::delta
