// Reading what Arrow's C interface hands over.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/column.h"
#include "base/type.h"
#include "bayou/arrow.h"

namespace bayou {

// Copies arrays of one Arrow type into columns of the matching Spark type. Unsigned integers widen,
// and times become microseconds, rounded down. Several threads may use it at once.
class ArrowImporter {
 public:
  // Throws UNSUPPORTED_ARROWTYPE if Spark has no such type.
  explicit ArrowImporter(const ArrowSchema& schema);

  const Field& field() const { return field_; }
  // For a struct: one for each of its fields.
  const std::vector<ArrowImporter>& children() const { return children_; }

  // Appends `count` rows of `array` from `first` on.
  void Append(const ArrowArray& array, int64_t first, size_t count, Column& out) const;

 private:
  enum class Layout {
    kNull,
    kBits,
    kNumbers,
    kStrings,
    kStringViews,
    kFixedBinary,
    kList,
    kFixedList,
    kStruct,
    kDictionary,
  };

  bool ParsePlain(const std::string& format);
  bool ParseTemporal(const std::string& format);
  bool ParseSized(const std::string& format);
  bool ParseNested(const ArrowSchema& schema);

  // In these, `start` includes the array's own offset, and `nulls` is empty or a flag for each row.
  void AppendValues(const ArrowArray& array, int64_t start, size_t count, Bytes nulls,
                    Column& out) const;
  void AppendNumbers(const ArrowArray& array, int64_t start, size_t count, Bytes nulls,
                     Column& out) const;
  void AppendRanges(const ArrowArray& array, int64_t start, size_t count, Column& out) const;
  void AppendElements(const ArrowArray& array, int64_t first, size_t count, Column& out) const;
  void AppendLookups(const ArrowArray& array, int64_t start, size_t count, Column& out) const;
  int64_t IntegerAt(const void* buffer, int64_t position) const;

  Field field_;
  Layout layout_ = Layout::kNumbers;
  // The bytes of a number, an offset or a dictionary index; or the size of a fixed binary or list.
  size_t width_ = 0;
  bool unsigned_ = false;
  // What turns a temporal value into Spark's unit.
  int64_t multiplier_ = 1;
  int64_t divisor_ = 1;
  std::vector<ArrowImporter> children_;
};

}  // namespace bayou
