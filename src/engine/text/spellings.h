// Numbers and dates as people and spreadsheets write them, turned into text that a cast reads.

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bayou::engine {

enum class DayOrder { kDayFirst, kMonthFirst };

// What is known about how a column is written.
struct Spelling {
  // Keeps what it knows, and takes the rest from `other`.
  void Learn(const Spelling& other);

  std::optional<char> decimal_mark;
  std::optional<DayOrder> day_order;
};

// "-1.234,5" with the mark ',' gives "-1234.5". Thousands may also be set off by spaces or
// apostrophes, but only in groups of three. Empty if `text` is no such number.
std::optional<std::string> StandardNumber(std::string_view text, char decimal_mark);

// "2024/7/4", "20240704", "4 July 2024", "Jul 4, 2024" or "04/07/2024" gives "2024-07-04", and a
// time after it, such as "5:30 PM", is kept. Empty unless it is a real day with all four digits
// of its year.
std::optional<std::string> StandardMoment(std::string_view text, DayOrder order);

// What follows from `text` having only one reading.
Spelling SpellingOfNumber(std::string_view text);
Spelling SpellingOfMoment(std::string_view text);

}  // namespace bayou::engine
