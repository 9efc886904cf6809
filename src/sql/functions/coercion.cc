#include "sql/functions/coercion.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/interval_text.h"
#include "base/text.h"
#include "base/text_cursor.h"
#include "sql/functions/cast.h"
#include "sql/functions/emit.h"

namespace bayou::sql {
namespace {

DataType WiderDecimal(const DataType& left, const DataType& right) {
  const int whole = std::max(left.precision() - left.scale(), right.precision() - right.scale());
  const int scale =
      std::min(std::max(left.scale(), right.scale()), DataType::kMaxPrecision - whole);
  return DataType::Decimal(whole + scale, scale);
}

DataType WiderNumber(const DataType& left, const DataType& right) {
  if (left.is_floating() || right.is_floating()) return TypeId::kDouble;
  if (left.is_integral() && right.is_integral()) return std::max(left.id(), right.id());
  return WiderDecimal(DecimalFor(left), DecimalFor(right));
}

std::optional<DataType> PromoteString(const DataType& other) {
  if (other.is_integral()) return TypeId::kLong;
  if (other.is_numeric()) return TypeId::kDouble;
  if (IsAtomic(other)) return other;
  return std::nullopt;
}

std::optional<DataType> WiderNested(const DataType& left, const DataType& right,
                                    WideningRules rules) {
  if (left.fields().size() != right.fields().size()) return std::nullopt;
  Schema fields = left.fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    const Field& other = right.fields()[i];
    const std::optional<DataType> type = WiderType(fields[i].type, other.type, rules);
    if (!type || !(rules.ignore_field_names || SameName(fields[i].name, other.name))) {
      return std::nullopt;
    }
    fields[i].type = *type;
    fields[i].nullable |= other.nullable;
  }
  return left.WithFields(std::move(fields));
}

bool CanCastPrimitive(const DataType& from, const DataType& to) {
  if (from == TypeId::kString) return to != TypeId::kVoid;
  if (IsInterval(from) || IsInterval(to)) {
    const DataType& other = IsInterval(from) ? to : from;
    return from.id() == to.id() || other.is_integral() || other.id() == TypeId::kDecimal;
  }
  if (IsDatetime(from) && IsDatetime(to)) return true;
  if (!from.is_numeric() && !to.is_numeric()) return false;
  const DataType& other = from.is_numeric() ? to : from;
  return other.is_numeric() || other == TypeId::kBoolean || other == TypeId::kTimestamp;
}

bool CanCastFromVariant(const DataType& to) {
  if (!to.is_nested()) return IsAtomic(to);
  if (to.id() == TypeId::kMap && to.key() != TypeId::kString) return false;
  return std::ranges::all_of(to.fields(), CanCastFromVariant, &Field::type);
}

bool CanCastToVariant(const DataType& from) {
  if (from.id() == TypeId::kArray) return CanCastToVariant(from.element());
  return IsAtomic(from) || from == TypeId::kVoid || from == TypeId::kVariant;
}

// The type that a kind stands for when the argument has to be converted.
DataType ConcreteType(std::string_view kind) {
  if (kind == "numeric") return TypeId::kDouble;
  if (kind == "integral") return TypeId::kInteger;
  if (kind == "interval") return TypeId::kDayTimeInterval;
  if (kind == "array") return DataType::Array(TypeId::kVoid);
  if (kind == "map") return DataType::Map(TypeId::kVoid, TypeId::kVoid);
  if (kind == "struct") return DataType::Struct({{"col1", TypeId::kVoid}});

  constexpr std::array<std::pair<std::string_view, TypeId>, 11> kPrimitives = {{
      {"string", TypeId::kString},
      {"int", TypeId::kInteger},
      {"bigint", TypeId::kLong},
      {"double", TypeId::kDouble},
      {"float", TypeId::kFloat},
      {"boolean", TypeId::kBoolean},
      {"binary", TypeId::kBinary},
      {"date", TypeId::kDate},
      {"timestamp", TypeId::kTimestamp},
      {"timestamp_ntz", TypeId::kTimestampNtz},
      {"variant", TypeId::kVariant},
  }};
  for (const auto& [name, id] : kPrimitives) {
    if (name == kind) return id;
  }
  FailInternally(Format("Unknown kind of parameter {}", kind));
}

bool IsOfKind(const DataType& type, std::string_view kind) {
  if (kind == "any") return true;
  if (kind == "numeric") return type.is_numeric();
  if (kind == "integral") return type.is_integral();
  if (kind == "interval") return IsInterval(type);
  return type.id() == ConcreteType(kind).id();
}

bool ConvertsToKind(const DataType& from, std::string_view kind) {
  if (from == TypeId::kVoid) return true;
  if (kind == "integral" || kind == "interval") return false;
  const DataType to = ConcreteType(kind);
  if (from == TypeId::kString) return IsAtomic(to);
  if (to == TypeId::kString) return IsAtomic(from) || IsInterval(from) || from == TypeId::kVariant;
  return (from.is_numeric() && to.is_numeric()) || (IsDatetime(from) && IsDatetime(to));
}

}  // namespace

bool IsDatetime(const DataType& type) {
  return type.id() >= TypeId::kDate && type.id() <= TypeId::kTimestampNtz;
}

