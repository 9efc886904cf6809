// Constants.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/functions/term.h"

namespace bayou::sql {

// A value of a primitive type, or NULL of any type.
Term Literal(Value value, const DataType& type);

Term NullLiteral(const DataType& type = TypeId::kVoid);
Term BooleanLiteral(bool truth);
Term IntegerLiteral(int32_t number);
Term LongLiteral(int64_t number);
// `text` has no quotes or escapes left.
Term StringLiteral(std::string_view text);

// A number as written, with its suffix and any minus sign: "-12Y", "0.50", "1e3", "7BD". The sign
// belongs to the literal, since -2147483648 is an INT.
Term NumberLiteral(std::string_view text);

// `keyword 'text'`, where the keyword is DATE, TIMESTAMP, TIMESTAMP_LTZ, TIMESTAMP_NTZ, INTERVAL or
// X, in any case.
Term TypedLiteral(std::string_view keyword, std::string_view text, Context& context);

struct IntervalPart {
  // A number, or the contents of a string, with its sign: "-1", "1.5", "1 12:30".
  std::string value;
  // As written, in any case: "DAY", "weeks".
  std::string unit;
  // The unit after TO, if any.
  std::string last_unit;
};

// INTERVAL 1 DAY 2 HOURS has two parts, and INTERVAL '1 02' DAY TO HOUR has one.
Term IntervalLiteral(std::span<const IntervalPart> parts);

// The parts of an interval that is all in one string: "1 day 2 hours".
std::vector<IntervalPart> SplitIntervalText(std::string_view text);

}  // namespace bayou::sql
