#include "delta/partition_values.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/unicode.h"
#include "delta/value_text.h"

namespace bayou::delta {
namespace {

std::string Escape(std::string_view text) {
  constexpr std::string_view kSpecial = "\"#%'*/:=?\\\x7F{[]^";
  std::string escaped;
  for (const char c : text) {
    if (static_cast<uint8_t>(c) < 0x20 || kSpecial.find(c) != std::string_view::npos) {
      escaped += Format("%{:02X}", int{c});
    } else {
      escaped += c;
    }
  }
  return escaped;
}

}  // namespace

std::optional<Value> FindPartitionValue(const TextMap& values, const Field& column,
                                        const TimeZone& zone) {
  auto entry = std::ranges::find(values, column.name, &TextMap::value_type::first);
  if (entry == values.end()) {
    entry = std::ranges::find_if(
        values, [&](const auto& other) { return SameName(other.first, column.name); });
  }
  if (entry == values.end() || !entry->second || entry->second->empty()) return Value();
  if (column.type.id() == TypeId::kVoid) return Value();

  std::optional<Value> value = ParseValue(*entry->second, column.type, zone);
  if (!value && *entry->second == kNullPartition) return Value();
  return value;
}

std::optional<std::string> SpellPartitionValue(const Value& value, const Field& column) {
  if (IsNull(value)) return std::nullopt;
  std::string text = SpellValue(value, column.type);
  if (text.empty()) return std::nullopt;
  if (!IsValidUtf8(text)) {
    Fail("DELTA_INVALID_PARTITION_VALUE",
         "A value of the partition column {} is not UTF-8, so the log cannot hold it.",
         SpellName(column.name));
  }
  return text;
}

std::string SpellPartitionFolder(const Value& value, const Field& column) {
  // The folder shows a timestamp's wall clock in UTC.
  const bool is_timestamp = column.type.id() == TypeId::kTimestamp;
  const std::optional<std::string> text = SpellPartitionValue(
      value, is_timestamp ? Field{.name = column.name, .type = TypeId::kTimestampNtz} : column);
  return Escape(column.name) + "=" + (text ? Escape(*text) : std::string(kNullPartition));
}

}  // namespace bayou::delta
