// Writes variants, with the widths that Spark would choose.

#include <algorithm>
#include <bit>
#include <map>

#include "base/error.h"
#include "base/number_text.h"
#include "engine/kernels/json_tree.h"
#include "engine/kernels/variant.h"

namespace bayou::engine {
namespace {

using enum VariantPrimitive;

std::string LittleEndian(Int128 number, size_t width) {
  return {reinterpret_cast<const char*>(&number), width};
}

size_t WidthOf(size_t number) { return std::max<size_t>((std::bit_width(number) + 7) / 8, 1); }

std::string Header(VariantBasicType type, size_t details) {
  return {static_cast<char>(details << 2 | static_cast<size_t>(type))};
}

std::string Primitive(VariantPrimitive type, Int128 bits = 0, size_t width = 0) {
  return Header(VariantBasicType::kPrimitive, static_cast<size_t>(type)) +
         LittleEndian(bits, width);
}

std::string Integer(int64_t number) {
  if (number == static_cast<int8_t>(number)) return Primitive(kInt8, number, 1);
  if (number == static_cast<int16_t>(number)) return Primitive(kInt16, number, 2);
  if (number == static_cast<int32_t>(number)) return Primitive(kInt32, number, 4);
  return Primitive(kInt64, number, 8);
}

std::string Decimal(Int128 unscaled, int scale) {
  const auto fits = [&](int digits) {
    return scale <= digits && unscaled < PowerOfTen(digits) && unscaled > -PowerOfTen(digits);
  };
  if (fits(9)) return Primitive(kDecimal4, scale, 1) + LittleEndian(unscaled, 4);
  if (fits(18)) return Primitive(kDecimal8, scale, 1) + LittleEndian(unscaled, 8);
  return Primitive(kDecimal16, scale, 1) + LittleEndian(unscaled, 16);
}

std::string Double(double number) { return Primitive(kDouble, std::bit_cast<int64_t>(number), 8); }

std::string String(std::string_view text) {
  constexpr size_t kLongestShort = 63;
  if (text.size() <= kLongestShort)
    return Header(VariantBasicType::kShortString, text.size()).append(text);
  return Primitive(kString, text.size(), 4).append(text);
}

// An integer if it is one, a decimal if it has no exponent and fits, and otherwise a double.
std::string Number(std::string_view text) {
  if (const std::optional<int64_t> integer = ParseInteger(text)) return Integer(*integer);
  if (text.find_first_not_of("-.0123456789") == std::string_view::npos) {
    const BigDecimal number = *BigDecimal::Parse(text);
    const auto scale = static_cast<int>(std::min<int64_t>(number.scale, DataType::kMaxPrecision));
    const std::optional<Int128> unscaled = number.ToUnscaled(DataType::kMaxPrecision, scale);
    if (unscaled && scale == number.scale) return Decimal(*unscaled, scale);
  }
  return Double(*ParseDouble(text));
}

class Builder {
 public:
  template <typename Source>
  void Write(const Source& source, Target target) {
    constexpr size_t kLargest = 128 << 20;
    const std::string value = Encode(source);
    if (value.size() > kLargest)
      Fail("VARIANT_SIZE_LIMIT", "A variant cannot be larger than 128 MiB.");
    target.Field(0).SetText(value);
    target.Field(1).SetText(Metadata());
  }

 private:
  // Encodes `count` parts. `key_of` is called only for an object.
  template <typename KeyOf, typename PartOf>
  std::string Container(bool is_object, size_t count, const KeyOf& key_of, const PartOf& part_of) {
    struct Entry {
      std::string_view key;
      size_t id;
      size_t offset;
    };
    std::vector<Entry> entries;
    std::string values;
    size_t largest_id = 0;
    for (size_t i = 0; i < count; ++i) {
      const std::string_view key = is_object ? key_of(i) : "";
      entries.push_back({key, is_object ? IdOf(key) : 0, values.size()});
      largest_id = std::max(largest_id, entries.back().id);
      values += Encode(part_of(i));
    }
    if (is_object) {
      std::ranges::sort(entries, {}, &Entry::key);
      if (const auto twice = std::ranges::adjacent_find(entries, {}, &Entry::key);
          twice != entries.end()) {
        Fail("VARIANT_DUPLICATE_KEY", "An object of a variant has the key '{}' twice.", twice->key);
      }
    }

    const bool is_large = count > UINT8_MAX;
    const size_t id_width = is_object ? WidthOf(largest_id) : 0;
    const size_t offset_width = WidthOf(values.size());
    std::string bytes = is_object
                            ? Header(VariantBasicType::kObject,
                                     is_large << 4 | (id_width - 1) << 2 | (offset_width - 1))
                            : Header(VariantBasicType::kArray, is_large << 2 | (offset_width - 1));
    bytes += LittleEndian(count, is_large ? 4 : 1);
    for (const Entry& entry : entries) {
      bytes += LittleEndian(entry.id, id_width);
    }
    for (const Entry& entry : entries) {
      bytes += LittleEndian(entry.offset, offset_width);
    }
    return bytes + LittleEndian(values.size(), offset_width) + values;
  }

