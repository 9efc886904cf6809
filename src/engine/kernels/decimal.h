// Exact decimal arithmetic. A result is rounded half up, and empty if its type cannot hold it.

#pragma once

#include <optional>

#include "base/number_text.h"
#include "base/type.h"
#include "base/value.h"
#include "engine/kernels/batch.h"

namespace bayou::engine {

struct Decimal {
  Int128 unscaled = 0;
  int scale = 0;

  // From a decimal or an integer.
  static Decimal Of(Cell cell) {
    return {cell.exact(), cell.type().id() == TypeId::kDecimal ? cell.type().scale() : 0};
  }
};

// PowerOfTen, by a table.
Int128 TenTo(int exponent);

// `divisor` is not zero.
Int128 DivideRounding(Int128 dividend, Int128 divisor, Rounding rounding);

double ToDouble(Decimal number);
// Any finite number, whatever its type.
BigDecimal ToBigDecimal(Cell number);

std::optional<Int128> Rescale(Decimal number, const DataType& type);
std::optional<Int128> Add(Decimal left, Decimal right, const DataType& type);
std::optional<Int128> Multiply(Decimal left, Decimal right, const DataType& type);

// In these, `right` is not zero.
std::optional<Int128> Divide(Decimal left, Decimal right, const DataType& type);
// The quotient without its fraction.
std::optional<Int128> Quotient(Decimal left, Decimal right);
// It has the sign of `left`.
std::optional<Int128> Remainder(Decimal left, Decimal right, const DataType& type);

// Writes a result, or throws NUMERIC_VALUE_OUT_OF_RANGE if there is none.
void SetDecimalOrFail(std::optional<Int128> unscaled, Target target);

// Of TINYINT, SMALLINT, INT or BIGINT.
inline int BitWidth(const DataType& type) {
  return 8 << (static_cast<int>(type.id()) - static_cast<int>(TypeId::kByte));
}

// Whether an integer or interval type can hold `number`.
bool HoldsInteger(const DataType& type, Int128 number);
// Writes an integer or an interval, or throws Spark's error for an overflow.
void SetIntegerOrFail(Int128 number, Target target);

}  // namespace bayou::engine
