// Hints to the system about memory. None changes any content.

#pragma once

#include <cstddef>

#include "base/buffer.h"

namespace bayou {

// For a large buffer that will be used in random order, before it is first written.
void PreferHugePages(Buffer& buffer);

// For a buffer that is about to be filled up to `size`: maps its pages a stretch at a time, which
// costs a quarter less than a fault for each.
void MapAhead(Buffer& buffer, size_t size);

// Hands the heap's free pages back. The allocator keeps those that one thread has freed from most
// other threads, so they would count against the memory limit twice.
void ReturnFreeMemory();

}  // namespace bayou
