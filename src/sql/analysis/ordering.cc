// Sort keys and windows.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "base/calendar.h"
#include "base/error.h"
#include "base/interval_text.h"
#include "base/text.h"
#include "sql/analysis/expressions.h"
#include "sql/functions/cast.h"
#include "sql/functions/coercion.h"
#include "sql/functions/emit.h"
#include "sql/functions/order.h"

namespace bayou::sql::analysis {
namespace {

using BoundKind = ast::FrameBound::Kind;

// One end of a frame.
struct Bound {
  std::string offset;
  // Orders the bounds of one frame: negative before the current row.
  double distance = 0;

  std::string Spell() const {
    if (distance == 0) return "CURRENT ROW";
    return offset + (distance < 0 ? " PRECEDING" : " FOLLOWING");
  }
};

[[noreturn]] void FailOffsetType(const Term& offset) {
  Fail("DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE",
       "This frame cannot be bounded by a value of type {}.", Describe(offset.type));
}

double ToDouble(const Value& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) return static_cast<double>(*integer);
  if (const auto* unscaled = std::get_if<Int128>(&value)) return static_cast<double>(*unscaled);
  return std::get<double>(value);
}

// Whether the session's clocks change with the seasons.
bool HasSummerTime(const Context& context) {
  const auto zone = context.find_zone(context.zone_id);
  return zone->OffsetAt(context.start_time) !=
             zone->OffsetAt(context.start_time + 122 * kMicrosPerDay) ||
         zone->OffsetAt(context.start_time) !=
             zone->OffsetAt(context.start_time + 244 * kMicrosPerDay);
}

// The offset of a RANGE frame, in the type that is added to the sort key.
Term RangeOffset(const Term& offset, const DataType& key, Context& context) {
  const bool adds_interval = IsDatetime(key) && IsInterval(offset.type);
  if (adds_interval) return offset;
  if (key.id() == TypeId::kDate && offset.type.id() == TypeId::kInteger) return offset;
  if ((key.is_numeric() && offset.type.is_numeric()) ||
      (IsInterval(key) && key.id() == offset.type.id())) {
    return Cast(offset, key, context);
  }
  FailOffsetType(offset);
}

// DuckDB adds intervals to plain timestamps, where Spark adds days and months on the wall clock.
std::string NativeInterval(const Term& offset, double size, const DataType& key, Context& context) {
  const bool in_months = offset.type.id() == TypeId::kYearMonthInterval;
  if (key.id() == TypeId::kTimestamp && !IsUtc(context) &&
      (in_months || (size >= kMicrosPerDay && HasSummerTime(context)))) {
    Fail("UNSUPPORTED_FEATURE",
         "In the zone {}, bayou cannot bound a RANGE frame of timestamps by days or months. "
         "Order by a DATE, a TIMESTAMP_NTZ or unix_seconds().",
         context.zone_id);
  }
  return Format("{}({})", in_months ? "to_months" : "to_microseconds", offset.sql);
}

// `key` is null in a ROWS frame.
Bound OffsetBound(const ast::FrameBound& bound, const Term* key, const Scope& scope) {
  Context& context = scope.context();
  Term offset =
      TranslateConstant(*bound.offset, scope.environment,
                        "INVALID_SQL_SYNTAX.INVALID_WINDOW_FRAME_BOUND", "A frame's bound");
  if (key != nullptr) {
    offset = RangeOffset(offset, key->type, context);
  } else if (!offset.type.is_integral()) {
    FailOffsetType(offset);
  }
  const Value value = Evaluate(offset, context);
  if (IsNull(value)) FailOffsetType(offset);

  const double size = ToDouble(value);
  if (size < 0) offset = Apply("-", {offset}, context);
  const double distance = bound.kind == BoundKind::kPreceding ? -size : size;
  const bool is_interval = key != nullptr && IsDatetime(key->type) && IsInterval(offset.type);
  return {is_interval ? NativeInterval(offset, std::abs(size), key->type, context) : offset.sql,
          distance};
}

Bound TranslateBound(const ast::FrameBound& bound, const Term* key, const Scope& scope) {
  if (bound.kind == BoundKind::kCurrentRow) return {};
  if (bound.offset) return OffsetBound(bound, key, scope);
  return {"UNBOUNDED", bound.kind == BoundKind::kPreceding ? -HUGE_VAL : HUGE_VAL};
}

bool HasOffset(const ast::Frame& frame) { return frame.start.offset || frame.end.offset; }

std::string FrameClause(const ast::Frame& frame, const std::vector<SortKey>& keys,
                        const Scope& scope) {
  const Term* key = nullptr;
  if (!frame.by_rows && HasOffset(frame)) {
    if (keys.size() != 1) {
      Fail(keys.empty() ? "DATATYPE_MISMATCH.RANGE_FRAME_WITHOUT_ORDER"
                        : "DATATYPE_MISMATCH.RANGE_FRAME_MULTI_ORDER",
           "A RANGE frame with an offset needs exactly one key in ORDER BY.");
    }
    key = &keys[0].term;
  }
  const Bound start = TranslateBound(frame.start, key, scope);
  const Bound end = TranslateBound(frame.end, key, scope);
  const bool both_offsets = frame.start.offset && frame.end.offset;
  if (start.distance == HUGE_VAL || end.distance == -HUGE_VAL ||
      (both_offsets && start.distance > end.distance)) {
    Fail("DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON",
         "The frame ends before it starts.");
  }
  // Spark lets a frame pass the current row backwards, and DuckDB does not. No row is in it.
  if (start.distance > end.distance) return " ROWS BETWEEN 2 FOLLOWING AND 1 FOLLOWING";
  return Format(" {} BETWEEN {} AND {}", frame.by_rows ? "ROWS" : "RANGE", start.Spell(),
                end.Spell());
}

}  // namespace

