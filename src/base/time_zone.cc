#include "base/time_zone.h"

#include "base/calendar.h"

namespace bayou {

int64_t TimeZone::ToInstant(int64_t local) const {
  const int64_t before = OffsetAt(local - kMicrosPerDay);
  const int64_t after = OffsetAt(local + kMicrosPerDay);
  if (before == after || OffsetAt(local - before) == before) return local - before;
  return OffsetAt(local - after) == after ? local - after : local - before;
}

}  // namespace bayou
