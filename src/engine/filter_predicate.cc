#include "engine/filter_predicate.h"

#include <algorithm>
#include <optional>

#include <duckdb/function/scalar/struct_utils.hpp>
#include <duckdb/planner/expression/bound_between_expression.hpp>
#include <duckdb/planner/expression/bound_comparison_expression.hpp>
#include <duckdb/planner/expression/bound_conjunction_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression/bound_operator_expression.hpp>
#include <duckdb/planner/filter/expression_filter.hpp>

#include "base/skipping.h"
#include "engine/vectors.h"

namespace bayou::engine {
namespace {

using duckdb::BoundFunctionExpression;
using duckdb::Expression;
using duckdb::ExpressionClass;
using duckdb::ExpressionType;
using Kind = Predicate::Kind;

// The filter's column, or a struct field below it.
struct Subject {
  ColumnPath path;
  DataType type;
};

std::optional<Kind> KindOf(ExpressionType comparison) {
  switch (comparison) {
    case ExpressionType::COMPARE_EQUAL:
    case ExpressionType::COMPARE_NOT_DISTINCT_FROM:
      return Kind::kIn;
    case ExpressionType::COMPARE_NOTEQUAL:
      return Kind::kNotEqual;
    case ExpressionType::COMPARE_LESSTHAN:
      return Kind::kLess;
    case ExpressionType::COMPARE_LESSTHANOREQUALTO:
      return Kind::kLessOrEqual;
    case ExpressionType::COMPARE_GREATERTHAN:
      return Kind::kGreater;
    case ExpressionType::COMPARE_GREATERTHANOREQUALTO:
      return Kind::kGreaterOrEqual;
    default:
      return std::nullopt;
  }
}

// The value of a constant that is not NULL and has exactly the primitive type `type`.
std::optional<Value> ConstantOf(const Expression& expression, const DataType& type) {
  if (expression.GetExpressionClass() != ExpressionClass::BOUND_CONSTANT) return std::nullopt;
  const duckdb::Value& value = expression.Cast<duckdb::BoundConstantExpression>().GetValue();
  if (type.is_nested() || value.IsNull() || value.type() != ToLogicalType(type)) {
    return std::nullopt;
  }
  Column column(type);
  AppendVector(duckdb::Vector(value, duckdb::count_t(1)), 1, column);
  if (column.IsNull(0)) return std::nullopt;
  return column.ValueAt(0);
}

class Translator {
 public:
  explicit Translator(const Field& column) : column_(column) {}

  Predicate Translate(const Expression& expression) const {
    if (const auto inner = duckdb::ExpressionFilter::GetOptionalFilterChild(expression)) {
      return Translate(*inner);
    }
    if (duckdb::BoundComparisonExpression::IsComparison(expression)) {
      return Comparison(expression.Cast<BoundFunctionExpression>());
    }
    switch (expression.GetExpressionType()) {
      case ExpressionType::CONJUNCTION_AND:
      case ExpressionType::CONJUNCTION_OR:
        return Conjunction(expression.Cast<duckdb::BoundConjunctionExpression>());
      case ExpressionType::OPERATOR_IS_NULL:
      case ExpressionType::OPERATOR_IS_NOT_NULL:
      case ExpressionType::COMPARE_IN:
        return Operator(expression.Cast<duckdb::BoundOperatorExpression>());
      case ExpressionType::COMPARE_BETWEEN:
        return Between(expression.Cast<BoundFunctionExpression>());
      default:
        return {};
    }
  }

 private:
  std::optional<Subject> SubjectOf(const Expression& expression) const {
    if (expression.GetExpressionClass() == ExpressionClass::BOUND_REF) {
      return Subject{{column_.name}, column_.type};
    }
    if (expression.GetExpressionClass() != ExpressionClass::BOUND_FUNCTION) return std::nullopt;

    const auto& call = expression.Cast<BoundFunctionExpression>();
    duckdb::idx_t position = 0;
    if (!duckdb::TryGetStructExtractChildIndex(call, position)) return std::nullopt;
    std::optional<Subject> subject = SubjectOf(*call.GetChildren()[0]);
    if (!subject || subject->type.id() != TypeId::kStruct) return std::nullopt;
    const Field field = subject->type.fields().at(position);
    subject->path.push_back(field.name);
    subject->type = field.type;
    return subject;
  }

  Predicate Compared(const Expression& left, ExpressionType type, const Expression& right) const {
    const std::optional<Subject> subject = SubjectOf(left);
    const std::optional<Kind> kind = KindOf(type);
    if (!subject || !kind) return {};
    const std::optional<Value> value = ConstantOf(right, subject->type);
    return value ? Predicate{*kind, subject->path, {*value}} : Predicate{};
  }

  Predicate Comparison(const BoundFunctionExpression& comparison) const {
    const Expression& left = duckdb::BoundComparisonExpression::Left(comparison);
    const Expression& right = duckdb::BoundComparisonExpression::Right(comparison);
    const ExpressionType type = comparison.GetExpressionType();
    return Both(Compared(left, type, right),
                Compared(right, duckdb::FlipComparisonExpression(type), left));
  }

  Predicate Between(const BoundFunctionExpression& between) const {
    using Parts = duckdb::BoundBetweenExpression;
    const Expression& input = Parts::Input(between);
    return Both(Compared(input, Parts::LowerComparisonType(between), Parts::LowerBound(between)),
                Compared(input, Parts::UpperComparisonType(between), Parts::UpperBound(between)));
  }

  Predicate Conjunction(const duckdb::BoundConjunctionExpression& conjunction) const {
    const bool all = conjunction.GetExpressionType() == ExpressionType::CONJUNCTION_AND;
    Predicate result{all ? Kind::kAnd : Kind::kOr};
    for (const auto& child : conjunction.GetChildren()) {
      result.children.push_back(Translate(*child));
    }
    return result;
  }

  Predicate Operator(const duckdb::BoundOperatorExpression& operation) const {
    const auto& operands = operation.GetChildren();
    const std::optional<Subject> subject = SubjectOf(*operands[0]);
    if (!subject) return {};
    if (operation.GetExpressionType() != ExpressionType::COMPARE_IN) {
      const bool is_null = operation.GetExpressionType() == ExpressionType::OPERATOR_IS_NULL;
      return {is_null ? Kind::kIsNull : Kind::kIsNotNull, subject->path};
    }

    Predicate result{Kind::kIn, subject->path};
    for (size_t i = 1; i < operands.size(); ++i) {
      std::optional<Value> value = ConstantOf(*operands[i], subject->type);
      if (!value) return {};
      result.values.push_back(std::move(*value));
    }
    std::ranges::sort(result.values, ValueLess());
    return result;
  }

  const Field& column_;
};

}  // namespace

Predicate ToPredicate(const duckdb::TableFilterSet& filters, const Schema& schema,
                      std::span<const size_t> columns) {
  Predicate predicate;
  for (const auto& entry : filters) {
    const Field& column = schema[columns[entry.GetIndex().GetIndex()]];
    if (column.name.empty()) continue;
    const auto& filter =
        duckdb::ExpressionFilter::GetExpressionFilter(entry.Filter(), "bayou_scan");
    predicate = Both(std::move(predicate), Translator(column).Translate(*filter.expr));
  }
  return predicate;
}

}  // namespace bayou::engine
