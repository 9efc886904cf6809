// Spark's rules, in ANSI mode, for which types convert to which.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "sql/functions/term.h"

namespace bayou::sql {

bool IsDatetime(const DataType& type);
// Neither nested, an interval nor void.
bool IsAtomic(const DataType& type);
// Whether `type` is `id`, or holds it at any depth.
bool Contains(const DataType& type, TypeId id);
// Maps and variants have no order and no equality.
bool IsOrderable(const DataType& type);

// `type`, with NULL allowed in all of its parts but the keys of maps.
DataType AsNullable(const DataType& type);

// Whether two types differ in nothing but the names of fields.
bool SameStructure(const DataType& left, const DataType& right);

// Whether the integral `type` can hold `number`.
bool Holds(const DataType& type, int64_t number);

// The decimal that Spark takes a numeric type for.
DataType DecimalFor(const DataType& type);
// Likewise, but an integer literal needs only its own digits.
DataType DecimalFor(const Term& term);

bool CanCast(const DataType& from, const DataType& to);

struct WideningRules {
  bool promote_strings = true;
  // Comparisons match struct fields by position, whatever their names.
  bool ignore_field_names = false;
  // Without it, a decimal meets only an integer type that it can hold.
  bool widen_decimals = true;
};

std::optional<DataType> WiderType(const DataType& left, const DataType& right,
                                  WideningRules rules = {});

// What an argument of type `from` becomes for a parameter of this kind, if anything. A kind is the
// name of a primitive type, any, numeric, integral, interval, array, map, struct or variant, or
// several of them with "|" between. "only date" converts nothing but a bare NULL.
std::optional<DataType> ImplicitType(const DataType& from, std::string_view kind);

}  // namespace bayou::sql
