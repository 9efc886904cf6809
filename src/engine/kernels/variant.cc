// Reads variants. They come from tables, so every offset is checked.

#include "engine/kernels/variant.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/calendar.h"
#include "base/datetime_text.h"
#include "base/error.h"
#include "base/unicode.h"
#include "engine/kernels/base64.h"
#include "engine/kernels/cast.h"
#include "engine/kernels/decimal.h"
#include "engine/kernels/json_tree.h"

namespace bayou::engine {
namespace {

using enum VariantPrimitive;

[[noreturn]] void FailMalformed() {
  Fail("MALFORMED_VARIANT", "The bytes of a variant are damaged.");
}

std::string_view Part(std::string_view bytes, size_t start, size_t size) {
  if (start > bytes.size() || size > bytes.size() - start) FailMalformed();
  return bytes.substr(start, size);
}

size_t Unsigned(std::string_view bytes, size_t start, size_t width) {
  size_t number = 0;
  std::ranges::copy(Part(bytes, start, width), reinterpret_cast<char*>(&number));
  return number;
}

Int128 Signed(std::string_view bytes) {
  Int128 number = bytes.back() & 0x80 ? -1 : 0;
  std::ranges::copy(bytes, reinterpret_cast<char*>(&number));
  return number;
}

Scratch IntegerOf(TypeId type, Int128 number) {
  Scratch scalar(type);
  scalar.target().SetInteger(static_cast<int64_t>(number));
  return scalar;
}

Scratch RealOf(TypeId type, double number) {
  Scratch scalar(type);
  scalar.target().SetReal(number);
  return scalar;
}

Scratch TextOf(TypeId type, std::string_view bytes) {
  if (type == TypeId::kString && !IsValidUtf8(bytes)) FailMalformed();
  Scratch scalar(type);
  scalar.target().BorrowText(bytes);
  return scalar;
}

// Spark drops a decimal's trailing zeros when it reads one.
Scratch DecimalOf(std::string_view bytes) {
  Decimal number{Signed(bytes.substr(1)), static_cast<unsigned char>(bytes[0])};
  for (; number.scale > 0 && number.unscaled % 10 == 0; --number.scale) {
    number.unscaled /= 10;
  }
  const auto digits = static_cast<int>(BigDecimal::FromUnscaled(number.unscaled, 0).digits.size());
  const int precision = std::max({digits, number.scale, 1});
  if (precision > DataType::kMaxPrecision) FailMalformed();
  Scratch scalar(DataType::Decimal(precision, number.scale));
  scalar.target().SetDecimal(number.unscaled);
  return scalar;
}

std::string ScalarToJson(Cell value, const TimeZone& zone) {
  const DataType& type = value.type();
  if (type == TypeId::kString) {
    std::string quoted;
    AppendJsonString(value.text(), quoted);
    return quoted;
  }
  if (type == TypeId::kBinary) return '"' + ToBase64(value.text()) + '"';
  if (type == TypeId::kTimestamp) {
    const int64_t minutes = zone.OffsetAt(value.integer()) / (60 * kMicrosPerSecond);
    return Format("\"{}{}{:02}:{:02}\"", SpellTimestamp(zone.ToLocal(value.integer())),
                  minutes < 0 ? '-' : '+', std::abs(minutes) / 60, std::abs(minutes) % 60);
  }
  const bool quoted =
      type.id() >= TypeId::kDate || (type.is_floating() && !std::isfinite(value.real()));
  return quoted ? '"' + Show(value) + '"' : Show(value);
}

}  // namespace

Variant::Variant(Cell cell)
    : Variant(cell.field(0).is_null() ? "" : cell.field(0).text(),
              cell.field(1).is_null() ? "" : cell.field(1).text(), 0) {}

Variant::Variant(std::string_view value, std::string_view metadata, int depth)
    : value_(value), metadata_(metadata), depth_(depth) {
  constexpr int kDeepest = 1001;
  constexpr int kVersion = 1;
  if (value.empty() || metadata.empty() || (metadata[0] & 15) != kVersion || depth > kDeepest)
    FailMalformed();
  if (is_object() || is_array()) {
    const size_t size_width = header() & (is_object() ? 16 : 4) ? 4 : 1;
    layout_.size = Unsigned(value, 1, size_width);
    layout_.ids = 1 + size_width;
    layout_.id_width = is_object() ? (header() >> 2 & 3) + 1 : 0;
    layout_.offsets = layout_.ids + layout_.size * layout_.id_width;
    layout_.offset_width = (header() & 3) + 1;
    layout_.values = layout_.offsets + (layout_.size + 1) * layout_.offset_width;
  }
  value_ = Part(value, 0, EncodedSize());
}

size_t Variant::EncodedSize() const {
  constexpr std::array<size_t, 15> kFixedSizes = {0, 0, 0, 1, 2, 4, 8, 8, 5, 9, 17, 4, 8, 8, 4};
  if (basic_type() == VariantBasicType::kShortString) return 1 + header();
  if (basic_type() != VariantBasicType::kPrimitive) {
    return layout_.values +
           Unsigned(value_, layout_.values - layout_.offset_width, layout_.offset_width);
  }
  if (header() < kFixedSizes.size()) return 1 + kFixedSizes[header()];
  if (header() <= static_cast<unsigned>(kString)) return 5 + Unsigned(value_, 1, 4);
  Fail("UNSUPPORTED_VARIANT_TYPE", "A variant holds a value of the unknown type {}.", header());
}

// Parts that overlapped could make a small value expand without bound.
std::vector<Variant> Variant::Parts() const {
  std::vector<Variant> parts;
  size_t bytes = layout_.values;
  for (size_t i = 0; i < size(); ++i) {
    bytes += parts.emplace_back((*this)[i]).value_.size();
    if (bytes > value_.size()) FailMalformed();
  }
  return parts;
}

Variant Variant::operator[](size_t i) const {
  const size_t start = layout_.values + Unsigned(value_, layout_.offsets + i * layout_.offset_width,
                                                 layout_.offset_width);
  return {value_.substr(std::min(start, value_.size())), metadata_, depth_ + 1};
}

std::string_view Variant::key(size_t i) const {
  const size_t id = Unsigned(value_, layout_.ids + i * layout_.id_width, layout_.id_width);
  const size_t width = (static_cast<unsigned char>(metadata_[0]) >> 6) + 1;
  const size_t count = Unsigned(metadata_, 1, width);
  if (id >= count) FailMalformed();
  const size_t start = Unsigned(metadata_, 1 + (id + 1) * width, width);
  const size_t end = Unsigned(metadata_, 1 + (id + 2) * width, width);
  const std::string_view name = Part(metadata_, 1 + (count + 2) * width + start, end - start);
  if (!IsValidUtf8(name)) FailMalformed();
  return name;
}

// Writers disagree on the order of keys beyond U+FFFF, so this does not rely on it.
std::optional<Variant> Variant::Find(std::string_view name) const {
  for (size_t i = 0; is_object() && i < size(); ++i) {
    if (key(i) == name) return (*this)[i];
  }
  return std::nullopt;
}

Scratch Variant::ToScalar() const {
  const std::string_view bytes = value_.substr(1);
  if (basic_type() == VariantBasicType::kShortString) return TextOf(TypeId::kString, bytes);
  switch (const auto primitive = static_cast<VariantPrimitive>(header())) {
    case kNull:
      return Scratch(TypeId::kVoid);
    case kTrue:
    case kFalse:
      return IntegerOf(TypeId::kBoolean, primitive == kTrue);
    case kDouble:
      return RealOf(TypeId::kDouble, std::bit_cast<double>(static_cast<int64_t>(Signed(bytes))));
    case kFloat:
      return RealOf(TypeId::kFloat, std::bit_cast<float>(static_cast<int32_t>(Signed(bytes))));
    case kDecimal4:
    case kDecimal8:
    case kDecimal16:
      return DecimalOf(bytes);
    case kDate:
      return IntegerOf(TypeId::kDate, Signed(bytes));
    case kTimestamp:
      return IntegerOf(TypeId::kTimestamp, Signed(bytes));
    case kTimestampNtz:
      return IntegerOf(TypeId::kTimestampNtz, Signed(bytes));
    case kBinary:
    case kString:
      return TextOf(primitive == kString ? TypeId::kString : TypeId::kBinary, bytes.substr(4));
    default:
      return IntegerOf(TypeId::kLong, Signed(bytes));
  }
}

std::string Variant::ToJson(const TimeZone& zone) const {
  if (!is_object() && !is_array()) return ScalarToJson(ToScalar().cell(), zone);
  std::string text = is_object() ? "{" : "[";
  const std::vector<Variant> parts = Parts();
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) text += ',';
    if (is_object()) {
      AppendJsonString(key(i), text);
      text += ':';
    }
    text += parts[i].ToJson(zone);
  }
  return text + (is_object() ? '}' : ']');
}

}  // namespace bayou::engine
