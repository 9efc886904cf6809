#include "engine/kernels/cast.h"

#include <cmath>

#include "base/calendar.h"
#include "base/datetime_text.h"
#include "base/interval_text.h"
#include "base/number_format.h"
#include "base/text.h"
#include "base/unicode.h"
#include "engine/kernels/decimal.h"
#include "engine/kernels/row.h"
#include "engine/kernels/variant.h"

namespace bayou::engine {
namespace {

using enum TypeId;

enum class Outcome { kDone, kMalformed, kOverflow, kTooManyDigits };

std::string SpellIn(const TimeZone& zone, Cell value);

std::string SpellNested(const TimeZone& zone, Cell value) {
  const DataType& type = value.type();
  const size_t count = type.id() == kStruct ? type.fields().size() : value.size();
  std::string text = type.id() == kArray ? "[" : "{";
  for (size_t i = 0; i < count; ++i) {
    if (i > 0) text += ", ";
    text += SpellIn(zone, type.id() == kStruct ? value.field(i) : value[i]);
    if (type.id() == kMap) text += " -> " + SpellIn(zone, value.value(i));
  }
  return text + (type.id() == kArray ? "]" : "}");
}

std::string SpellIn(const TimeZone& zone, Cell value) {
  if (value.is_null()) return "null";
  switch (value.type().id()) {
    case kBoolean:
      return value.truth() ? "true" : "false";
    case kFloat:
      return SpellFloat(static_cast<float>(value.real()));
    case kDouble:
      return SpellDouble(value.real());
    case kDecimal:
      return SpellDecimal(value.decimal(), value.type().scale());
    case kString:
      return std::string(value.text());
    case kBinary:
      return RepairUtf8(value.text());
    case kDate:
      return SpellDate(value.integer());
    case kTimestamp:
      return SpellTimestamp(zone.ToLocal(value.integer()));
    case kTimestampNtz:
      return SpellTimestamp(value.integer());
    case kYearMonthInterval:
    case kDayTimeInterval:
      return SpellInterval(value.integer(), value.type());
    case kStruct:
    case kArray:
    case kMap:
      return SpellNested(zone, value);
    case kVariant:
      return Variant(value).ToJson(zone);
    default:
      return std::to_string(value.integer());
  }
}

Outcome PutInteger(Int128 number, Target to) {
  if (!HoldsInteger(to.type(), number)) return Outcome::kOverflow;
  to.SetInteger(static_cast<int64_t>(number));
  return Outcome::kDone;
}

Outcome PutDecimal(std::optional<Int128> unscaled, Target to) {
  if (!unscaled) return Outcome::kOverflow;
  to.SetDecimal(*unscaled);
  return Outcome::kDone;
}

Outcome PutParsed(std::optional<int64_t> number, Target to) {
  return number && PutInteger(*number, to) == Outcome::kDone ? Outcome::kDone : Outcome::kMalformed;
}

std::optional<int64_t> ParseBoolean(std::string_view text) {
  const std::string word = ToLower(TrimBlanks(text));
  if (word == "t" || word == "true" || word == "y" || word == "yes" || word == "1") return 1;
  if (word == "f" || word == "false" || word == "n" || word == "no" || word == "0") return 0;
  return std::nullopt;
}

std::optional<int64_t> ParseMoment(std::string_view text, const DataType& type, Row& row) {
  const std::optional<TimestampText> parts = ParseTimestamp(text);
  if (!parts) return std::nullopt;
  const TimeZone* zone = parts->zone_id.empty() ? &row.zone() : row.FindZone(parts->zone_id);
  if (!zone) return std::nullopt;
  if (type.id() == kTimestampNtz) return parts->Local();
  return parts->InstantIn(*zone, parts->days ? 0 : NowMillis() * 1000);
}

Outcome FromText(std::string_view text, Target to, Row& row) {
  const DataType& type = to.type();
  if (type.is_floating()) {
    std::optional<double> number = ParseDouble(text);
    if (type.id() == kFloat) number = ParseFloat(text);
    if (number) to.SetReal(*number);
    return number ? Outcome::kDone : Outcome::kMalformed;
  }
  if (type.id() == kDecimal) {
    const std::optional<BigDecimal> number = BigDecimal::Parse(TrimBlanks(text));
    if (!number) return Outcome::kMalformed;
    if (std::ssize(number->digits) - number->scale > DataType::kMaxPrecision)
      return Outcome::kTooManyDigits;
    return PutDecimal(number->ToUnscaled(type.precision(), type.scale()), to);
  }
  if (type.is_integral()) return PutParsed(ParseInteger(text), to);
  if (type.id() == kBoolean) return PutParsed(ParseBoolean(text), to);
  if (type.id() == kDate) return PutParsed(ParseDate(text), to);
  if (IsInterval(type)) return PutParsed(ParseInterval(text, type), to);
  return PutParsed(ParseMoment(text, type, row), to);
}

Outcome FromReal(double number, Target to) {
  const DataType& type = to.type();
  if (type.is_floating()) {
    to.SetReal(number);
    return Outcome::kDone;
  }
  if (type.id() == kBoolean) return PutInteger(number != 0, to);
  if (type.id() == kDecimal) {
    if (!std::isfinite(number)) return Outcome::kDone;
    return PutDecimal(BigDecimal::FromDouble(number).ToUnscaled(type.precision(), type.scale()),
                      to);
  }
  if (type.id() == kTimestamp) {
    if (!std::isfinite(number)) return Outcome::kMalformed;
    number *= kMicrosPerSecond;
  }
  // Spark compares in doubles, where the largest BIGINT equals 2^63.
  constexpr double kLimit = 0x1p63;
  if (!(std::abs(number) <= kLimit)) return Outcome::kOverflow;
  return PutInteger(number == kLimit ? INT64_MAX : static_cast<int64_t>(number), to);
}

// `number` times `factor`, as an integer.
Outcome PutScaled(Decimal number, int64_t factor, Target to) {
  const std::optional<Int128> scaled = Multiply(number, {factor, 0}, DataType::Decimal(38, 0));
  return scaled ? PutInteger(*scaled, to) : Outcome::kOverflow;
}

Outcome FromExact(Decimal number, Target to) {
  const DataType& type = to.type();
  switch (type.id()) {
    case kBoolean:
      return PutInteger(number.unscaled != 0, to);
    case kFloat:
      to.SetReal(*ParseFloat(SpellDecimal(number.unscaled, number.scale)));
      return Outcome::kDone;
    case kDouble:
      to.SetReal(ToDouble(number));
      return Outcome::kDone;
    case kDecimal:
      return PutDecimal(Rescale(number, type), to);
    case kTimestamp:
      if (number.scale > 6) number = {number.unscaled / TenTo(number.scale - 6), 6};
      return PutScaled(number, kMicrosPerSecond, to);
    case kYearMonthInterval:
    case kDayTimeInterval:
      return PutScaled(number, IntervalUnitSize(type.id(), type.last_unit()), to);
    default:
      return PutInteger(number.scale == 0 ? number.unscaled : number.unscaled / TenTo(number.scale),
                        to);
  }
}

Outcome FromInterval(Cell from, Target to) {
  const TypeId family = from.type().id();
  if (to.type().id() == family) {
    const int64_t unit = IntervalUnitSize(family, to.type().last_unit());
    return PutInteger(from.integer() - (unit == kMicrosPerSecond ? 0 : from.integer() % unit), to);
  }
  const int64_t unit = IntervalUnitSize(family, from.type().last_unit());
  return FromExact(
      unit == kMicrosPerSecond ? Decimal{from.integer(), 6} : Decimal{from.integer() / unit}, to);
}

Outcome FromMoment(Cell from, Target to, Row& row) {
  const int64_t value = from.integer();
  if (to.type().is_integral()) return PutInteger(FloorDivide(value, kMicrosPerSecond), to);
  if (to.type().is_numeric()) return FromReal(static_cast<double>(value) / kMicrosPerSecond, to);

  const Int128 local = from.type().id() == kDate ? Int128{value} * kMicrosPerDay
                                                 : row.ZoneOf(from.type()).ToLocal(value);
  if (!HoldsInteger(kLong, local)) return Outcome::kOverflow;
  if (to.type().id() == kDate)
    return PutInteger(FloorDivide(static_cast<int64_t>(local), kMicrosPerDay), to);
  return PutInteger(row.ZoneOf(to.type()).ToInstant(static_cast<int64_t>(local)), to);
}

Outcome ConvertPrimitive(Cell from, Target to, Row& row) {
  switch (from.type().id()) {
    case kString:
      return FromText(from.text(), to, row);
    case kFloat:
    case kDouble:
      return FromReal(from.real(), to);
    case kDate:
    case kTimestamp:
    case kTimestampNtz:
      return FromMoment(from, to, row);
    case kYearMonthInterval:
    case kDayTimeInterval:
      return FromInterval(from, to);
    default:
      return FromExact(Decimal::Of(from), to);
  }
}

void ConvertNested(Cell from, Target to, Row& row) {
  if (to.type().id() == kStruct) {
    for (size_t i = 0; i < to.type().fields().size(); ++i) {
      Convert(from.field(i), to.Field(i), row);
    }
    return;
  }
  to.StartList();
  for (size_t i = 0; i < from.size(); ++i) {
    if (to.type().id() == kArray) {
      Convert(from[i], to.Append(), row);
    } else {
      const auto [key, value] = to.AppendEntry();
      Convert(from[i], key, row);
      Convert(from.value(i), value, row);
    }
  }
  if (to.type().id() == kMap && from.type().key() != to.type().key()) to.CheckKeys();
}

std::string_view ErrorClassOf(Outcome outcome, const DataType& type) {
  if (outcome == Outcome::kTooManyDigits) return "NUMERIC_OUT_OF_SUPPORTED_RANGE";
  if (outcome == Outcome::kMalformed)
    return IsInterval(type) ? "INVALID_INTERVAL_FORMAT" : "CAST_INVALID_INPUT";
  return type.id() == kDecimal ? "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION" : "CAST_OVERFLOW";
}

[[noreturn]] void FailCast(Outcome outcome, Cell from, const DataType& type) {
  const bool malformed = outcome == Outcome::kMalformed;
  Fail(ErrorClassOf(outcome, type), "The value {} of type {} {} {}. try_cast gives NULL instead.",
       Show(from), ToUpper(from.type().ToString()), malformed ? "is not a valid" : "does not fit",
       ToUpper(type.ToString()));
}

void Cast(Row& row) { Convert(row[0], row.result(), row); }

// The arguments are the value, its column's name, and the class of an overflow.
void Store(Row& row) {
  try {
    Cast(row);
  } catch (const Error& error) {
    const bool overflow = error.error_class() == "CAST_OVERFLOW" ||
                          error.error_class().starts_with("NUMERIC_VALUE_OUT_OF_RANGE");
    Fail(overflow && row[0].type().id() != kString ? row[2].text() : error.error_class(),
         "Cannot store a value in the column {}. {}", SpellName(row[1].text()), error.message());
  }
}

// The arguments are the text, the limit, whether to pad, and the column's name.
void FitLength(Row& row) {
  const std::string_view text = row[0].text();
  const size_t limit = row[1].integer();
  const size_t end = SkipCharacters(text, limit);
  if (text.find_first_not_of(' ', end) != std::string_view::npos) {
    Fail("DELTA_EXCEED_CHAR_VARCHAR_LIMIT",
         "The value {} has more than the {} characters that the column {} allows.", Show(row[0]),
         limit, SpellName(row[3].text()));
  }
  if (!row[2].truth() || end < text.size()) return row.result().BorrowText(text.substr(0, end));
  row.result().SetText(std::string(text).append(limit - CountCharacters(text), ' '));
}

void Raise(Row& row) { Fail(row[0].text(), "{}", row[1].is_null() ? "null" : row[1].text()); }

void ToNumber(Row& row) {
  const std::optional<Int128> number =
      row.Prepared<NumberFormat>(row[1].text()).Parse(row[0].text());
  if (number) return row.result().SetDecimal(*number);
  if (row.lenient()) return;
  Fail("INVALID_FORMAT.MISMATCH_INPUT", "{} does not match the number format {}.", Show(row[0]),
       Show(row[1]));
}

void ToChar(Row& row) {
  row.result().SetText(row.Prepared<NumberFormat>(row[1].text()).Spell(ToBigDecimal(row[0])));
}

constexpr Kernel kKernels[] = {
    {"cast", Cast},
    {"store", Store},
    {"fit_length", FitLength},
    {"raise", Raise, Kernel::kSeesNulls},
    {"to_number", ToNumber},
    {"to_char", ToChar},
};

}  // namespace

void Convert(Cell from, Target to, Row& row) {
  if (from.is_null()) return;
  const TypeId source = from.type().id();
  const TypeId target = to.type().id();
  if (source == target && from.type() == to.type()) return to.Copy(from);
  if (source == kVariant) return ConvertVariant(Variant(from), to, row);
  if (target == kVariant) return SetVariant(from, to);
  if (target == kString) return to.SetText(Spell(from, row));
  if (target == kBinary) return to.BorrowText(from.text());
  if (to.type().is_nested()) return ConvertNested(from, to, row);

  const Outcome outcome = ConvertPrimitive(from, to, row);
  if (outcome != Outcome::kDone && !row.lenient()) FailCast(outcome, from, to.type());
}

bool ConvertText(std::string_view text, Target to, Row& row) {
  return FromText(text, to, row) == Outcome::kDone;
}

std::string Spell(Cell value, Row& row) { return SpellIn(row.zone(), value); }

std::string Show(Cell value) {
  constexpr size_t kLongest = 100;
  std::string text = SpellIn(TimeZone(), value);
  if (const size_t end = SkipCharacters(text, kLongest); end < text.size()) {
    text = text.substr(0, end) + "...";
  }
  return value.type().id() == kString ? "'" + text + "'" : text;
}

Kernels CastKernels() { return kKernels; }

}  // namespace bayou::engine
