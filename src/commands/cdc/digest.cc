#include "commands/cdc/digest.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <string>
#include <vector>

#include "base/calendar.h"

namespace bayou::commands::cdc {
namespace {

// Aumasson and Bernstein, "SipHash: a fast short-input PRF".
class SipState {
 public:
  void Absorb(uint64_t word) {
    v_[3] ^= word;
    Mix(2);
    v_[0] ^= word;
  }

  int64_t Squeeze(size_t lane, uint64_t mark) {
    v_[lane] ^= mark;
    Mix(4);
    return static_cast<int64_t>(v_[0] ^ v_[1] ^ v_[2] ^ v_[3]);
  }

 private:
  static constexpr uint64_t kKey0 = 0x0706050403020100;
  static constexpr uint64_t kKey1 = 0x0f0e0d0c0b0a0908;

  void Mix(int rounds) {
    for (int i = 0; i < rounds; ++i) {
      v_[0] += v_[1];
      v_[2] += v_[3];
      v_[1] = std::rotl(v_[1], 13) ^ v_[0];
      v_[3] = std::rotl(v_[3], 16) ^ v_[2];
      v_[0] = std::rotl(v_[0], 32) + v_[3];
      v_[2] += v_[1];
      v_[1] = std::rotl(v_[1], 17) ^ v_[2];
      v_[3] = std::rotl(v_[3], 21) ^ v_[0];
      v_[2] = std::rotl(v_[2], 32);
    }
  }

  std::array<uint64_t, 4> v_ = {kKey0 ^ 0x736f6d6570736575, kKey1 ^ 0x646f72616e646f6d ^ 0xee,
                                kKey0 ^ 0x6c7967656e657261, kKey1 ^ 0x7465646279746573};
};

// A value's bytes start with one of these, or with the scale of an exact number.
enum Tag : uint8_t { kWide = 0x80, kReal = 0xf0, kText, kList, kFields, kNull };

void AppendCanonical(Cell value, Buffer& bytes);

// Seven bits a byte.
void AppendCount(uint64_t count, Buffer& bytes) {
  for (; count >= 0x80; count >>= 7) {
    bytes.AppendValue(static_cast<uint8_t>(count | 0x80));
  }
  bytes.AppendValue(static_cast<uint8_t>(count));
}

template <typename Integer>
void AppendExact(Integer unscaled, int scale, Buffer& bytes) {
  for (; scale > 0 && unscaled % 10 == 0; --scale) {
    unscaled /= 10;
  }
  const auto narrow = static_cast<int64_t>(unscaled);
  if (narrow == unscaled) {
    bytes.AppendValue(static_cast<uint8_t>(scale));
    bytes.AppendValue(narrow);
  } else {
    bytes.AppendValue(static_cast<uint8_t>(scale | kWide));
    bytes.AppendValue(unscaled);
  }
}

void AppendReal(double number, Buffer& bytes) {
  if (std::abs(number) < 0x1p62 && number == std::trunc(number)) {
    return AppendExact(static_cast<int64_t>(number), 0, bytes);
  }
  bytes.AppendValue(kReal);
  bytes.AppendValue(std::isnan(number) ? uint64_t{0} : std::bit_cast<uint64_t>(number));
}

// A NULL leaves no trace, like a field that is not there yet.
void AppendField(size_t number, Cell value, Buffer& bytes) {
  if (value.is_null()) return;
  AppendCount(number + 1, bytes);
  AppendCanonical(value, bytes);
}

void AppendList(const Column& column, uint32_t row, Buffer& bytes) {
  const auto offsets = column.offsets.As<uint32_t>();
  bytes.AppendValue(kList);
  AppendCount(offsets[row + 1] - offsets[row], bytes);
  std::vector<std::string> entries;
  for (uint32_t i = offsets[row]; i < offsets[row + 1]; ++i) {
    if (column.type.id() == TypeId::kArray) {
      AppendCanonical({&column.children[0], i}, bytes);
      continue;
    }
    Buffer entry;
    AppendCanonical({&column.children[0], i}, entry);
    AppendCanonical({&column.children[1], i}, entry);
    entries.emplace_back(AsText(entry.bytes()));
  }
  std::ranges::sort(entries);
  for (const std::string& entry : entries) {
    bytes.Append(AsBytes(entry));
  }
}

void AppendCanonical(Cell value, Buffer& bytes) {
  if (value.is_null()) return bytes.AppendValue(kNull);
  const Column& column = *value.column;
  const uint32_t row = value.row;
  switch (column.type.id()) {
    case TypeId::kString:
    case TypeId::kBinary:
      bytes.AppendValue(kText);
      AppendCount(column.StringAt(row).size(), bytes);
      return bytes.Append(AsBytes(column.StringAt(row)));
    case TypeId::kStruct:
    case TypeId::kVariant:
      bytes.AppendValue(kFields);
      for (size_t i = 0; i < column.children.size(); ++i) {
        AppendField(i, {&column.children[i], row}, bytes);
      }
      return AppendCount(0, bytes);
    case TypeId::kArray:
    case TypeId::kMap:
      return AppendList(column, row, bytes);
    case TypeId::kFloat:
      return AppendReal(column.values.As<float>()[row], bytes);
    case TypeId::kDouble:
      return AppendReal(column.values.As<double>()[row], bytes);
    case TypeId::kDecimal:
      if (ValueWidth(column.type) == sizeof(int64_t)) {
        return AppendExact(column.values.As<int64_t>()[row], column.type.scale(), bytes);
      }
      return AppendExact(std::get<Int128>(column.ValueAt(row)), column.type.scale(), bytes);
    case TypeId::kDate:
      // As the TIMESTAMP_NTZ that it may widen to.
      return AppendExact(Int128{column.values.As<int32_t>()[row]} * kMicrosPerDay, 0, bytes);
    case TypeId::kLong:
    case TypeId::kTimestamp:
      return AppendExact(column.values.As<int64_t>()[row], 0, bytes);
    default:
      return AppendExact(std::get<int64_t>(column.ValueAt(row)), 0, bytes);
  }
}

}  // namespace

Digest SipHash(Bytes bytes) {
  SipState state;
  const uint64_t length = bytes.size();
  for (; bytes.size() >= sizeof(uint64_t); bytes = bytes.subspan(sizeof(uint64_t))) {
    uint64_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof(word));
    state.Absorb(word);
  }
  uint64_t last = length << 56;
  for (size_t i = 0; i < bytes.size(); ++i) {
    last |= uint64_t{bytes[i]} << (8 * i);
  }
  state.Absorb(last);
  return {state.Squeeze(2, 0xee), state.Squeeze(1, 0xdd)};
}

void Digester::Add(size_t number, Cell value) { AppendField(number, value, bytes_); }

Digest Digester::Finish() {
  const Digest digest = SipHash(bytes_.bytes());
  bytes_.Clear();
  return digest;
}

bool SameValue(Cell left, Cell right) {
  if (left.is_null() || right.is_null()) return left.is_null() == right.is_null();
  if (Identical(*left.column, left.row, *right.column, right.row)) return true;
  if (!left.column->type.is_floating() && !left.column->type.is_nested()) return false;

  Buffer left_bytes;
  Buffer right_bytes;
  AppendCanonical(left, left_bytes);
  AppendCanonical(right, right_bytes);
  return std::ranges::equal(left_bytes.bytes(), right_bytes.bytes());
}

}  // namespace bayou::commands::cdc
