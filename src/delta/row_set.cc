#include "delta/row_set.h"

#include <bit>
#include <cstring>
#include <memory>
#include <new>
#include <utility>

#include <roaring/roaring64.h>

#include "base/error.h"

namespace bayou::delta {
namespace {

static_assert(std::endian::native == std::endian::little);

using namespace roaring::api;

constexpr uint32_t kPortableMagic = 1681511377;

roaring64_bitmap_t* Allocated(roaring64_bitmap_t* bitmap) {
  if (bitmap == nullptr) throw std::bad_alloc();
  return bitmap;
}

}  // namespace

RowSet::RowSet() : bitmap_(Allocated(roaring64_bitmap_create())) {}
RowSet::RowSet(roaring64_bitmap_s* bitmap) : bitmap_(bitmap) {}
RowSet::RowSet(const RowSet& other) : bitmap_(Allocated(roaring64_bitmap_copy(other.bitmap_))) {}
RowSet::RowSet(RowSet&& other) noexcept : bitmap_(std::exchange(other.bitmap_, nullptr)) {}

RowSet& RowSet::operator=(RowSet other) noexcept {
  std::swap(bitmap_, other.bitmap_);
  return *this;
}

RowSet::~RowSet() {
  if (bitmap_ != nullptr) roaring64_bitmap_free(bitmap_);
}

void RowSet::Add(std::span<const int64_t> rows) {
  roaring64_bitmap_add_many(bitmap_, rows.size(), reinterpret_cast<const uint64_t*>(rows.data()));
}

void RowSet::Add(int64_t first, std::span<const uint32_t> offsets) {
  roaring64_bulk_context_t context = {};
  for (const uint32_t offset : offsets) {
    roaring64_bitmap_add_bulk(bitmap_, &context, first + offset);
  }
}

void RowSet::AddRange(int64_t first, int64_t count) {
  roaring64_bitmap_add_range(bitmap_, first, first + count);
}

void RowSet::Add(const RowSet& other) { roaring64_bitmap_or_inplace(bitmap_, other.bitmap_); }

void RowSet::Remove(const RowSet& other) {
  roaring64_bitmap_andnot_inplace(bitmap_, other.bitmap_);
}

int64_t RowSet::size() const { return roaring64_bitmap_get_cardinality(bitmap_); }

bool RowSet::empty() const { return roaring64_bitmap_is_empty(bitmap_); }

bool RowSet::Contains(int64_t row) const { return roaring64_bitmap_contains(bitmap_, row); }

bool RowSet::Intersects(const RowSet& other) const {
  return roaring64_bitmap_intersect(bitmap_, other.bitmap_);
}

int64_t RowSet::Last() const { return roaring64_bitmap_maximum(bitmap_); }

int64_t RowSet::CountWithin(int64_t first, int64_t count) const {
  return roaring64_bitmap_range_cardinality(bitmap_, first, first + count);
}

std::vector<uint32_t> RowSet::OffsetsWithin(int64_t first, uint32_t count) const {
  std::vector<uint64_t> rows(CountWithin(first, count));
  if (rows.empty()) return {};

  const std::unique_ptr<roaring64_iterator_t, decltype(&roaring64_iterator_free)> iterator(
      roaring64_iterator_create(bitmap_), roaring64_iterator_free);
  if (!iterator) throw std::bad_alloc();
  roaring64_iterator_move_equalorlarger(iterator.get(), first);
  roaring64_iterator_read(iterator.get(), rows.data(), rows.size());

  std::vector<uint32_t> offsets(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    offsets[i] = rows[i] - first;
  }
  return offsets;
}

Buffer RowSet::Serialize() const {
  const RowSet compact = *this;
  roaring64_bitmap_run_optimize(compact.bitmap_);

  Buffer bytes;
  bytes.AppendValue(kPortableMagic);
  const size_t size = roaring64_bitmap_portable_size_in_bytes(compact.bitmap_);
  roaring64_bitmap_portable_serialize(compact.bitmap_, bytes.Extend<char>(size));
  return bytes;
}

RowSet RowSet::Deserialize(Bytes bytes, const std::string& origin) {
  uint32_t magic = 0;
  if (bytes.size() >= sizeof(magic)) std::memcpy(&magic, bytes.data(), sizeof(magic));
  if (magic == kPortableMagic) {
    const std::string_view bitmap = AsText(bytes.subspan(sizeof(magic)));
    RowSet rows(roaring64_bitmap_portable_deserialize_safe(bitmap.data(), bitmap.size()));
    const char* reason = nullptr;
    if (rows.bitmap_ != nullptr && roaring64_bitmap_internal_validate(rows.bitmap_, &reason) &&
        (rows.empty() || rows.Last() >= 0)) {
      return rows;
    }
  }
  Fail("DELTA_DELETION_VECTOR_INVALID", "The deletion vector {} is not a portable Roaring bitmap.",
       origin);
}

}  // namespace bayou::delta
