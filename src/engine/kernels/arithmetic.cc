// Operators that DuckDB lacks, or for which it has other results or errors.

#include <bit>
#include <cmath>
#include <functional>

#include "engine/kernels/decimal.h"
#include "engine/kernels/row.h"

namespace bayou::engine {
namespace {

bool IsDecimal(Cell cell) { return cell.type().id() == TypeId::kDecimal; }

bool IsZero(Cell number) {
  return number.type().is_floating() ? number.real() == 0 : number.exact() == 0;
}

// Whether the second argument can divide. If not, it throws, unless the row is to be NULL.
bool CheckDivisor(const Row& row, std::string_view error_class) {
  if (!IsZero(row[1])) return true;
  if (row.lenient()) return false;
  Fail(error_class, "Division by zero. try_divide and try_mod give NULL instead.");
}

template <typename Operator>
void OnIntegersOrReals(Row& row) {
  if (row[0].type().is_floating())
    return row.result().SetReal(Operator()(row[0].real(), row[1].real()));
  SetIntegerOrFail(Operator()(row[0].exact(), row[1].exact()), row.result());
}

template <int kSign>
void AddOrSubtract(Row& row) {
  if (IsDecimal(row[0])) {
    Decimal right = Decimal::Of(row[1]);
    right.unscaled *= kSign;
    return SetDecimalOrFail(Add(Decimal::Of(row[0]), right, row.result().type()), row.result());
  }
  OnIntegersOrReals<std::conditional_t<kSign == 1, std::plus<>, std::minus<>>>(row);
}

void MultiplyNumbers(Row& row) {
  if (!IsDecimal(row[0])) return OnIntegersOrReals<std::multiplies<>>(row);
  SetDecimalOrFail(Multiply(Decimal::Of(row[0]), Decimal::Of(row[1]), row.result().type()),
                   row.result());
}

void DivideNumbers(Row& row) {
  if (!CheckDivisor(row, "DIVIDE_BY_ZERO")) return;
  if (!IsDecimal(row[0])) return row.result().SetReal(row[0].real() / row[1].real());
  SetDecimalOrFail(Divide(Decimal::Of(row[0]), Decimal::Of(row[1]), row.result().type()),
                   row.result());
}

void DivideToInteger(Row& row) {
  CheckDivisor(row, "DIVIDE_BY_ZERO");
  const std::optional<Int128> quotient = Quotient(Decimal::Of(row[0]), Decimal::Of(row[1]));
  SetIntegerOrFail(quotient.value_or(TenTo(DataType::kMaxPrecision)), row.result());
}

// With `kPositive`, a negative remainder has the divisor added, and is divided again.
template <bool kPositive>
void Modulo(Row& row) {
  if (!CheckDivisor(row, "REMAINDER_BY_ZERO")) return;
  const Target result = row.result();
  if (row[0].type().is_floating()) {
    const double rest = std::fmod(row[0].real(), row[1].real());
    result.SetReal(kPositive && rest < 0 ? std::fmod(rest + row[1].real(), row[1].real()) : rest);
  } else if (IsDecimal(row[0])) {
    const Decimal divisor = Decimal::Of(row[1]);
    std::optional<Int128> rest = Remainder(Decimal::Of(row[0]), divisor, result.type());
    if (kPositive && rest < 0 && divisor.unscaled > 0) {
      rest = Add({*rest, result.type().scale()}, divisor, result.type());
    }
    SetDecimalOrFail(rest, result);
  } else {
    const int64_t divisor = row[1].integer();
    const int64_t rest = divisor == -1 ? 0 : row[0].integer() % divisor;
    result.SetInteger(kPositive && rest < 0 && divisor > 0 ? rest + divisor : rest);
  }
}

void Negate(Row& row) {
  if (!row[0].type().is_nested()) return SetIntegerOrFail(-row[0].exact(), row.result());
  for (size_t i = 0; i < row[0].type().fields().size(); ++i) {
    SetIntegerOrFail(-row[0].field(i).exact(), row.result().Field(i));
  }
}

void Abs(Row& row) {
  SetIntegerOrFail(row[0].integer() < 0 ? -row[0].exact() : row[0].exact(), row.result());
}

template <bool kDivides>
void ScaleInterval(Row& row) {
  if (kDivides && !CheckDivisor(row, "INTERVAL_DIVIDED_BY_ZERO")) return;
  std::optional<Int128> scaled;
  if (row[1].type().is_floating()) {
    const auto interval = static_cast<double>(row[0].integer());
    const double real = std::round(kDivides ? interval / row[1].real() : interval * row[1].real());
    if (std::abs(real) < 1e30) scaled = static_cast<Int128>(real);
  } else {
    const DataType whole = DataType::Decimal(DataType::kMaxPrecision, 0);
    scaled = (kDivides ? Divide : Multiply)(Decimal::Of(row[0]), Decimal::Of(row[1]), whole);
  }
  SetIntegerOrFail(scaled.value_or(TenTo(DataType::kMaxPrecision)), row.result());
}

// As in Java, only the low bits of the distance count.
int ShiftDistance(const Row& row) {
  return static_cast<int>(row[1].integer() & (BitWidth(row[0].type()) - 1));
}

void SetTruncated(uint64_t bits, Target target) {
  target.SetInteger(target.type().id() == TypeId::kInteger ? static_cast<int32_t>(bits)
                                                           : static_cast<int64_t>(bits));
}

void ShiftLeft(Row& row) { SetTruncated(row[0].integer() << ShiftDistance(row), row.result()); }
void ShiftRight(Row& row) { row.result().SetInteger(row[0].integer() >> ShiftDistance(row)); }

void ShiftRightUnsigned(Row& row) {
  const uint64_t bits = row[0].integer() & (UINT64_MAX >> (64 - BitWidth(row[0].type())));
  SetTruncated(bits >> ShiftDistance(row), row.result());
}

// Spark counts in 64 bits, whatever the type.
void BitCount(Row& row) {
  row.result().SetInteger(std::popcount(static_cast<uint64_t>(row[0].integer())));
}

void BitGet(Row& row) {
  const int64_t position = row[1].integer();
  if (position < 0 || position >= BitWidth(row[0].type())) {
    Fail("INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE", "A {} has no bit {}.",
         row[0].type().ToString(), position);
  }
  row.result().SetInteger(row[0].integer() >> position & 1);
}

constexpr Kernel kKernels[] = {
    {"add", AddOrSubtract<1>},
    {"subtract", AddOrSubtract<-1>},
    {"multiply", MultiplyNumbers},
    {"divide", DivideNumbers},
    {"div", DivideToInteger},
    {"remainder", Modulo<false>},
    {"pmod", Modulo<true>},
    {"negate", Negate},
    {"abs", Abs},
    {"multiply_interval", ScaleInterval<false>},
    {"divide_interval", ScaleInterval<true>},
    {"shiftleft", ShiftLeft},
    {"shiftright", ShiftRight},
    {"shiftrightunsigned", ShiftRightUnsigned},
    {"bit_count", BitCount},
    {"bit_get", BitGet},
};

}  // namespace

Kernels ArithmeticKernels() { return kKernels; }

}  // namespace bayou::engine
