#include "engine/kernels/schema_inference.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace bayou::engine {
namespace {

DataType MergeNumbers(const DataType& left, const DataType& right) {
  const auto as_decimal = [](const DataType& type) {
    return type.is_integral() ? DataType::Decimal(20, 0) : type;
  };
  if (left.is_floating() || right.is_floating()) return TypeId::kDouble;
  const DataType first = as_decimal(left);
  const DataType second = as_decimal(right);
  const int scale = std::max(first.scale(), second.scale());
  const int precision =
      scale + std::max(first.precision() - first.scale(), second.precision() - second.scale());
  return precision > DataType::kMaxPrecision ? TypeId::kDouble
                                             : DataType::Decimal(precision, scale);
}

}  // namespace

DataType MergeInferred(const DataType& left, const DataType& right, TypeId fallback) {
  if (left == right || right == TypeId::kVoid) return left;
  if (left == TypeId::kVoid) return right;
  if (left.is_numeric() && right.is_numeric()) return MergeNumbers(left, right);
  if (left.id() != right.id() || !left.is_nested()) return fallback;

  Schema fields = left.fields();
  for (const Field& field : right.fields()) {
    const auto place = std::ranges::lower_bound(fields, field.name, {}, &Field::name);
    if (place != fields.end() && place->name == field.name) {
      place->type = MergeInferred(place->type, field.type, fallback);
    } else {
      fields.insert(place, field);
    }
  }
  return left.WithFields(std::move(fields));
}

std::string SpellInferred(const DataType& type, std::string_view struct_word,
                          std::string_view void_word) {
  if (type.id() == TypeId::kVoid) return std::string(void_word);
  if (type.id() == TypeId::kArray)
    return Format("ARRAY<{}>", SpellInferred(type.element(), struct_word, void_word));
  if (type.id() != TypeId::kStruct) return ToUpper(type.ToString());
  std::vector<std::string> fields;
  for (const Field& field : type.fields()) {
    fields.push_back(SpellName(field.name) + ": " +
                     SpellInferred(field.type, struct_word, void_word));
  }
  return Format("{}<{}>", struct_word, Join(fields, ", "));
}

}  // namespace bayou::engine
