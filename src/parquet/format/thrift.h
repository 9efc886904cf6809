// Thrift's compact protocol, in which Parquet writes its footer and its page headers.

#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "base/buffer.h"
#include "parquet/format/bytes.h"

namespace bayou::parquet {

enum class ThriftType : uint8_t {
  kStop,
  kTrue,
  kFalse,
  kByte,
  kI16,
  kI32,
  kI64,
  kDouble,
  kBinary,
  kList,
  kSet,
  kMap,
  kStruct,
  kUuid,
};

// Stands at one value, at first the outermost struct. Each call consumes that value.
class ThriftReader {
 public:
  explicit ThriftReader(Bytes bytes) : in_(bytes) {}

  size_t remaining() const { return in_.rest().size(); }

  // Calls `read(id)` at each field. A field that it does not consume is skipped.
  template <typename ReadField>
  void Struct(ReadField read) {
    Consume(ThriftType::kStruct);
    for (int id = 0; NextField(id);) {
      read(id);
      if (type_ != ThriftType::kStop) Skip(0);
    }
  }

  // Calls `read()` at each element, which it must consume.
  template <typename ReadElement>
  void List(ReadElement read) {
    Consume(ThriftType::kList);
    const auto [type, size] = ListHeader();
    for (size_t i = 0; i < size; ++i) {
      type_ = type;
      read();
    }
    type_ = ThriftType::kStop;
  }

  bool Boolean();
  int64_t Integer();
  int32_t Int32();
  // An integer that is not negative.
  int64_t Count();
  std::string_view Binary();
  // The id of the field that a union holds, whose content is skipped.
  int UnionId();

 private:
  void Consume(ThriftType expected);
  bool NextField(int& id);
  std::pair<ThriftType, size_t> ListHeader();
  void Skip(int depth);
  void SkipElement(ThriftType type, int depth);

  ByteReader in_;
  ThriftType type_ = ThriftType::kStruct;  // kStop once the value is consumed.
};

// Fields must come in the order of their ids. An element of a list has the id kElement.
class ThriftWriter {
 public:
  static constexpr int kElement = 0;

  explicit ThriftWriter(Buffer& out) : out_(out) {}

  // The outermost struct also has the id kElement.
  template <typename WriteFields>
  void Struct(int id, WriteFields write) {
    Header(id, ThriftType::kStruct);
    const int outer_id = std::exchange(last_id_, 0);
    write();
    out_.AppendValue(ThriftType::kStop);
    last_id_ = outer_id;
  }
  void EmptyStruct(int id) {
    Struct(id, [] {});
  }

  // `size` elements must follow.
  void List(int id, ThriftType type, size_t size);
  void Boolean(int id, bool value);
  void Byte(int id, int8_t value);
  void Int32(int id, int32_t value);
  void Int64(int id, int64_t value);
  void Binary(int id, std::string_view value);

 private:
  void Header(int id, ThriftType type);
  void Zigzag(int64_t value);

  Buffer& out_;
  int last_id_ = 0;
};

}  // namespace bayou::parquet
