#include "commands/optimize/z_curve.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string_view>

namespace bayou::commands {
namespace {

constexpr int kMaxBits = 12;
constexpr uint64_t kSignBit = uint64_t{1} << 63;

uint64_t Ordered(double number) {
  const auto bits = std::bit_cast<uint64_t>(number);
  return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
}

// A number that sorts as the row's value does, closely enough for clustering.
uint64_t OrderedAt(const Column& column, size_t row) {
  if (ValueWidth(column.type) == sizeof(int64_t) && !column.type.is_floating()) {
    return column.values.As<uint64_t>()[row] ^ kSignBit;
  }
  const Value value = column.ValueAt(row);
  if (const auto* integer = std::get_if<int64_t>(&value)) return *integer ^ kSignBit;
  if (const auto* number = std::get_if<double>(&value)) return Ordered(*number);
  return Ordered(static_cast<double>(std::get<Int128>(value)));
}

// At most `count` distinct values, evenly spaced among the sorted `values`.
template <typename T>
void KeepQuantiles(std::vector<T>& values, size_t count) {
  std::ranges::sort(values);
  std::vector<T> kept;
  for (size_t i = 0; i < count && !values.empty(); ++i) {
    const T& value = values[i * values.size() / count];
    if (kept.empty() || kept.back() != value) kept.push_back(value);
  }
  values = std::move(kept);
}

// How many of `sorted` are at most `value`. It has no branches to mispredict.
size_t CountUpTo(const std::vector<uint64_t>& sorted, uint64_t value) {
  size_t first = 0;
  size_t length = sorted.size();
  for (; length > 1; length -= length / 2) {
    first += sorted[first + length / 2] <= value ? length / 2 : 0;
  }
  return first + (length == 1 && sorted[first] <= value ? 1 : 0);
}

}  // namespace

ZCurve::ZCurve(const Batch& sample)
    : bits_(std::clamp(static_cast<int>(64 / sample.columns.size()), 1, kMaxBits)) {
  for (const Column& column : sample.columns) {
    Scale& scale = scales_.emplace_back();
    for (size_t row = 0; row < column.size; ++row) {
      if (column.IsNull(row)) continue;
      if (HasOffsets(column.type)) {
        scale.strings.emplace_back(column.StringAt(row));
      } else {
        scale.numbers.push_back(OrderedAt(column, row));
      }
    }
    KeepQuantiles(scale.numbers, (size_t{1} << bits_) - 1);
    KeepQuantiles(scale.strings, (size_t{1} << bits_) - 1);
  }

  spread_.resize(size_t{1} << bits_);
  for (size_t rank = 0; rank < spread_.size(); ++rank) {
    for (int bit = 0; bit < bits_; ++bit) {
      spread_[rank] |= ((rank >> bit) & 1) << (bit * scales_.size());
    }
  }
}

std::vector<uint64_t> ZCurve::Positions(std::span<const Column* const> dimensions) const {
  std::vector<uint64_t> positions(dimensions[0]->size);
  for (size_t i = 0; i < dimensions.size(); ++i) {
    const Column& column = *dimensions[i];
    const Scale& scale = scales_[i];
    // Few distinct values are stretched over all bits, or the column would count for less.
    const size_t stretch =
        (spread_.size() << 16) / (scale.numbers.size() + scale.strings.size() + 1);
    for (size_t row = 0; row < column.size; ++row) {
      size_t rank = 0;
      if (!column.IsNull(row)) {
        rank = HasOffsets(column.type)
                   ? std::upper_bound(scale.strings.begin(), scale.strings.end(),
                                      column.StringAt(row)) -
                         scale.strings.begin()
                   : CountUpTo(scale.numbers, OrderedAt(column, row));
      }
      positions[row] = (positions[row] << 1) | spread_[(rank * stretch) >> 16];
    }
  }
  return positions;
}

}  // namespace bayou::commands