bool IsAtomic(const DataType& type) {
  return type.id() >= TypeId::kBoolean && type.id() <= TypeId::kTimestampNtz;
}

bool Contains(const DataType& type, TypeId id) {
  return type.id() == id || std::ranges::any_of(type.fields(), [&](const Field& field) {
           return Contains(field.type, id);
         });
}

bool IsOrderable(const DataType& type) {
  return !Contains(type, TypeId::kMap) && !Contains(type, TypeId::kVariant);
}

DataType AsNullable(const DataType& type) {
  if (!type.is_nested() || type.id() == TypeId::kVariant) return type;
  Schema fields = type.fields();
  for (Field& field : fields) {
    field.type = AsNullable(field.type);
    field.nullable = type.id() != TypeId::kMap || &field != fields.data();
  }
  return type.WithFields(std::move(fields));
}

bool SameStructure(const DataType& left, const DataType& right) {
  if (!left.is_nested() || left.id() != right.id()) return left == right;
  return std::ranges::equal(left.fields(), right.fields(), SameStructure, &Field::type,
                            &Field::type);
}

bool Holds(const DataType& type, int64_t number) {
  if (type == TypeId::kByte) return std::in_range<int8_t>(number);
  if (type == TypeId::kShort) return std::in_range<int16_t>(number);
  return type == TypeId::kLong || std::in_range<int32_t>(number);
}

DataType DecimalFor(const DataType& type) {
  switch (type.id()) {
    case TypeId::kByte:
      return DataType::Decimal(3, 0);
    case TypeId::kShort:
      return DataType::Decimal(5, 0);
    case TypeId::kInteger:
      return DataType::Decimal(10, 0);
    case TypeId::kLong:
      return DataType::Decimal(20, 0);
    case TypeId::kFloat:
      return DataType::Decimal(14, 7);
    case TypeId::kDouble:
      return DataType::Decimal(30, 15);
    default:
      return type;
  }
}

DataType DecimalFor(const Term& term) {
  const auto* number = term.literal ? std::get_if<int64_t>(&*term.literal) : nullptr;
  if (!number || term.is_cast || term.type == TypeId::kByte) return DecimalFor(term.type);
  return DataType::Decimal(static_cast<int>(std::to_string(*number).size()) - (*number < 0), 0);
}

bool CanCast(const DataType& from, const DataType& to) {
  if (from == to || from == TypeId::kVoid) return true;
  if (to == TypeId::kString) return true;
  if (from == CalendarIntervalType()) return false;
  if (from == TypeId::kVariant) return CanCastFromVariant(to);
  if (to == TypeId::kVariant) return CanCastToVariant(from);
  if (!from.is_nested() && !to.is_nested()) return CanCastPrimitive(from, to);
  return from.id() == to.id() &&
         std::ranges::equal(from.fields(), to.fields(), CanCast, &Field::type, &Field::type);
}

std::optional<DataType> WiderType(const DataType& left, const DataType& right,
                                  WideningRules rules) {
  if (right == TypeId::kVoid || (left == right && !left.is_nested())) return left;
  if (left == TypeId::kVoid) return right;
  if (left.is_numeric() && right.is_numeric()) {
    DataType wider = WiderNumber(left, right);
    const bool has_decimal = left.id() == TypeId::kDecimal || right.id() == TypeId::kDecimal;
    const bool holds_integer =
        (wider == left && right.is_integral()) || (wider == right && left.is_integral());
    if (has_decimal && !rules.widen_decimals && !holds_integer) return std::nullopt;
    return wider;
  }
  if (IsDatetime(left) && IsDatetime(right)) {
    const bool has_zone = left == TypeId::kTimestamp || right == TypeId::kTimestamp;
    return has_zone ? TypeId::kTimestamp : TypeId::kTimestampNtz;
  }
  if (rules.promote_strings && left == TypeId::kString) return PromoteString(right);
  if (rules.promote_strings && right == TypeId::kString) return PromoteString(left);
  if (left.id() != right.id()) return std::nullopt;
  if (left.is_nested()) return WiderNested(left, right, rules);
  return DataType::Interval(left.id(), std::min(left.first_unit(), right.first_unit()),
                            std::max(left.last_unit(), right.last_unit()));
}

std::optional<DataType> CommonType(std::span<const DataType> types, bool promote_strings) {
  std::optional<DataType> common = TypeId::kVoid;
  for (const DataType& type : types) {
    common = WiderType(*common, type, {.promote_strings = promote_strings});
    if (!common) break;
  }
  return common;
}

std::optional<DataType> ImplicitType(const DataType& from, std::string_view kind) {
  std::optional<DataType> first_conversion;
  for (TextCursor cursor(kind); !cursor.AtEnd(); cursor.Take('|')) {
    const std::string_view choice = cursor.TakeUntil("|");
    if (choice.starts_with("only ")) {
      const std::string_view exact = choice.substr(choice.find(' ') + 1);
      if (IsOfKind(from, exact)) return from;
      if (!first_conversion && from == TypeId::kVoid) first_conversion = ConcreteType(exact);
      continue;
    }
    if (IsOfKind(from, choice)) return from;
    if (!first_conversion && ConvertsToKind(from, choice)) first_conversion = ConcreteType(choice);
  }
  return first_conversion;
}

}  // namespace bayou::sql
