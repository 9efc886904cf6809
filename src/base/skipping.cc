#include "base/skipping.h"

#include <algorithm>
#include <utility>

namespace bayou {
namespace {

using Kind = Predicate::Kind;

bool MayHoldOneOf(const ColumnRange& range, const std::vector<Value>& sorted) {
  const auto below_min = [&](const Value& value) {
    return range.min && Compare(value, *range.min) < 0;
  };
  const auto first = std::ranges::partition_point(sorted, below_min);
  return first != sorted.end() && (!range.max || Compare(*first, *range.max) <= 0);
}

bool MayMatchRange(const Predicate& predicate, const ColumnRange& range) {
  if (predicate.kind == Kind::kIsNull) return range.may_be_null;
  if (!range.may_have_value) return false;

  const std::vector<Value>& values = predicate.values;
  switch (predicate.kind) {
    case Kind::kIn:
      return MayHoldOneOf(range, values);
    case Kind::kNotEqual:
      return !range.min || !range.max || Compare(*range.min, values[0]) != 0 ||
             Compare(*range.max, values[0]) != 0;
    case Kind::kLess:
      return !range.min || Compare(*range.min, values[0]) < 0;
    case Kind::kLessOrEqual:
      return !range.min || Compare(*range.min, values[0]) <= 0;
    case Kind::kGreater:
      return !range.max || Compare(*range.max, values[0]) > 0;
    case Kind::kGreaterOrEqual:
      return !range.max || Compare(*range.max, values[0]) >= 0;
    default:
      return true;
  }
}

}  // namespace

ColumnRange ColumnRange::Constant(const Value& value) {
  if (IsNull(value)) return {.may_have_value = false};
  return {.may_be_null = false, .min = value, .max = value};
}

bool MayMatch(const Predicate& predicate,
              const std::function<ColumnRange(const ColumnPath&)>& range_of) {
  const auto may_match = [&](const Predicate& child) { return MayMatch(child, range_of); };
  switch (predicate.kind) {
    case Kind::kTrue:
      return true;
    case Kind::kAnd:
      return std::ranges::all_of(predicate.children, may_match);
    case Kind::kOr:
      return std::ranges::any_of(predicate.children, may_match);
    default:
      return MayMatchRange(predicate, range_of(predicate.column));
  }
}

Predicate Both(Predicate left, Predicate right) {
  if (left.kind == Kind::kTrue) return right;
  if (right.kind == Kind::kTrue) return left;
  if (left.kind != Kind::kAnd) {
    Predicate first = std::exchange(left, {.kind = Kind::kAnd});
    left.children.push_back(std::move(first));
  }
  left.children.push_back(std::move(right));
  return left;
}

}  // namespace bayou
