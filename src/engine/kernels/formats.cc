// Values to and from text by a pattern: Java's Formatter, DecimalFormat and datetime patterns.

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/calendar.h"
#include "base/datetime_text.h"
#include "base/text.h"
#include "base/text_cursor.h"
#include "base/unicode.h"
#include "engine/kernels/cast.h"
#include "engine/kernels/datetime_pattern.h"
#include "engine/kernels/decimal.h"
#include "engine/kernels/letter_case.h"
#include "engine/kernels/row.h"

namespace bayou::engine {
namespace {

void DateFormat(Row& row) {
  std::string text;
  row.Prepared<DatetimePattern>(row[1].text()).Append(row[0].integer(), row[0].type(), row, text);
  row.result().SetText(text);
}

void ParseByPattern(Row& row) {
  const auto& pattern = row.Prepared<DatetimePattern>(row[1].text(), [&] {
    DatetimePattern compiled(row[1].text());
    compiled.CheckParsable();
    return compiled;
  });
  const std::optional<int64_t> moment = pattern.Parse(row[0].text(), row.result().type(), row);
  if (moment) return row.result().SetInteger(*moment);
  if (row.lenient()) return;
  Fail("CANNOT_PARSE_TIMESTAMP",
       "{} does not match the pattern {}. try_to_timestamp and try_to_date give NULL instead.",
       Show(row[0]), Show(row[1]));
}

// "1 years 2 months 3 days 4.5 seconds", from months, days and microseconds.
void SpellCalendarInterval(Row& row) {
  const int64_t months = row[0].field(0).integer();
  const int64_t minutes = row[0].field(2).integer() / (60 * kMicrosPerSecond);
  const int64_t micros = row[0].field(2).integer() % (60 * kMicrosPerSecond);
  const std::pair<int64_t, std::string_view> counts[] = {{months / 12, "years"},
                                                         {months % 12, "months"},
                                                         {row[0].field(1).integer(), "days"},
                                                         {minutes / 60, "hours"},
                                                         {minutes % 60, "minutes"}};
  std::vector<std::string> parts;
  for (const auto& [count, unit] : counts) {
    if (count != 0) parts.push_back(Format("{} {}", count, unit));
  }
  if (micros != 0 || parts.empty()) {
    parts.push_back(Format("{}{}{} seconds", micros < 0 ? "-" : "",
                           std::abs(micros) / kMicrosPerSecond,
                           SpellFraction(std::abs(micros) % kMicrosPerSecond)));
  }
  row.result().SetText(Join(parts, " "));
}

std::string Grouped(std::string digits, size_t group) {
  for (size_t end = digits.size(); group > 0 && end > group;) {
    end -= group;
    digits.insert(end, ",");
  }
  return digits;
}

// %[index$][flags][width][.precision]conversion
struct Specifier {
  std::string_view flags;
  size_t width = 0;
  std::optional<int64_t> precision;
  char conversion = 's';

  bool Has(char flag) const { return flags.find(flag) != std::string_view::npos; }

