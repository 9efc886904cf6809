// Values as the log spells them, in partition values and in statistics.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time_zone.h"
#include "base/type.h"
#include "base/value.h"

namespace bayou::delta {

// The parsers return nothing for text that is not such a value.

struct ParsedTime {
  int64_t local = 0;              // Microseconds on the wall clock.
  std::optional<int64_t> offset;  // Microseconds ahead of UTC, if the text says.
};

std::optional<ParsedTime> ParseTime(std::string_view text);

// For a primitive type. `zone` serves for a timestamp without an offset.
std::optional<Value> ParseValue(std::string_view text, const DataType& type, const TimeZone& zone);

// "2024-01-31T12:00:00.500" for three digits. The rest of the fraction is cut off.
std::string SpellIsoTime(int64_t micros, int fraction_digits);

// The text that ParseValue reads back exactly. `value` is not NULL.
std::string SpellValue(const Value& value, const DataType& type);

}  // namespace bayou::delta
