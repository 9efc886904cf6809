#include "engine/text/value_reader.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "base/datetime_text.h"
#include "base/number_text.h"
#include "base/text.h"
#include "engine/kernels/cast.h"
#include "engine/kernels/csv.h"
#include "engine/text/blocks.h"

namespace bayou::engine {
namespace {

bool IsMoment(const DataType& type) {
  return type.id() >= TypeId::kDate && type.id() <= TypeId::kTimestampNtz;
}

bool HasTwoReadings(std::string_view text) {
  const std::optional<std::string> one = StandardMoment(text, DayOrder::kDayFirst);
  const std::optional<std::string> other = StandardMoment(text, DayOrder::kMonthFirst);
  // Nobody writes the month first with points.
  const bool has_points = text.substr(0, 3).find('.') != std::string_view::npos;
  return one && other && one != other && !has_points;
}

// Without being told, we take a point for the decimal mark. "1,234" may be a fraction, though not
// in a column of integers, and there "1.000" may be a thousand.
bool IsDoubtful(std::string_view text, const DataType& type) {
  const std::optional<std::string> other = StandardNumber(text, ',');
  const char doubtful_mark = type.is_integral() ? '.' : ',';
  return other && text.find(doubtful_mark) != std::string_view::npos;
}

std::string_view PatternOptionFor(const DataType& type) {
  if (type == TypeId::kDate) return "dateFormat";
  return type == TypeId::kTimestamp ? "timestampFormat" : "timestampNTZFormat";
}

}  // namespace

ValueReader::ValueReader(const TextFormat& format)
    : format_(format), row_({.name = "from_csv", .zone_id = format.zone_id}, nullptr) {
  for (const auto& [name, pattern] : format.patterns) {
    options_.Set(name, pattern);
  }
}

bool ValueReader::AgreesWithPlain(const DataType& type, const Spelling& spelling) const {
  if (IsMoment(type)) return options_.PatternFor(type) == nullptr;
  return type.is_integral() ||
         format_.decimal_mark.value_or(spelling.decimal_mark.value_or('.')) == '.';
}

bool ValueReader::Read(std::string_view text, Target target, const Spelling& spelling) {
  const DataType& type = target.type();
  const CsvOptions& csv = format_.csv;
  if (type.is_floating()) {
    using Limits = std::numeric_limits<double>;
    for (const auto& [word, number] :
         {std::pair(&csv.nan_text, Limits::quiet_NaN()),
          std::pair(&csv.infinity_text, Limits::infinity()),
          std::pair(&csv.negative_infinity_text, -Limits::infinity())}) {
      if (text != *word) continue;
      target.SetReal(number);
      return true;
    }
  }
  if (!format_.is_careful()) return ReadCsvField(text, target, options_, row_);

  text = TrimBlanks(text);
  if (text.empty()) return true;
  if (type.is_numeric()) return ReadNumber(text, target, spelling);
  if (IsMoment(type) && !options_.PatternFor(type)) return ReadMoment(text, target, spelling);
  return options_.Read(text, target, row_);
}

bool ValueReader::ReadNumber(std::string_view text, Target target, const Spelling& spelling) {
  const DataType& type = target.type();
  if (type.is_floating() && std::ranges::none_of(text, IsDigit)) {
    return ConvertText(text, target, row_);
  }
  const std::optional<char> mark =
      format_.decimal_mark ? format_.decimal_mark : spelling.decimal_mark;
  if (!mark && IsDoubtful(text, type)) return false;
  std::optional<std::string> number = StandardNumber(text, mark.value_or('.'));
  if (!number) return false;

  // pandas writes 1.0 for 1 once a column has a missing value.
  const size_t point = number->find('.');
  if (type.is_integral() && point != std::string::npos &&
      number->find_first_not_of('0', point + 1) == std::string::npos) {
    number->resize(point);
  }
  return ConvertText(*number, target, row_);
}

bool ValueReader::ReadMoment(std::string_view text, Target target, const Spelling& spelling) {
  std::optional<DayOrder> order = spelling.day_order;
  if (!order && HasTwoReadings(text)) return false;
  if (!order) order = SpellingOfMoment(text).day_order;
  const std::optional<std::string> moment =
      StandardMoment(text, order.value_or(DayOrder::kDayFirst));
  if (!moment) return false;

  // A cast would drop what the type has no room for.
  const std::optional<TimestampText> parts = ParseTimestamp(*moment);
  if (!parts || (target.type() == TypeId::kDate && parts->time_of_day != 0)) return false;
  if (target.type() == TypeId::kTimestampNtz && !parts->zone_id.empty()) return false;
  return ConvertText(*moment, target, row_);
}

std::string ValueReader::Explain(std::string_view text, const DataType& type) const {
  const std::string shown = ShowText(text);
  std::string misfit = Format("{} is not of the type {}.", shown, ToUpper(type.ToString()));
  text = TrimBlanks(text);
  if (IsMoment(type)) {
    const std::string_view option = PatternOptionFor(type);
    if (options_.PatternFor(type)) return Format("{} does not match the option {}.", shown, option);
    if (HasTwoReadings(text)) {
      return Format(
          "{} is ambiguous: the day or the month may come first. Set the option {} to a pattern "
          "with d/M/yyyy or M/d/yyyy.",
          shown, option);
    }
    return Format("{} If it is written in another form, set the option {}.", misfit, option);
  }
  const bool has_mark = text.find_first_of(type.is_integral() ? "." : ".,") != text.npos;
  if (format_.is_careful() && type.is_numeric() && !format_.decimal_mark && has_mark &&
      (StandardNumber(text, ',') || SpellingOfNumber(text).decimal_mark)) {
    return Format("{} If its decimal mark is in doubt, set the option decimalSeparator.", misfit);
  }
  if (format_.kind == TextFormat::Kind::kCsv && std::ranges::none_of(text, IsDigit)) {
    return Format("{} If it stands for NULL, set the option nullValue.", misfit);
  }
  return misfit;
}

void AppendCell(Cell value, Column& column) {
  if (value.is_null()) return column.AppendNulls(1);
  const TypeId id = column.type.id();
  if (id == TypeId::kString || id == TypeId::kBinary) {
    column.values.Append(AsBytes(value.text()));
    column.offsets.AppendValue(CheckedOffset(column.values.size()));
  } else if (id == TypeId::kArray || id == TypeId::kMap) {
    for (size_t i = 0; i < value.size(); ++i) {
      AppendCell(value[i], column.children[0]);
      if (id == TypeId::kMap) AppendCell(value.value(i), column.children[1]);
    }
    column.offsets.AppendValue(CheckedOffset(column.children[0].size));
  } else if (column.type.is_nested()) {
    for (size_t i = 0; i < column.children.size(); ++i) {
      AppendCell(value.field(i), column.children[i]);
    }
  } else if (id == TypeId::kFloat) {
    column.values.AppendValue(static_cast<float>(value.real()));
  } else if (id == TypeId::kDouble) {
    column.values.AppendValue(value.real());
  } else {
    // Little-endian: an integer's first bytes are its narrower forms. The rest lands in padding.
    const Int128 number = value.exact();
    std::memcpy(column.values.Extend(ValueWidth(column.type)), &number, sizeof(number));
  }
  column.AppendNullFlags(nullptr, 1);
}

}  // namespace bayou::engine
