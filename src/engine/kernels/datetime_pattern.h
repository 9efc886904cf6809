#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/type.h"

namespace bayou::engine {

class Row;

// One of Spark's datetime patterns, such as "yyyy-MM-dd'T'HH:mm:ss[.SSS]XXX", in US English.
class DatetimePattern {
 public:
  struct Item {
    // A pattern letter, '[' or ']'; or NUL for `text`.
    char letter = '\0';
    size_t count = 0;
    std::string text;
  };

  // Throws for a pattern that Spark rejects.
  explicit DatetimePattern(std::string_view pattern);

  // Spells a date, a TIMESTAMP in the session's zone, or a TIMESTAMP_NTZ.
  void Append(int64_t value, const DataType& type, Row& row, std::string& text) const;
  // Empty unless all of `text` fits the pattern and names a real moment.
  std::optional<int64_t> Parse(std::string_view text, const DataType& type, Row& row) const;

  // Throws if the pattern has letters that can only be printed.
  void CheckParsable() const;

 private:
  std::string pattern_;
  std::vector<Item> items_;
  bool has_era_ = false;
};

// In English. Months count from 1, and weekdays from Monday as 0.
std::string_view MonthName(int month, bool full);
std::string_view WeekdayName(int weekday, bool full);

}  // namespace bayou::engine