const ast::Window& WindowDefinition(const ast::Window& window, const Scope& scope) {
  const ast::Window* definition = &window;
  for (size_t hops = 0; !definition->name.empty(); ++hops) {
    const auto named = std::ranges::find_if(scope.named_windows, [&](const auto& candidate) {
      return SameName(candidate.name, definition->name);
    });
    if (named == scope.named_windows.end() || hops == scope.named_windows.size()) {
      Fail("MISSING_WINDOW_SPECIFICATION", "The WINDOW clause does not define {}.",
           Quoted(definition->name));
    }
    definition = &named->window;
  }
  return *definition;
}

Window TranslateWindow(const ast::Window& window, const Scope& scope) {
  const ast::Window& definition = WindowDefinition(window, scope);
  // A definition in the WINDOW clause cannot use that clause, which rules out cycles.
  Scope inside = scope;
  if (&definition != &window) inside.named_windows = {};

  std::vector<std::string> partition;
  for (const Term& key : TranslateArguments(definition.partition_by, inside)) {
    RequireOrderable(key.type);
    partition.push_back(scope.windows->Settle(key).sql);
  }
  std::string sql = partition.empty() ? "" : "PARTITION BY " + Join(partition, ", ");

  std::vector<SortKey> keys = TranslateSortKeys(definition.order_by, inside);
  for (SortKey& key : keys) {
    key.term = scope.windows->Settle(key.term);
  }
  if (definition.frame && HasOffset(*definition.frame) && !keys.empty()) {
    keys[0].term.foldable = false;  // The frame needs it, even if it is a constant.
  }
  sql += OrderByClause(keys);
  if (definition.frame) sql += FrameClause(*definition.frame, keys, inside);
  return {.sql = "(" + sql + ")", .ordered = !keys.empty()};
}

std::vector<SortKey> TranslateSortKeys(const std::vector<ast::SortKey>& keys, const Scope& scope) {
  std::vector<SortKey> translated;
  for (const ast::SortKey& key : keys) {
    translated.push_back({Translate(*key.expression, scope), key.descending, key.nulls_first});
  }
  return translated;
}

}  // namespace bayou::sql::analysis
