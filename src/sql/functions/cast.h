// Conversions between types. A cast to the term's own type computes nothing.

#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "sql/functions/term.h"

namespace bayou::sql {

enum class CastMode {
  // CAST, and the conversions that coercion adds: a value that does not fit is an error.
  kAnsi,
  // TRY_CAST: such a value is NULL.
  kTry,
};

// Structs convert by position. Throws DATATYPE_MISMATCH if Spark has no such cast.
Term Cast(const Term& term, const DataType& type, Context& context,
          CastMode mode = CastMode::kAnsi);

// Converts a value that is about to be stored in `column`, as Delta does: like CAST, but an
// overflow has its own class, which for UPDATE and MERGE is DELTA_CAST_OVERFLOW_IN_TABLE_WRITE.
// Checks neither NOT NULL nor the length of text.
Term StoreAssign(const Term& term, const DataType& type, std::string_view column, Context& context,
                 std::string_view overflow_class = "CAST_OVERFLOW_IN_TABLE_INSERT");

// Fits a string into VARCHAR(length), or into CHAR(length) if `pad` is set. Only trailing spaces
// may be cut; anything else is DELTA_EXCEED_CHAR_VARCHAR_LIMIT.
Term FitLength(const Term& text, int length, bool pad, std::string_view column);

// The type that a set operation, CASE or `coalesce` converts all of `types` to, if there is one.
// A string and a number meet in a number, unless `promote_strings` is off, as it is for VALUES.
std::optional<DataType> CommonType(std::span<const DataType> types, bool promote_strings = true);

// `term` as the condition of a WHERE, ON, HAVING or WHEN: a boolean, or a bare NULL. Only there
// does its AND or OR skip the operands that a row does not need.
Term Condition(const Term& term);

}  // namespace bayou::sql
