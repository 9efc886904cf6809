#include "engine/plan_reader.h"

#include <duckdb/planner/logical_operator_visitor.hpp>
#include <duckdb/planner/operator/logical_distinct.hpp>
#include <duckdb/planner/operator/logical_get.hpp>

#include "base/text.h"
#include "engine/filter_predicate.h"

namespace bayou::engine {
namespace {

using duckdb::LogicalOperator;
using Type = duckdb::LogicalOperatorType;

bool IsScan(const LogicalOperator& step) {
  return step.type == Type::LOGICAL_GET && SameName(step.GetName(), "bayou_scan");
}

// A long IN list becomes such a join.
bool IsListLookup(const LogicalOperator& step) {
  return step.type == Type::LOGICAL_COMPARISON_JOIN &&
         step.children[1]->type == Type::LOGICAL_CHUNK_GET;
}

bool IsRowWise(const LogicalOperator& step) {
  switch (step.type) {
    case Type::LOGICAL_PROJECTION:
    case Type::LOGICAL_FILTER:
    case Type::LOGICAL_UNNEST:
    case Type::LOGICAL_CHUNK_GET:
      return true;
    default:
      return IsScan(step) || IsListLookup(step);
  }
}

// Limits, windows and aggregates may depend on the order in which rows arrive.
bool IgnoresRowOrder(const LogicalOperator& step) {
  switch (step.type) {
    case Type::LOGICAL_GET:
    case Type::LOGICAL_DELIM_GET:
    case Type::LOGICAL_EXPRESSION_GET:
    case Type::LOGICAL_DUMMY_SCAN:
    case Type::LOGICAL_EMPTY_RESULT:
    case Type::LOGICAL_DELIM_JOIN:
    case Type::LOGICAL_COMPARISON_JOIN:
    case Type::LOGICAL_ANY_JOIN:
    case Type::LOGICAL_CROSS_PRODUCT:
    case Type::LOGICAL_UNION:
      return true;
    case Type::LOGICAL_AGGREGATE_AND_GROUP_BY:
      return step.expressions.empty();
    case Type::LOGICAL_DISTINCT:
      return step.Cast<duckdb::LogicalDistinct>().distinct_type == duckdb::DistinctType::DISTINCT;
    default:
      return IsRowWise(step);
  }
}

bool IsVolatile(const LogicalOperator& step) {
  bool found = false;
  duckdb::LogicalOperatorVisitor::EnumerateExpressions(
      step, [&](const auto* expression) { found = found || (*expression)->IsVolatile(); });
  return found;
}

QueryShape::Scan ReadScan(const duckdb::LogicalGet& get, const Sources& sources) {
  QueryShape::Scan scan{.source = static_cast<size_t>(get.parameters[0].GetValue<int32_t>())};
  for (const duckdb::ColumnIndex& column : get.GetColumnIds()) {
    if (!column.IsVirtualColumn()) scan.columns.push_back(column.GetPrimaryIndex());
  }
  scan.predicate = ToPredicate(get.table_filters, sources.at(scan.source)->schema(), scan.columns);
  return scan;
}

}  // namespace

QueryShape ReadPlan(const LogicalOperator& plan, const Sources& sources) {
  struct Visit {
    const LogicalOperator* step;
    bool feeds_join;
  };

  QueryShape shape;
  std::vector<Visit> pending = {{&plan, false}};
  while (!pending.empty()) {
    const Visit visit = pending.back();
    pending.pop_back();
    const LogicalOperator& step = *visit.step;
    if (IsScan(step)) shape.scans.push_back(ReadScan(step.Cast<duckdb::LogicalGet>(), sources));
    if (!IsRowWise(step)) shape.is_row_wise = false;
    if (!IgnoresRowOrder(step) || (visit.feeds_join && IsVolatile(step))) {
      shape.is_repeatable = false;
    }
    for (const auto& child : step.children) {
      pending.push_back({child.get(), visit.feeds_join || !IsRowWise(step)});
    }
  }
  return shape;
}

}  // namespace bayou::engine
