// Dates and timestamps as Spark's casts and literals read and print them.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time_zone.h"

namespace bayou {

// "2024", "2024-7", "2024-07-04", or that followed by a space or "T" and anything at all.
std::optional<int64_t> ParseDate(std::string_view text);

struct TimestampText {
  // Empty for a bare time of day.
  std::optional<int64_t> days;
  int64_t time_of_day = 0;
  // What follows the seconds, if anything.
  std::string_view zone_id;

  // The wall-clock time. Empty for a bare time of day, or if it is out of range.
  std::optional<int64_t> Local() const;
  // The instant in `zone`. A bare time of day is on the day that `now` falls on there.
  std::optional<int64_t> InstantIn(const TimeZone& zone, int64_t now) const;
};

// A date, a date and a time such as "2024-07-04T10:11:12.5+02:00", or a time such as "10:11".
std::optional<TimestampText> ParseTimestamp(std::string_view text);

// "2024-07-04". A year of more than four digits has a sign.
std::string SpellDate(int64_t days);
// "2024-07-04 10:11:12.5", for a wall-clock time.
std::string SpellTimestamp(int64_t local);
// ".5" for half a second, and nothing for none.
std::string SpellFraction(int64_t micros);

}  // namespace bayou
