// Variants, in the binary form of Parquet's VariantEncoding.md.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time_zone.h"
#include "engine/kernels/batch.h"

namespace bayou::engine {

struct Json;
class Row;

// The low two bits of a value's first byte.
enum class VariantBasicType : uint8_t { kPrimitive, kShortString, kObject, kArray };

// The other six bits, for a primitive.
enum class VariantPrimitive : uint8_t {
  kNull,
  kTrue,
  kFalse,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kDouble,
  kDecimal4,
  kDecimal8,
  kDecimal16,
  kDate,
  kTimestamp,
  kTimestampNtz,
  kFloat,
  kBinary,
  kString,
};

// A view of a variant or of a part of one. Bytes that break the format throw MALFORMED_VARIANT.
class Variant {
 public:
  explicit Variant(Cell cell);

  bool is_object() const { return basic_type() == VariantBasicType::kObject; }
  bool is_array() const { return basic_type() == VariantBasicType::kArray; }
  bool is_null() const { return value_[0] == 0; }

  // Of an object or an array.
  size_t size() const { return layout_.size; }
  Variant operator[](size_t i) const;
  // All of its elements or values, for a walk over the whole.
  std::vector<Variant> Parts() const;
  std::string_view key(size_t i) const;
  std::optional<Variant> Find(std::string_view name) const;

  // Anything else, as a value of its own type. Every integer is a BIGINT.
  Scratch ToScalar() const;
  // The bytes of such a value.
  std::string_view scalar_bytes() const { return value_; }

  std::string ToJson(const TimeZone& zone) const;

 private:
  // Where the parts of an object or an array start, and how wide their entries are.
  struct Layout {
    size_t size = 0;
    size_t ids = 0;
    size_t id_width = 0;
    size_t offsets = 0;
    size_t offset_width = 0;
    size_t values = 0;
  };

  Variant(std::string_view value, std::string_view metadata, int depth);

  VariantBasicType basic_type() const { return static_cast<VariantBasicType>(value_[0] & 3); }
  unsigned header() const { return static_cast<unsigned char>(value_[0]) >> 2; }
  size_t EncodedSize() const;

  std::string_view value_;
  std::string_view metadata_;
  int depth_;
  Layout layout_;
};

// Writes a variant. Throws VARIANT_DUPLICATE_KEY for an object with one key twice.
void SetVariant(const Json& json, Target target);
void SetVariant(Cell value, Target target);
void SetVariant(const Variant& part, Target target);

// Casts a variant, as Convert does any other value.
void ConvertVariant(const Variant& from, Target to, Row& row);

}  // namespace bayou::engine
