#include "delta/statistics_reader.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include <simdjson.h>

#include "base/buffer.h"
#include "base/calendar.h"
#include "base/number_text.h"
#include "delta/type_widening.h"
#include "delta/value_text.h"

namespace bayou::delta {
namespace {

namespace ondemand = simdjson::ondemand;

enum Statistic : uint8_t { kMin, kMax, kNullCount };

struct WatchedColumn {
  DataType type;
  bool was_float = false;
  // Strings without their quotes, and other values as they stand.
  std::array<std::optional<std::string_view>, 3> texts;
};

// The watched paths, as a tree.
struct Node {
  std::string name;
  std::vector<Node> children;
  std::optional<size_t> column;
};

// Some writers pass decimals through a double, which keeps 15 digits.
std::optional<Value> DecimalBound(std::string_view text, int scale, Statistic bound) {
  const std::optional<BigDecimal> number = BigDecimal::Parse(text);
  if (!number) return std::nullopt;
  const std::optional<Int128> unscaled =
      number->Round(scale, bound == kMin ? Rounding::kFloor : Rounding::kCeiling)
          .ToUnscaled(DataType::kMaxPrecision, scale);
  if (!unscaled) return std::nullopt;
  const Int128 slack = (*unscaled < 0 ? -*unscaled : *unscaled) / PowerOfTen(14);
  return bound == kMin ? *unscaled - slack : *unscaled + slack;
}

// Many writers leave NaN, the greatest value, out of the bounds, so only a minimum can be trusted.
// The shortest text of a float stands for another double than the float itself does.
std::optional<Value> FloatingMinimum(std::string_view text, const WatchedColumn& column) {
  std::optional<Value> value = ParseValue(text, column.type, TimeZone());
  if (!value || std::isnan(std::get<double>(*value))) return std::nullopt;
  if (!column.was_float) return value;
  return std::min<double>(std::get<double>(*value), *ParseFloat(text));
}

// The log cuts times to milliseconds, and Spark has cut the seconds off historical offsets.
std::optional<Value> TimestampBound(std::string_view text, TypeId id, Statistic bound) {
  constexpr int64_t kLastOffsetWithSeconds = 3 * 365 * kMicrosPerDay;
  const std::optional<ParsedTime> time = ParseTime(text);
  if (!time) return std::nullopt;

  const int64_t offset = id == TypeId::kTimestamp ? time->offset.value_or(0) : 0;
  int64_t slack = 0;
  if (id == TypeId::kTimestamp && !time->offset) slack = kMicrosPerDay;
  if (offset != 0 && time->local < kLastOffsetWithSeconds) slack = 60 * kMicrosPerSecond;
  return time->local - offset + (bound == kMin ? -slack : slack + 999);
}

std::optional<Value> BoundOf(const WatchedColumn& column, Statistic bound) {
  if (!column.texts[bound]) return std::nullopt;
  const std::string_view text = *column.texts[bound];
  switch (column.type.id()) {
    case TypeId::kString:
      // A maximum may have been cut to a prefix. No UTF-8 holds this byte.
      return bound == kMin ? std::string(text) : std::string(text) + '\xFF';
    case TypeId::kBinary:
      return std::nullopt;
    case TypeId::kDecimal:
      return DecimalBound(text, column.type.scale(), bound);
    case TypeId::kFloat:
    case TypeId::kDouble:
      return bound == kMin ? FloatingMinimum(text, column) : std::nullopt;
    case TypeId::kTimestamp:
    case TypeId::kTimestampNtz:
      return TimestampBound(text, column.type.id(), bound);
    default:
      return ParseValue(text, column.type, TimeZone());
  }
}

}  // namespace

class StatisticsReader::State {
 public:
  void Read(std::string_view stats) {
    Forget();
    if (stats.empty()) return;
    text_.Clear();
    text_.Append(AsBytes(stats));
    try {
      ReadDocument();
    } catch (const simdjson::simdjson_error&) {
      Forget();
    }
  }

  Node root;
  std::vector<WatchedColumn> columns;
  std::optional<int64_t> row_count;

 private:
  void Forget() {
    row_count.reset();
    for (WatchedColumn& column : columns) {
      column.texts = {};
    }
  }

  void ReadDocument() {
    ondemand::document document =
        parser_.iterate(text_.data(), text_.size(), text_.size() + Buffer::kPadding);
    for (ondemand::field member : document.get_object()) {
      const ondemand::raw_json_string key = member.key();
      if (key == "numRecords") {
        row_count = ParseInteger(member.value().raw_json_token());
      } else if (key == "minValues") {
        ReadValue(member.value(), root, kMin);
      } else if (key == "maxValues") {
        ReadValue(member.value(), root, kMax);
      } else if (key == "nullCount") {
        ReadValue(member.value(), root, kNullCount);
      }
    }
  }

  void ReadValue(ondemand::value value, const Node& node, Statistic statistic) {
    const ondemand::json_type type = value.type();
    if (type == ondemand::json_type::object) {
      return ReadMembers(value.get_object(), node, statistic);
    }
    if (!node.column) return;

    WatchedColumn& column = columns[*node.column];
    const bool needs_string = column.type.id() == TypeId::kString && statistic != kNullCount;
    if (type == ondemand::json_type::string) {
      column.texts[statistic] = value.get_string().value();
    } else if (!needs_string) {
      column.texts[statistic] = TrimBlanks(value.raw_json_token());
    }
  }

  void ReadMembers(ondemand::object object, const Node& node, Statistic statistic) {
    size_t missing = node.children.size();
    if (missing == 0) return;
    for (ondemand::field member : object) {
      std::string_view key = member.escaped_key();
      if (key.find('\\') != std::string_view::npos) key = member.unescaped_key().value();
      const auto child = std::ranges::find(node.children, key, &Node::name);
      if (child == node.children.end()) continue;
      ReadValue(member.value(), *child, statistic);
      if (--missing == 0) return;
    }
  }

  ondemand::parser parser_;
  Buffer text_;
};

StatisticsReader::StatisticsReader() : state_(std::make_unique<State>()) {}
StatisticsReader::~StatisticsReader() = default;

size_t StatisticsReader::Watch(const ColumnPath& path, const Field& field) {
  Node* node = &state_->root;
  for (const std::string& name : path) {
    const auto child = std::ranges::find(node->children, name, &Node::name);
    node = child != node->children.end() ? &*child : &node->children.emplace_back(Node{name});
  }
  if (!node->column) {
    const auto is_from_float = [](const TypeChange& change) {
      return change.from.id() == TypeId::kFloat;
    };
    node->column = state_->columns.size();
    state_->columns.push_back(
        {.type = field.type,
         .was_float = std::ranges::any_of(TypeChangesOf(field), is_from_float)});
  }
  return *node->column;
}

void StatisticsReader::Read(std::string_view stats) { state_->Read(stats); }

std::optional<int64_t> StatisticsReader::row_count() const { return state_->row_count; }

ColumnRange StatisticsReader::RangeOf(size_t column) const {
  const WatchedColumn& watched = state_->columns[column];
  // Under a deletion vector, only a count of none or of all still holds.
  const std::optional<int64_t> null_count = ParseInteger(watched.texts[kNullCount].value_or(""));
  return {.may_be_null = null_count != 0,
          .may_have_value = !null_count || null_count != state_->row_count,
          .min = BoundOf(watched, kMin),
          .max = BoundOf(watched, kMax)};
}

}  // namespace bayou::delta
