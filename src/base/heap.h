// Hints to the system about memory. Neither changes any content.

#pragma once

#include "base/buffer.h"

namespace bayou {

// For a large buffer that will be used in random order, before it is first written.
void PreferHugePages(Buffer& buffer);

// Hands the heap's free pages back. The allocator keeps those that one thread has freed from most
// other threads, so they would count against the memory limit twice.
void ReturnFreeMemory();

}  // namespace bayou