  std::string Pad(std::string text) const {
    const size_t padding = width - std::min(width, CountCharacters(text));
    return text.insert(Has('-') ? text.size() : 0, padding, ' ');
  }
};

std::string WithSign(const Specifier& specifier, bool negative, const std::string& magnitude) {
  const bool brackets = negative && specifier.Has('(');
  std::string text = brackets             ? "("
                     : negative           ? "-"
                     : specifier.Has('+') ? "+"
                     : specifier.Has(' ') ? " "
                                          : "";
  const size_t size = text.size() + magnitude.size() + brackets;
  if (specifier.Has('0') && size < specifier.width) text.append(specifier.width - size, '0');
  return text + magnitude + (brackets ? ")" : "");
}

std::string Fixed(const BigDecimal& number, int64_t places, size_t group) {
  const std::string whole = Grouped(number.WholeDigits(), group);
  return (whole.empty() ? "0" : whole) + (places > 0 ? "." : "") + number.FractionDigits(places);
}

std::string Scientific(BigDecimal number, int64_t places) {
  const auto exponent_of = [](const BigDecimal& value) {
    return value.digits.empty() ? 0 : std::ssize(value.digits) - value.scale - 1;
  };
  number = number.Round(places - exponent_of(number), Rounding::kHalfUp);
  const int64_t exponent = exponent_of(number);
  number.scale += exponent;
  return Format("{}e{:+03}", Fixed(number, places, 0), exponent);
}

std::string FormatFractional(const Specifier& specifier, Cell value, bool scientific) {
  if (value.type().is_floating() && std::isnan(value.real())) return "NaN";
  if (value.type().is_floating() && std::isinf(value.real())) {
    return WithSign({.flags = specifier.flags}, value.real() < 0, "Infinity");
  }
  const BigDecimal number = ToBigDecimal(value);
  const int64_t places = specifier.precision.value_or(6);
  return WithSign(specifier, number.negative,
                  scientific ? Scientific(number, places)
                             : Fixed(number.Round(places, Rounding::kHalfUp), places,
                                     specifier.Has(',') ? 3 : 0));
}

std::string FormatIntegral(const Specifier& specifier, Cell value, char conversion) {
  if (conversion == 'd') {
    return WithSign(specifier, value.integer() < 0,
                    Fixed(ToBigDecimal(value), 0, specifier.Has(',') ? 3 : 0));
  }
  if (conversion == 'c') {
    std::string text;
    AppendCharacter(static_cast<char32_t>(value.integer()), text);
    return RepairUtf8(text);
  }
  const uint64_t number = value.integer() & (UINT64_MAX >> (64 - BitWidth(value.type())));
  const std::string prefix = !specifier.Has('#') ? "" : conversion == 'x' ? "0x" : "0";
  const size_t width =
      specifier.Has('0') ? specifier.width - std::min(specifier.width, prefix.size()) : 0;
  return prefix +
         (conversion == 'x' ? Format("{:0{}x}", number, width) : Format("{:0{}o}", number, width));
}

std::string FormatValue(const Specifier& specifier, Cell value, Row& row) {
  const auto conversion = static_cast<char>(std::tolower(specifier.conversion));
  const DataType& type = value.type();
  if (conversion == 'b')
    return !value.is_null() && (type != TypeId::kBoolean || value.truth()) ? "true" : "false";
  if (conversion == 's' || value.is_null()) {
    // Java sees a date or a timestamp as the number that holds it.
    const bool is_count = type.id() >= TypeId::kDate && !type.is_nested() && !value.is_null();
    const std::string text = is_count ? std::to_string(value.integer()) : Spell(value, row);
    return text.substr(0, SkipCharacters(text, specifier.precision.value_or(INT64_MAX)));
  }
  const bool wants_integer = std::string_view("dxoc").find(conversion) != std::string_view::npos;
  if (!wants_integer && conversion != 'f' && conversion != 'e') {
    Fail("UNSUPPORTED_FORMAT_CONVERSION", "format_string has no conversion %{}.",
         specifier.conversion);
  }
  if (!type.is_numeric() || wants_integer != type.is_integral()) {
    Fail("INVALID_PARAMETER_VALUE.FORMAT", "%{} cannot format a value of type {}.", conversion,
         type.ToString());
  }
  return wants_integer ? FormatIntegral(specifier, value, conversion)
                       : FormatFractional(specifier, value, conversion == 'e');
}

// After the '%'. `next` is the argument that a specifier without an index takes.
std::string FormatSpecifier(TextCursor& cursor, size_t& next, Row& row) {
  TextCursor ahead = cursor;
  const std::optional<int64_t> index = ahead.TakeNumber(1, 6);
  const bool has_index = index && ahead.Take('$');
  if (has_index) cursor = ahead;
  Specifier specifier{.flags = cursor.TakeWhile("-#+ 0,(")};
  specifier.width = cursor.TakeNumber(1, 6).value_or(0);
  if (cursor.Take('.')) specifier.precision = cursor.TakeNumber(1, 6);
  if (cursor.Take('%')) return specifier.Pad("%");
  if (cursor.Take('n')) return "\n";

  const size_t argument = has_index ? *index : next++;
  if (cursor.AtEnd() || argument == 0 || argument >= row.size()) {
    Fail("INVALID_PARAMETER_VALUE.FORMAT", "The format {} does not fit its arguments.",
         Show(row[0]));
  }
  specifier.conversion = cursor.TakeBytes(1)[0];
  const std::string text = FormatValue(specifier, row[argument], row);
  return specifier.Pad(std::isupper(specifier.conversion) ? UpperCase(text) : text);
}

void FormatString(Row& row) {
  if (row[0].is_null()) return;
  std::string text;
  size_t next = 1;
  for (TextCursor cursor(row[0].text()); !cursor.AtEnd();) {
    text += cursor.Take('%') ? FormatSpecifier(cursor, next, row) : cursor.TakeUntil("%");
  }
  row.result().SetText(text);
}

// A pattern of Java's DecimalFormat, without exponents or a part for negative numbers.
class DecimalPattern {
 public:
  explicit DecimalPattern(std::string_view pattern) {
    TextCursor cursor(pattern.empty() ? "#,##0" : pattern);
    prefix_ = cursor.TakeUntil("#0,.");
    const std::string_view whole = cursor.TakeWhile("#0,");
    const std::string_view fraction = cursor.Take('.') ? cursor.TakeWhile("#0") : "";
    suffix_ = cursor.rest();
    if (pattern.find_first_of("E;'") != std::string_view::npos ||
        suffix_.find_first_of("#0,.") != std::string::npos) {
      Fail("UNSUPPORTED_NUMBER_PATTERN", "format_number does not support the pattern '{}'.",
           pattern);
    }
    if (const size_t comma = whole.rfind(','); comma != std::string_view::npos)
      group_ = whole.size() - comma - 1;
    least_whole_ = std::ranges::count(whole, '0');
    if (!whole.empty() && pattern.find('0') == std::string_view::npos) least_whole_ = 1;
    least_places_ = std::ranges::count(fraction, '0');
    most_places_ = std::ssize(fraction);
  }

