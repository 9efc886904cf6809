#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/buffer.h"

namespace roaring::api {
struct roaring64_bitmap_s;
}

namespace bayou::delta {

// Positions of rows in one data file, compressed. Several threads may call const methods at once.
class RowSet {
 public:
  RowSet();
  RowSet(const RowSet& other);
  RowSet(RowSet&& other) noexcept;
  RowSet& operator=(RowSet other) noexcept;
  ~RowSet();

  // Fastest if `rows` ascend.
  void Add(std::span<const int64_t> rows);
  // Adds `first` plus each offset.
  void Add(int64_t first, std::span<const uint32_t> offsets);
  void AddRange(int64_t first, int64_t count);
  void Add(const RowSet& other);
  void Remove(const RowSet& other);

  int64_t size() const;
  bool empty() const;
  bool Contains(int64_t row) const;
  bool Intersects(const RowSet& other) const;
  // The greatest member. The set must not be empty.
  int64_t Last() const;
  int64_t CountWithin(int64_t first, int64_t count) const;
  // The members among the `count` rows from `first`, ascending, each less `first`.
  std::vector<uint32_t> OffsetsWithin(int64_t first, uint32_t count) const;

  // In the form of PROTOCOL.md, "Deletion Vector Format".
  Buffer Serialize() const;
  // Fails with DELTA_DELETION_VECTOR_INVALID, naming `origin`.
  static RowSet Deserialize(Bytes bytes, const std::string& origin);

 private:
  explicit RowSet(roaring::api::roaring64_bitmap_s* bitmap);

  roaring::api::roaring64_bitmap_s* bitmap_;
};

}  // namespace bayou::delta
