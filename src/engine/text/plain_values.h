// The spellings that programs write, read without a detour. Each function returns false for any
// other text, valid or not, and agrees with Spark's cast where it returns true.

#pragma once

#include <charconv>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "base/calendar.h"
#include "base/number_text.h"
#include "base/time_zone.h"

namespace bayou::engine::plain {

inline constexpr size_t kMostDigits = 18;

// Adds the digits of `text` to `number`.
inline bool TakeDigits(std::string_view text, int64_t& number) {
  for (const char character : text) {
    const auto digit = static_cast<uint8_t>(character - '0');
    if (digit > 9) return false;
    number = number * 10 + digit;
  }
  return true;
}

template <typename Integer>
bool ReadInteger(std::string_view text, Integer& value) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  int64_t number = 0;
  if (text.empty() || text.size() > kMostDigits || !TakeDigits(text, number)) return false;
  number = negative ? -number : number;
  value = static_cast<Integer>(number);
  return std::in_range<Integer>(number);
}

template <typename Unscaled>
bool ReadDecimal(std::string_view text, size_t precision, size_t scale, Unscaled& value) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  if (text.size() > kMostDigits) return false;
  int64_t number = 0;
  size_t whole = 0;
  for (; whole < text.size() && IsDigit(text[whole]); ++whole) {
    number = number * 10 + (text[whole] - '0');
  }
  if (whole == 0 || whole > precision - scale) return false;

  const bool has_point = whole < text.size() && text[whole] == '.';
  const std::string_view fraction = text.substr(whole + (has_point ? 1 : 0));
  if (fraction.size() > scale || !TakeDigits(fraction, number)) return false;
  value = negative ? -number : number;
  for (size_t places = fraction.size(); places < scale; ++places) {
    value *= 10;
  }
  return true;
}

template <typename Real>
bool ReadReal(std::string_view text, Real& value) {
  if (text.empty() || !IsDigit(text.back())) return false;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end();
}

// "2024-07-04"
inline bool ReadDate(std::string_view text, int32_t& days) {
  int64_t year = 0;
  int64_t month = 0;
  int64_t day = 0;
  if (text.size() != 10 || text[4] != '-' || text[7] != '-' || !TakeDigits({&text[0], 4}, year) ||
      !TakeDigits({&text[5], 2}, month) || !TakeDigits({&text[8], 2}, day)) {
    return false;
  }
  const auto date =
      std::chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
  if (!date.ok()) return false;
  days = static_cast<int32_t>(std::chrono::sys_days(date).time_since_epoch().count());
  return true;
}

// Removes "Z" or "+02:00" from the end of `text`, and returns the microseconds ahead of UTC.
inline std::optional<int64_t> TakeOffset(std::string_view& text) {
  constexpr size_t kSize = 6;
  constexpr int64_t kMostHours = 17;
  if (text.ends_with('Z')) {
    text.remove_suffix(1);
    return 0;
  }
  if (text.size() < kSize) return std::nullopt;
  const std::string_view offset = text.substr(text.size() - kSize);
  int64_t hours = 0;
  int64_t minutes = 0;
  if ((offset[0] != '+' && offset[0] != '-') || offset[3] != ':' ||
      !TakeDigits({&offset[1], 2}, hours) || !TakeDigits({&offset[4], 2}, minutes) ||
      hours > kMostHours || minutes > 59) {
    return std::nullopt;
  }
  text.remove_suffix(kSize);
  return (offset[0] == '-' ? -60 : 60) * (hours * 60 + minutes) * kMicrosPerSecond;
}

// "2024-07-04 10:11:12.5", also with a "T" or an offset. `zone` is null for a TIMESTAMP_NTZ.
inline bool ReadTimestamp(std::string_view text, const TimeZone* zone, int64_t& micros) {
  constexpr size_t kWholeSize = 19;
  constexpr size_t kPlaces = 6;
  const std::optional<int64_t> offset = zone != nullptr ? TakeOffset(text) : std::nullopt;
  int32_t days = 0;
  int64_t hour = 0;
  int64_t minute = 0;
  int64_t second = 0;
  if (text.size() < kWholeSize || !ReadDate({text.data(), 10}, days) ||
      (text[10] != ' ' && text[10] != 'T') || text[13] != ':' || text[16] != ':' ||
      !TakeDigits({&text[11], 2}, hour) || !TakeDigits({&text[14], 2}, minute) ||
      !TakeDigits({&text[17], 2}, second) || hour > 23 || minute > 59 || second > 59) {
    return false;
  }

  text.remove_prefix(kWholeSize);
  if (!text.empty() && text[0] != '.') return false;
  text.remove_prefix(text.empty() ? 0 : 1);
  int64_t fraction = 0;
  if (text.size() > kPlaces || !TakeDigits(text, fraction)) return false;
  for (size_t places = text.size(); places < kPlaces; ++places) {
    fraction *= 10;
  }
  micros =
      days * kMicrosPerDay + (hour * 3600 + minute * 60 + second) * kMicrosPerSecond + fraction;
  if (zone != nullptr) micros = offset ? micros - *offset : zone->ToInstant(micros);
  return true;
}

}  // namespace bayou::engine::plain
