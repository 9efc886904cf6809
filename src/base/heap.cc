#include "base/heap.h"

#include <memory>

#include <malloc.h>
#include <sys/mman.h>

namespace bayou {

void PreferHugePages(Buffer& buffer) {
  constexpr size_t kHugePage = 2 << 20;
  constexpr size_t kLarge = 16 * kHugePage;
  void* start = buffer.data();
  size_t size = buffer.capacity();
  if (size >= kLarge && std::align(kHugePage, kHugePage, start, size) != nullptr) {
    madvise(start, size / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
}

void ReturnFreeMemory() { malloc_trim(0); }

}  // namespace bayou
