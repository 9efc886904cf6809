#pragma once

#include <cstdint>

namespace bayou {

// Maps between instants and wall-clock times, both in microseconds since 1970-01-01 00:00.
// This class itself is UTC. The engine derives the other zones from it.
class TimeZone {
 public:
  virtual ~TimeZone() = default;

  // What the wall clock is ahead of UTC at `instant`.
  virtual int64_t OffsetAt(int64_t /*instant*/) const { return 0; }

  int64_t ToLocal(int64_t instant) const { return instant + OffsetAt(instant); }

  // As in Java: a time that occurs twice is the earlier instant, and one that the clocks skip
  // moves forward by the length of the gap.
  int64_t ToInstant(int64_t local) const;
};

}  // namespace bayou
