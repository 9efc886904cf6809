#include "base/heap.h"

#include <algorithm>
#include <memory>

#include <malloc.h>
#include <sys/mman.h>

namespace bayou {
namespace {

constexpr size_t kPage = 4 << 10;
constexpr size_t kHugePage = 2 << 20;
// Huge pages are dear to get on some virtual machines, and pay only far beyond the caches.
constexpr size_t kMinHugeBuffer = 256 << 20;
constexpr size_t kStretch = 128 << 10;
// MADV_POPULATE_WRITE, which older headers lack, and which kernels before 5.14 refuse.
constexpr int kPopulateForWriting = 23;

// Applies to the whole pages within the range.
void Advise(void* start, size_t size, size_t page, int advice) {
  if (std::align(page, page, start, size) != nullptr) madvise(start, size / page * page, advice);
}

size_t WholeStretches(size_t size) { return (size + kStretch - 1) / kStretch * kStretch; }

}  // namespace

void PreferHugePages(Buffer& buffer) {
  if (buffer.capacity() < kMinHugeBuffer) return;
  Advise(buffer.data(), buffer.capacity(), kHugePage, MADV_HUGEPAGE);
}

void MapAhead(Buffer& buffer, size_t size) {
  const size_t mapped = WholeStretches(buffer.size());
  const size_t wanted = std::min(WholeStretches(size), buffer.capacity());
  if (wanted >= mapped + kStretch) {
    Advise(buffer.data() + mapped, wanted - mapped, kPage, kPopulateForWriting);
  }
}

void ReturnFreeMemory() { malloc_trim(0); }

}  // namespace bayou
