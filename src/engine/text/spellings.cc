#include "engine/text/spellings.h"

#include <array>

#include "base/calendar.h"
#include "base/error.h"
#include "base/text.h"
#include "base/text_cursor.h"
#include "engine/kernels/datetime_pattern.h"

namespace bayou::engine {
namespace {

constexpr std::string_view kMinusSign = "\u2212";
constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

bool TakeGroupMark(TextCursor& cursor, char decimal_mark) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  constexpr std::string_view kNarrowSpace = "\u202f";
  return cursor.Take(decimal_mark == '.' ? ',' : '.') || cursor.Take(' ') || cursor.Take('\'') ||
         cursor.Take(kNoBreakSpace) || cursor.Take(kNarrowSpace);
}

std::optional<int> MonthNamed(std::string_view name) {
  for (int month = 1; month <= 12; ++month) {
    if (SameName(name, MonthName(month, true)) || SameName(name, MonthName(month, false))) {
      return month;
    }
  }
  return SameName(name, "Sept") ? std::optional(9) : std::nullopt;
}

std::optional<int> NumberIn(std::string_view part, size_t fewest, size_t most) {
  if (part.size() < fewest || part.size() > most || !IsDigit(part[0])) return std::nullopt;
  return static_cast<int>(*ParseInteger(part));
}

// The year, the month and the day, as they are written.
std::array<std::string_view, 3> TakeDateParts(TextCursor& cursor, DayOrder order) {
  if (cursor.CountDigits(9) == 8) {
    return {cursor.TakeBytes(4), cursor.TakeBytes(2), cursor.TakeBytes(2)};
  }
  std::array<std::string_view, 3> parts;
  for (std::string_view& part : parts) {
    if (&part != parts.data() && cursor.TakeWhile("-/., ").empty()) return {};
    part = IsDigit(cursor.Peek()) ? cursor.TakeDigits() : cursor.TakeWhile(kLetters);
    if (part.empty()) return {};
  }
  const auto [first, second, third] = parts;
  if (IsDigit(first[0]) && first.size() == 4) return parts;
  const bool day_first = IsDigit(first[0]) && (!IsDigit(second[0]) || order == DayOrder::kDayFirst);
  return day_first ? std::array{third, second, first} : std::array{third, first, second};
}

std::optional<std::string> TakeDate(TextCursor& cursor, DayOrder order) {
  const auto [year_text, month_text, day_text] = TakeDateParts(cursor, order);
  const std::optional<int> year = NumberIn(year_text, 4, 4);
  const std::optional<int> day = NumberIn(day_text, 1, 2);
  std::optional<int> month = NumberIn(month_text, 1, 2);
  if (!month) month = MonthNamed(month_text);
  if (!year || !month || !day || *month < 1 || *month > 12) return std::nullopt;
  if (*day < 1 || *day > DaysInMonth(*year, *month)) return std::nullopt;
  return Format("{:04}-{:02}-{:02}", *year, *month, *day);
}

// What follows the seconds is left for the cast to judge, as a zone.
std::optional<std::string> TakeTime(TextCursor& cursor) {
  std::optional<int64_t> hour = cursor.TakeNumber(1, 2);
  const std::optional<int64_t> minute = cursor.Take(':') ? cursor.TakeNumber(2, 2) : std::nullopt;
  const std::optional<int64_t> second = cursor.Take(':') ? cursor.TakeNumber(2, 2) : 0;
  if (!hour || !minute || !second) return std::nullopt;
  const std::string_view fraction = cursor.Take('.') || cursor.Take(',') ? cursor.TakeDigits() : "";

  cursor.TakeWhile(" ");
  const std::string half = ToUpper(cursor.rest().substr(0, cursor.rest().find(' ')));
  if (half == "AM" || half == "PM") {
    if (*hour < 1 || *hour > 12) return std::nullopt;
    hour = *hour % 12 + (half == "PM" ? 12 : 0);
    cursor.TakeBytes(2);
  }
  return Format("{:02}:{:02}:{:02}.{}0{}", *hour, *minute, *second, fraction, cursor.rest());
}

}  // namespace

void Spelling::Learn(const Spelling& other) {
  if (!decimal_mark) decimal_mark = other.decimal_mark;
  if (!day_order) day_order = other.day_order;
}

std::optional<std::string> StandardNumber(std::string_view text, char decimal_mark) {
  TextCursor cursor(text);
  std::string number = cursor.Take(kMinusSign) || cursor.TakeSign() ? "-" : "";
  const std::string_view first = cursor.TakeDigits();
  number += first;
  const bool may_group = !first.empty() && first.size() <= 3 && first[0] != '0';
  while (may_group && TakeGroupMark(cursor, decimal_mark)) {
    const std::string_view group = cursor.TakeDigits();
    if (group.size() != 3) return std::nullopt;
    number += group;
  }

  const std::string_view fraction = cursor.Take(decimal_mark) ? cursor.TakeDigits() : "";
  if (first.empty() && fraction.empty()) return std::nullopt;
  if (!fraction.empty()) number.append(".").append(fraction);
  if (cursor.Take('e') || cursor.Take('E')) {
    number += cursor.TakeSign() ? "e-" : "e";
    if (!IsDigit(cursor.Peek())) return std::nullopt;
    number += cursor.TakeDigits();
  }
  return cursor.AtEnd() ? std::optional(number) : std::nullopt;
}

std::optional<std::string> StandardMoment(std::string_view text, DayOrder order) {
  TextCursor cursor(text);
  std::optional<std::string> date = TakeDate(cursor, order);
  if (!date || cursor.AtEnd()) return date;
  if (!cursor.Take('T') && cursor.TakeWhile(", ").empty()) return std::nullopt;
  const std::optional<std::string> time = TakeTime(cursor);
  return time ? std::optional(*date + " " + *time) : std::nullopt;
}

Spelling SpellingOfNumber(std::string_view text) {
  const bool with_point = StandardNumber(text, '.').has_value();
  if (with_point == StandardNumber(text, ',').has_value()) return {};
  return {.decimal_mark = with_point ? '.' : ','};
}

Spelling SpellingOfMoment(std::string_view text) {
  const bool day_first = StandardMoment(text, DayOrder::kDayFirst).has_value();
  if (day_first == StandardMoment(text, DayOrder::kMonthFirst).has_value()) return {};
  return {.day_order = day_first ? DayOrder::kDayFirst : DayOrder::kMonthFirst};
}

}  // namespace bayou::engine
