#include "delta/value_text.h"

#include "base/calendar.h"
#include "base/datetime_text.h"
#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"
#include "base/text_cursor.h"

namespace bayou::delta {
namespace {

// "Z", "+02", "-0830" or "-07:52:58".
std::optional<int64_t> ParseOffset(std::string_view text) {
  if (text == "Z" || text == "UTC") return 0;
  if (!text.starts_with('+') && !text.starts_with('-')) return std::nullopt;

  TextCursor cursor(text);
  const bool negative = cursor.TakeSign();
  int64_t seconds = 0;
  for (int unit = 3600; unit > 0 && !cursor.AtEnd(); unit /= 60) {
    const std::optional<int64_t> count = cursor.TakeNumber(2, 2);
    if (!count) return std::nullopt;
    seconds += *count * unit;
    cursor.Take(':');
  }
  if (!cursor.AtEnd() || seconds > 18 * 3600) return std::nullopt;
  return (negative ? -seconds : seconds) * kMicrosPerSecond;
}

std::optional<Value> ParseIntegral(std::string_view text, int bits) {
  const std::optional<int64_t> number = ParseInteger(text);
  if (!number || (*number >> (bits - 1) != 0 && *number >> (bits - 1) != -1)) return std::nullopt;
  return *number;
}

std::optional<Value> ParseBoolean(std::string_view text) {
  if (SameName(text, "true")) return int64_t{1};
  if (SameName(text, "false")) return int64_t{0};
  return std::nullopt;
}

}  // namespace

std::optional<ParsedTime> ParseTime(std::string_view text) {
  const std::optional<TimestampText> timestamp = ParseTimestamp(text);
  const std::optional<int64_t> local = timestamp ? timestamp->Local() : std::nullopt;
  if (!local) return std::nullopt;
  if (timestamp->zone_id.empty()) return ParsedTime{.local = *local};

  const std::optional<int64_t> offset = ParseOffset(timestamp->zone_id);
  if (!offset) return std::nullopt;
  return ParsedTime{.local = *local, .offset = offset};
}

std::optional<Value> ParseValue(std::string_view text, const DataType& type, const TimeZone& zone) {
  switch (type.id()) {
    case TypeId::kString:
    case TypeId::kBinary:
      return std::string(text);
    case TypeId::kBoolean:
      return ParseBoolean(text);
    case TypeId::kByte:
      return ParseIntegral(text, 8);
    case TypeId::kShort:
      return ParseIntegral(text, 16);
    case TypeId::kInteger:
      return ParseIntegral(text, 32);
    case TypeId::kLong:
      return ParseInteger(text);
    case TypeId::kFloat:
      if (const std::optional<float> number = ParseFloat(text)) return double{*number};
      return std::nullopt;
    case TypeId::kDouble:
      return ParseDouble(text);
    case TypeId::kDecimal:
      if (const std::optional<BigDecimal> number = BigDecimal::Parse(text)) {
        return number->ToUnscaled(type.precision(), type.scale());
      }
      return std::nullopt;
    case TypeId::kDate:
      return ParseDate(text);
    case TypeId::kTimestamp:
    case TypeId::kTimestampNtz:
      if (const std::optional<ParsedTime> time = ParseTime(text)) {
        if (type.id() == TypeId::kTimestampNtz) return time->local;
        return time->offset ? time->local - *time->offset : zone.ToInstant(time->local);
      }
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

std::string SpellIsoTime(int64_t micros, int fraction_digits) {
  const int64_t fraction = FloorModulo(micros, kMicrosPerSecond);
  std::string text = SpellTimestamp(micros);
  text.erase(text.size() - SpellFraction(fraction).size());
  text[text.find(' ')] = 'T';
  return text + Format(".{:06}", fraction).substr(0, 1 + fraction_digits);
}

std::string SpellValue(const Value& value, const DataType& type) {
  switch (type.id()) {
    case TypeId::kString:
    case TypeId::kBinary:
      return std::get<std::string>(value);
    case TypeId::kBoolean:
      return std::get<int64_t>(value) != 0 ? "true" : "false";
    case TypeId::kFloat:
      return SpellFloat(static_cast<float>(std::get<double>(value)));
    case TypeId::kDouble:
      return SpellDouble(std::get<double>(value));
    case TypeId::kDecimal:
      return SpellDecimal(std::get<Int128>(value), type.scale());
    case TypeId::kDate:
      return SpellDate(std::get<int64_t>(value));
    case TypeId::kTimestamp:
      return SpellIsoTime(std::get<int64_t>(value), 6) + "Z";
    case TypeId::kTimestampNtz:
      return SpellTimestamp(std::get<int64_t>(value));
    default:
      return std::to_string(std::get<int64_t>(value));
  }
}

}  // namespace bayou::delta
