#include "parquet/format/hybrid.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "parquet/format/bit_packing.h"

namespace bayou::parquet {
namespace {

constexpr size_t kGroup = 8;

size_t BytesOfRepeated(int width) { return (width + 7) / 8; }

template <typename T>
void EncodePacked(std::span<const T> values, int width, Buffer& out) {
  if (values.empty()) return;
  const size_t whole = values.size() / kGroup;
  const size_t groups = (values.size() + kGroup - 1) / kGroup;
  AppendVarint(groups << 1 | 1, out);
  uint8_t* packed = out.Extend(groups * width);
  PackGroups(values.data(), width, whole, packed);
  if (whole == groups) return;
  T last[kGroup] = {};
  std::ranges::copy(values.subspan(whole * kGroup), last);
  PackGroups(last, width, 1, packed + whole * width);
}

// Whether `values` starts with 9 equal values: then it equals itself moved by one.
template <typename T>
bool StartsRun(const T* values) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(values);
  uint64_t difference = 0;
  for (size_t i = 0; i < kGroup * sizeof(T); i += sizeof(uint64_t)) {
    difference |= Load<uint64_t>(bytes + i) ^ Load<uint64_t>(bytes + i + sizeof(T));
  }
  return difference == 0;
}

}  // namespace

template <typename T>
HybridDecoder<T>::HybridDecoder(Bytes runs, int width) : in_(runs), width_(width) {
  Expect(width <= std::numeric_limits<T>::digits, "a page has an impossible bit width");
}

template <typename T>
void HybridDecoder<T>::StartRun() {
  const uint64_t header = in_.Varint();
  Expect(header <= std::numeric_limits<uint32_t>::max(), "a run of values is too long");
  left_ = header >> 1;
  if ((header & 1) == 0) {
    const Bytes bytes = in_.Take(BytesOfRepeated(width_));
    repeated_ = Load<T>(bytes.data()) & ((uint64_t{1} << bytes.size() * 8) - 1);
    packed_ = nullptr;
    return;
  }
  // Some writers leave out the unused end of the last run.
  const Bytes bytes = in_.Take(std::min(left_ * width_, in_.rest().size()));
  left_ = width_ == 0 ? left_ * kGroup : bytes.size() * 8 / width_;
  packed_ = bytes.data();
  used_of_group_ = 0;
}

template <typename T>
void HybridDecoder<T>::ReadPacked(size_t count, T* out) {
  const size_t end = used_of_group_ + count;
  size_t done_groups = 0;
  if (used_of_group_ > 0) {
    T group[kGroup];
    UnpackGroups(packed_, width_, 1, group);
    out = std::copy(group + used_of_group_, group + kGroup, out);
    done_groups = 1;
  }
  UnpackGroups(packed_ + done_groups * width_, width_, (end + kGroup - 1) / kGroup - done_groups,
               out);
  packed_ += end / kGroup * width_;
  used_of_group_ = end % kGroup;
}

template <typename T>
void HybridDecoder<T>::Read(size_t count, T* out) {
  while (count > 0) {
    if (left_ == 0) StartRun();
    const size_t step = std::min(count, left_);
    if (packed_ != nullptr) {
      ReadPacked(step, out);
    } else {
      std::fill_n(out, step, repeated_);
    }
    out += step;
    count -= step;
    left_ -= step;
  }
}

template <typename T>
bool HybridDecoder<T>::SkipRepeats(size_t count, T value) {
  if (left_ == 0 && count > 0) StartRun();
  if (packed_ != nullptr || repeated_ != value || left_ < count) return false;
  left_ -= count;
  return true;
}

template <typename T>
void EncodeHybrid(std::span<const T> values, int width, Buffer& out) {
  // A shorter run saves less than the two headers that it costs.
  const size_t shortest_run = 32 / std::max(width, 1);
  size_t encoded = 0;
  for (size_t start = 0; start + kGroup < values.size();) {
    size_t end = start;
    while (end + kGroup < values.size() && StartsRun(&values[end])) {
      end += kGroup;
    }
    if (end == start || end - start < shortest_run) {
      start = std::max(end, start + kGroup);
      continue;
    }
    while (end < values.size() && values[end] == values[start]) {
      ++end;
    }
    EncodePacked(values.subspan(encoded, start - encoded), width, out);
    EncodeRepeats(values[start], end - start, width, out);
    encoded = end;
    start = end;
  }
  EncodePacked(values.subspan(encoded), width, out);
}

void EncodeRepeats(uint32_t value, size_t count, int width, Buffer& out) {
  AppendVarint(count << 1, out);
  std::memcpy(out.Extend(BytesOfRepeated(width)), &value, BytesOfRepeated(width));
}

template class HybridDecoder<uint8_t>;
template class HybridDecoder<uint32_t>;
template void EncodeHybrid(std::span<const uint8_t>, int, Buffer&);
template void EncodeHybrid(std::span<const uint32_t>, int, Buffer&);

}  // namespace bayou::parquet
