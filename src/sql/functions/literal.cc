#include "sql/functions/literal.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/calendar.h"
#include "base/datetime_text.h"
#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "sql/functions/coercion.h"

namespace bayou::sql {
namespace {

std::string SpellValue(const Value& value, const DataType& type) {
  if (IsNull(value)) return "NULL::" + SpellType(type);
  switch (type.id()) {
    case TypeId::kBoolean:
      return std::get<int64_t>(value) != 0 ? "TRUE" : "FALSE";
    case TypeId::kFloat:
      return Format("'{}'::FLOAT", SpellFloat(static_cast<float>(std::get<double>(value))));
    case TypeId::kDouble:
      return Format("'{}'::DOUBLE", SpellDouble(std::get<double>(value)));
    case TypeId::kDecimal:
      return Format("'{}'::{}", SpellDecimal(std::get<Int128>(value), type.scale()),
                    SpellType(type));
    case TypeId::kString:
      return QuoteString(std::get<std::string>(value));
    case TypeId::kBinary:
      return Format("unhex('{}')", ToHex(std::get<std::string>(value)));
    case TypeId::kDate:
      return Format("make_date('{}'::INTEGER)", std::get<int64_t>(value));
    case TypeId::kTimestamp:
    case TypeId::kTimestampNtz:
      return Format("make_timestamp('{}'::BIGINT)", std::get<int64_t>(value));
    default:
      return Format("'{}'::{}", std::get<int64_t>(value), SpellType(type));
  }
}

[[noreturn]] void FailRange(std::string_view text, const DataType& type) {
  Fail("INVALID_NUMERIC_LITERAL_RANGE", "The literal {} is outside the range of {}.", text,
       Describe(type));
}

Term DecimalLiteral(std::string_view text) {
  const std::optional<BigDecimal> number = BigDecimal::Parse(text);
  if (!number) Fail("PARSE_SYNTAX_ERROR", "{} is not a number.", text);
  const int64_t scale = std::max<int64_t>(number->scale, 0);
  const int64_t digits = std::ssize(number->digits) + scale - number->scale;
  const auto precision =
      static_cast<int>(std::clamp<int64_t>(std::max(digits, scale), 1, INT32_MAX));
  const DataType type = DataType::Decimal(precision, static_cast<int>(scale));
  return Literal(*number->ToUnscaled(type.precision(), type.scale()), type);
}

Term IntegralLiteral(std::string_view text, const DataType& type) {
  const std::optional<int64_t> number = ParseInteger(text);
  if (!number || !Holds(type, *number)) FailRange(text, type);
  return Literal(*number, type);
}

Term RealLiteral(std::string_view text, const DataType& type) {
  std::optional<double> number = ParseDouble(text);
  if (type == TypeId::kFloat) number = ParseFloat(text);
  if (!number || std::isinf(*number)) FailRange(text, type);
  return Literal(*number, type);
}

// The day that "today" and its like stand for in a typed literal.
std::optional<int64_t> NamedDay(std::string_view word, const Context& context) {
  if (word == "epoch") return 0;
  if (word != "now" && word != "today" && word != "tomorrow" && word != "yesterday") {
    return std::nullopt;
  }
  const int64_t local = context.find_zone(context.zone_id)->ToLocal(context.start_time);
  return FloorDivide(local, kMicrosPerDay) + (word == "tomorrow") - (word == "yesterday");
}

std::optional<int64_t> ReadTimestamp(std::string_view text, bool has_zone, const Context& context) {
  const std::string word = ToLower(TrimBlanks(text));
  if (word == "epoch") return 0;
  if (word == "now") {
    return has_zone ? context.start_time
                    : context.find_zone(context.zone_id)->ToLocal(context.start_time);
  }
  std::optional<TimestampText> timestamp = ParseTimestamp(text);
  if (const auto day = NamedDay(word, context)) timestamp = TimestampText{.days = day};
  if (!timestamp) return std::nullopt;

  const auto zone =
      context.find_zone(timestamp->zone_id.empty() ? context.zone_id : timestamp->zone_id);
  if (!zone) return std::nullopt;
  return has_zone ? timestamp->InstantIn(*zone, context.start_time) : timestamp->Local();
}

}  // namespace

Term Literal(Value value, const DataType& type) {
  Term term{
      .sql = SpellValue(value, type), .type = type, .nullable = IsNull(value), .foldable = true};
  term.literal = std::move(value);
  return term;
}

Term NullLiteral(const DataType& type) { return Literal({}, type); }
Term BooleanLiteral(bool truth) { return Literal(int64_t{truth}, TypeId::kBoolean); }
Term IntegerLiteral(int32_t number) { return Literal(int64_t{number}, TypeId::kInteger); }
Term LongLiteral(int64_t number) { return Literal(number, TypeId::kLong); }

Term StringLiteral(std::string_view text) {
  return Literal(IsValidUtf8(text) ? std::string(text) : RepairUtf8(text), TypeId::kString);
}

Term NumberLiteral(std::string_view text) {
  const size_t end = text.find_last_of("0123456789.") + 1;
  const std::string suffix = ToUpper(text.substr(end));
  const std::string_view number = text.substr(0, end);
  if (suffix == "Y") return IntegralLiteral(number, TypeId::kByte);
  if (suffix == "S") return IntegralLiteral(number, TypeId::kShort);
  if (suffix == "L") return IntegralLiteral(number, TypeId::kLong);
  if (suffix == "F") return RealLiteral(number, TypeId::kFloat);
  if (suffix == "BD") return DecimalLiteral(number);
  if (suffix == "D" || number.find_first_of("eE") != std::string_view::npos) {
    return RealLiteral(number, TypeId::kDouble);
  }
  const std::optional<int64_t> whole = ParseInteger(number);
  if (!whole) return DecimalLiteral(number);
  return Literal(*whole, Holds(TypeId::kInteger, *whole) ? TypeId::kInteger : TypeId::kLong);
}

Term TypedLiteral(std::string_view keyword, std::string_view text, Context& context) {
  const std::string kind = ToUpper(keyword);
  if (kind == "INTERVAL") return IntervalLiteral(SplitIntervalText(text));
  if (kind == "X") {
    if (auto bytes = FromHex(text)) return Literal(std::move(*bytes), TypeId::kBinary);
  } else if (kind == "DATE") {
    if (const auto days = ParseDate(text)) return Literal(*days, TypeId::kDate);
    const auto named = NamedDay(ToLower(TrimBlanks(text)), context);
    if (named) return Literal(*named, TypeId::kDate);
  } else if (kind == "TIMESTAMP" || kind == "TIMESTAMP_LTZ" || kind == "TIMESTAMP_NTZ") {
    const bool has_zone = kind != "TIMESTAMP_NTZ";
    const auto micros = ReadTimestamp(text, has_zone, context);
    if (micros) return Literal(*micros, has_zone ? TypeId::kTimestamp : TypeId::kTimestampNtz);
  } else {
    Fail("UNSUPPORTED_TYPED_LITERAL", "There are no literals of the type {}.", kind);
  }
  Fail("INVALID_TYPED_LITERAL", "'{}' is not a valid {} literal.", text, kind);
}

}  // namespace bayou::sql
