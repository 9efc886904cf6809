#include "parquet/format/thrift.h"

namespace bayou::parquet {
namespace {

constexpr int kMaxSkippedDepth = 32;
constexpr size_t kLongList = 15;
constexpr const char* kWrongType = "a metadata field has the wrong type";

}  // namespace

void ThriftReader::Consume(ThriftType expected) {
  Expect(std::exchange(type_, ThriftType::kStop) == expected, kWrongType);
}

bool ThriftReader::NextField(int& id) {
  const auto header = in_.Read<uint8_t>();
  type_ = static_cast<ThriftType>(header & 15);
  if (type_ == ThriftType::kStop) return false;
  const int step = header >> 4;
  id = static_cast<int16_t>(step != 0 ? id + step : in_.Zigzag());
  return true;
}

std::pair<ThriftType, size_t> ThriftReader::ListHeader() {
  const auto header = in_.Read<uint8_t>();
  size_t size = header >> 4;
  if (size == kLongList) size = in_.Varint();
  Expect(size <= remaining(), "a metadata list is longer than the metadata");
  return {static_cast<ThriftType>(header & 15), size};
}

bool ThriftReader::Boolean() {
  const bool value = type_ == ThriftType::kTrue;
  Consume(value ? ThriftType::kTrue : ThriftType::kFalse);
  return value;
}

int64_t ThriftReader::Integer() {
  const ThriftType type = std::exchange(type_, ThriftType::kStop);
  Expect(type >= ThriftType::kByte && type <= ThriftType::kI64, kWrongType);
  return type == ThriftType::kByte ? in_.Read<int8_t>() : in_.Zigzag();
}

int32_t ThriftReader::Int32() {
  const int64_t value = Integer();
  Expect(std::in_range<int32_t>(value), "a metadata number is out of range");
  return static_cast<int32_t>(value);
}

int64_t ThriftReader::Count() {
  const int64_t value = Integer();
  Expect(value >= 0, "a size or a count is negative");
  return value;
}

std::string_view ThriftReader::Binary() {
  Consume(ThriftType::kBinary);
  return AsText(in_.Take(in_.Varint()));
}

int ThriftReader::UnionId() {
  int held = 0;
  Struct([&](int id) { held = id; });
  return held;
}

void ThriftReader::SkipElement(ThriftType type, int depth) {
  // A boolean field lives in its header, but a boolean element takes a byte.
  type_ = type == ThriftType::kTrue || type == ThriftType::kFalse ? ThriftType::kByte : type;
  Skip(depth + 1);
}

void ThriftReader::Skip(int depth) {
  Expect(depth < kMaxSkippedDepth, "its metadata is nested too deeply");
  switch (type_) {
    case ThriftType::kTrue:
    case ThriftType::kFalse:
      break;
    case ThriftType::kDouble:
      in_.Take(8);
      break;
    case ThriftType::kUuid:
      in_.Take(16);
      break;
    case ThriftType::kBinary:
      Binary();
      break;
    case ThriftType::kList:
    case ThriftType::kSet:
      for (auto [type, size] = ListHeader(); size > 0; --size) {
        SkipElement(type, depth);
      }
      break;
    case ThriftType::kMap: {
      uint64_t size = in_.Varint();
      for (const uint8_t types = size > 0 ? in_.Read<uint8_t>() : 0; size > 0; --size) {
        SkipElement(static_cast<ThriftType>(types >> 4), depth);
        SkipElement(static_cast<ThriftType>(types & 15), depth);
      }
      break;
    }
    case ThriftType::kStruct:
      for (int id = 0; NextField(id);) {
        Skip(depth + 1);
      }
      break;
    default:
      Integer();
  }
  type_ = ThriftType::kStop;
}

void ThriftWriter::Header(int id, ThriftType type) {
  if (id == kElement) return;
  const int step = id - std::exchange(last_id_, id);
  if (step <= 15) return out_.AppendValue<uint8_t>(step << 4 | static_cast<int>(type));
  out_.AppendValue(type);
  Zigzag(id);
}

void ThriftWriter::Zigzag(int64_t value) {
  AppendVarint(static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63), out_);
}

void ThriftWriter::List(int id, ThriftType type, size_t size) {
  Header(id, ThriftType::kList);
  out_.AppendValue<uint8_t>((size < kLongList ? size : kLongList) << 4 | static_cast<int>(type));
  if (size >= kLongList) AppendVarint(size, out_);
}

void ThriftWriter::Boolean(int id, bool value) {
  Header(id, value ? ThriftType::kTrue : ThriftType::kFalse);
}

void ThriftWriter::Byte(int id, int8_t value) {
  Header(id, ThriftType::kByte);
  out_.AppendValue(value);
}

void ThriftWriter::Int32(int id, int32_t value) {
  Header(id, ThriftType::kI32);
  Zigzag(value);
}

void ThriftWriter::Int64(int id, int64_t value) {
  Header(id, ThriftType::kI64);
  Zigzag(value);
}

void ThriftWriter::Binary(int id, std::string_view value) {
  Header(id, ThriftType::kBinary);
  AppendVarint(value.size(), out_);
  out_.Append(AsBytes(value));
}

}  // namespace bayou::parquet
