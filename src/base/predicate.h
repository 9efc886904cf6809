#pragma once

#include <string>
#include <vector>

#include "base/value.h"

namespace bayou {

// A column, then the struct fields below it.
using ColumnPath = std::vector<std::string>;

// A condition that holds for every row that a statement can select, and maybe for others. It is
// all that file skipping and conflict detection know of a statement. There is no NOT, so kTrue can
// stand for any part that has no form here.
struct Predicate {
  enum class Kind {
    kTrue,
    kAnd,  // Of `children`.
    kOr,   // Of `children`; false if there are none.
    kIsNull,
    kIsNotNull,
    kIn,  // `column` is one of `values`, which are sorted. Equality is kIn with one value.
    kNotEqual,
    kLess,
    kLessOrEqual,
    kGreater,
    kGreaterOrEqual,
  };

  Kind kind = Kind::kTrue;
  ColumnPath column;          // Logical names, spelled as in the table's schema.
  std::vector<Value> values;  // Of the column's own type, and never NULL.
  std::vector<Predicate> children;
};

}  // namespace bayou
