#pragma once

#include <cstdint>
#include <span>

#include "base/column.h"
#include "base/type.h"
#include "parquet/format/schema.h"
#include "parquet/format/values.h"
#include "parquet/read/source_file.h"

namespace bayou::parquet {

// Turns the physical values of a leaf into those of a primitive type, with Delta's widenings.
class Converter {
 public:
  // Fails if the leaf cannot hold that type. `leaf` and `calendar` must outlive this object.
  Converter(const Node& leaf, DataType type, const LegacyCalendar& calendar);

  const DataType& type() const { return type_; }
  // Whether ancient values are moved from the Julian calendar.
  bool rebases() const { return rebases_; }

  // Extends `out.values` and `out.offsets`. The caller then adds the NULL flags.
  void Append(const Values& values, Column& out) const;

 private:
  enum class Method { kCopy, kBytes, kFloatToDouble, kIntegerToDouble, kInteger };

  bool PlanInteger();
  bool PlanDecimal();
  bool PlanTime();
  [[noreturn]] void FailMismatch(const char* problem) const;

  template <typename Wide>
  void AppendIntegers(const Values& values, Column& out) const;
  template <typename Wide>
  void LoadIntegers(const Values& values, Wide* numbers) const;
  int64_t Rebase(int64_t time) const;

  const Node* leaf_;
  DataType type_;
  const LegacyCalendar* calendar_;
  Method method_ = Method::kCopy;
  // kInteger scales each number, and then checks it against the type's greatest value.
  Int128 multiplier_ = 1;
  int64_t divisor_ = 1;
  Int128 limit_ = 0;
  bool rebases_ = false;
};

// Extends `out.values` and `out.offsets` by some rows of `source`, which is not nested.
void AppendValuesAt(const Column& source, std::span<const uint32_t> rows, Column& out);

}  // namespace bayou::parquet