  std::string Encode(const Json& json) {
    switch (json.kind) {
      case Json::Kind::kNull:
        return Primitive(kNull);
      case Json::Kind::kBoolean:
        return Primitive(json.text == "true" ? kTrue : kFalse);
      case Json::Kind::kNumber:
        return Number(json.text);
      case Json::Kind::kString:
        return String(json.text);
      default:
        return Container(
            json.kind == Json::Kind::kObject, json.children.size(),
            [&](size_t i) { return json.children[i].key; },
            [&](size_t i) -> const Json& { return json.children[i]; });
    }
  }

  std::string Encode(const Variant& variant) {
    if (!variant.is_object() && !variant.is_array()) return std::string(variant.scalar_bytes());
    const std::vector<Variant> parts = variant.Parts();
    return Container(
        variant.is_object(), parts.size(), [&](size_t i) { return variant.key(i); },
        [&](size_t i) { return parts[i]; });
  }

  std::string EncodeNested(Cell value) {
    const DataType& type = value.type();
    if (type.id() == TypeId::kVariant) return Encode(Variant(value));
    if (type.id() == TypeId::kStruct) {
      return Container(
          true, type.fields().size(),
          [&](size_t i) -> std::string_view { return type.fields()[i].name; },
          [&](size_t i) { return value.field(i); });
    }
    const bool is_map = type.id() == TypeId::kMap;
    return Container(
        is_map, value.size(), [&](size_t i) { return value[i].text(); },
        [&](size_t i) { return is_map ? value.value(i) : value[i]; });
  }

  std::string Encode(Cell value) {
    if (value.is_null()) return Primitive(kNull);
    switch (value.type().id()) {
      case TypeId::kBoolean:
        return Primitive(value.truth() ? kTrue : kFalse);
      case TypeId::kFloat:
        return Primitive(kFloat, std::bit_cast<int32_t>(static_cast<float>(value.real())), 4);
      case TypeId::kDouble:
        return Double(value.real());
      case TypeId::kDecimal:
        return Decimal(value.decimal(), value.type().scale());
      case TypeId::kString:
        return String(value.text());
      case TypeId::kBinary:
        return Primitive(kBinary, value.text().size(), 4).append(value.text());
      case TypeId::kDate:
        return Primitive(kDate, value.integer(), 4);
      case TypeId::kTimestamp:
        return Primitive(kTimestamp, value.integer(), 8);
      case TypeId::kTimestampNtz:
        return Primitive(kTimestampNtz, value.integer(), 8);
      default:
        return value.type().is_nested() ? EncodeNested(value) : Integer(value.integer());
    }
  }

  size_t IdOf(std::string_view key) {
    const auto [entry, is_new] = ids_.emplace(key, ids_.size());
    if (is_new) key_ends_.push_back(keys_.append(key).size());
    return entry->second;
  }

  std::string Metadata() const {
    constexpr size_t kVersion = 1;
    const size_t width = WidthOf(std::max(keys_.size(), ids_.size()));
    std::string bytes = LittleEndian((width - 1) << 6 | kVersion, 1) +
                        LittleEndian(ids_.size(), width) + LittleEndian(0, width);
    for (const size_t end : key_ends_) {
      bytes += LittleEndian(end, width);
    }
    return bytes + keys_;
  }

  std::map<std::string_view, size_t> ids_;
  std::string keys_;
  std::vector<size_t> key_ends_;
};

}  // namespace

void SetVariant(const Json& json, Target target) { Builder().Write(json, target); }
void SetVariant(Cell value, Target target) { Builder().Write(value, target); }
void SetVariant(const Variant& part, Target target) { Builder().Write(part, target); }

}  // namespace bayou::engine
