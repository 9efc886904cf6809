#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/number_text.h"

namespace bayou {

// Reads text from left to right. Each Take consumes what it matches, and nothing otherwise.
class TextCursor {
 public:
  explicit TextCursor(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  bool AtEnd() const { return rest_.empty(); }
  // NUL at the end.
  char Peek() const { return AtEnd() ? '\0' : rest_[0]; }

  std::string_view TakeBytes(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool Take(char expected) { return Take(std::string_view(&expected, 1)); }
  bool Take(std::string_view expected) {
    if (!rest_.starts_with(expected)) return false;
    rest_.remove_prefix(expected.size());
    return true;
  }

  // Takes a plus or a minus, and tells whether it was a minus.
  bool TakeSign() { return !Take('+') && Take('-'); }

  std::string_view TakeUntil(std::string_view stops) {
    return TakeBytes(rest_.find_first_of(stops));
  }
  std::string_view TakeWhile(std::string_view set) {
    return TakeBytes(rest_.find_first_not_of(set));
  }

  std::string_view TakeDigits(size_t max_digits = std::string_view::npos) {
    return TakeBytes(CountDigits(max_digits));
  }

  // `max_digits` is at most 18.
  std::optional<int64_t> TakeNumber(size_t min_digits, size_t max_digits) {
    if (CountDigits(min_digits) < min_digits) return std::nullopt;
    int64_t number = 0;
    for (const char digit : TakeDigits(max_digits)) {
      number = number * 10 + (digit - '0');
    }
    return number;
  }

  // How many digits come next, up to `limit`.
  size_t CountDigits(size_t limit) const {
    const std::string_view window = rest_.substr(0, limit);
    return std::ranges::find_if_not(window, IsDigit) - window.begin();
  }

 private:
  std::string_view rest_;
};

// The microseconds that `digits` stand for behind the point of a number of seconds.
constexpr int64_t FractionToMicros(std::string_view digits) {
  int64_t micros = 0;
  for (size_t i = 0; i < 6; ++i) {
    micros = micros * 10 + (i < digits.size() ? digits[i] - '0' : 0);
  }
  return micros;
}

}  // namespace bayou
