// Ruling rows out by what is known about their columns. Files and row groups share this.

#pragma once

#include <functional>
#include <optional>

#include "base/predicate.h"
#include "base/value.h"

namespace bayou {

// The order of a Predicate's values.
struct ValueLess {
  bool operator()(const Value& left, const Value& right) const { return Compare(left, right) < 0; }
};

// What may be in one column of some rows. The default rules nothing out.
struct ColumnRange {
  // The range of a column that holds only `value`, which may be NULL.
  static ColumnRange Constant(const Value& value);

  bool may_be_null = true;
  bool may_have_value = true;
  // No value lies outside these, by Compare. Neither is NULL.
  std::optional<Value> min;
  std::optional<Value> max;
};

// False only if no row can meet `predicate`.
bool MayMatch(const Predicate& predicate,
              const std::function<ColumnRange(const ColumnPath&)>& range_of);

// `left` and `right`, without needless nesting.
Predicate Both(Predicate left, Predicate right);

}  // namespace bayou