  std::string Spell(Cell value) const {
    const bool is_real = value.type().is_floating();
    if (is_real && std::isnan(value.real())) return "NaN";
    const bool negative = is_real ? std::signbit(value.real()) : value.exact() < 0;
    return (negative ? "-" : "") + prefix_ +
           (is_real && std::isinf(value.real()) ? "∞" : Digits(value)) + suffix_;
  }

 private:
  std::string Digits(Cell value) const {
    const int shift = (prefix_ + suffix_).find('%') == std::string::npos ? 0 : 2;
    BigDecimal number = ToBigDecimal(value);
    number.scale -= shift;
    if (value.type().is_floating()) {
      // A tie in the shortest digits is decided by the exact binary value.
      const double real = value.real() * (shift == 0 ? 1 : 100);
      number = BigDecimal::FromDouble(real);
      if (number.scale > most_places_)
        number = *BigDecimal::Parse(Format("{:.{}f}", real, most_places_));
    }
    number = number.Round(most_places_, Rounding::kHalfEven);

    std::string fraction = number.FractionDigits(most_places_);
    fraction.resize(std::max(fraction.find_last_not_of('0') + 1, least_places_));
    std::string whole = number.WholeDigits();
    whole.insert(0, least_whole_ - std::min(least_whole_, whole.size()), '0');
    if (whole.empty() && fraction.empty()) whole = "0";
    return Grouped(whole, group_) + (fraction.empty() ? "" : ".") + fraction;
  }

  std::string prefix_;
  std::string suffix_;
  size_t group_ = 0;
  size_t least_whole_ = 0;
  size_t least_places_ = 0;
  int64_t most_places_ = 0;
};

void FormatNumber(Row& row) {
  constexpr int64_t kMostPlaces = 340;
  const bool has_pattern = row[1].type() == TypeId::kString;
  if (!has_pattern && row[1].integer() < 0) return;
  const std::string pattern =
      has_pattern ? std::string(row[1].text())
                  : "#,##0." + std::string(std::min(row[1].integer(), kMostPlaces), '0');
  row.result().SetText(row.Prepared<DecimalPattern>(pattern).Spell(row[0]));
}

constexpr Kernel kKernels[] = {
    {"date_format", DateFormat},
    {"parse_timestamp", ParseByPattern},
    {"spell_calendar_interval", SpellCalendarInterval},
    {"format_string", FormatString, Kernel::kSeesNulls},
    {"format_number", FormatNumber},
};

}  // namespace

Kernels FormatKernels() { return kKernels; }

}  // namespace bayou::engine
