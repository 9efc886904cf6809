// PIVOT and UNPIVOT.

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/analysis/expressions.h"
#include "sql/analysis/grouping.h"
#include "sql/analysis/queries.h"
#include "sql/functions/cast.h"
#include "sql/functions/coercion.h"
#include "sql/functions/emit.h"
#include "sql/functions/literal.h"

namespace bayou::sql::analysis {
namespace {

// Tracks which of the input's columns a clause uses up. The others pass through it.
class Consumption {
 public:
  explicit Consumption(const Scope& scope) : scope_(scope) {}

  Term Take(const ast::Name& name) {
    const Binding binding = Resolve(name, scope_);
    Note(binding);
    return Read(binding);
  }

  void TakeAll(const ast::Expression& expression) {
    if (const ast::Name* name = ColumnName(expression)) {
      if (const std::optional<Binding> binding = Lookup(*name, scope_)) Note(*binding);
    }
    ast::ForEachChild(expression, [&](const ast::Expression& child) { TakeAll(child); });
  }

  Attributes Rest() const {
    const Attributes& all = scope_.columns->attributes();
    Attributes rest;
    for (size_t i = 0; i < all.size(); ++i) {
      if (all[i].visible() && !taken_.contains(i)) rest.push_back(all[i]);
    }
    return rest;
  }

 private:
  void Note(const Binding& binding) {
    if (binding.scope == &scope_) taken_.insert(binding.position);
  }

  const Scope& scope_;
  std::set<size_t> taken_;
};

// The alias of a value of PIVOT, or else its text.
std::string Label(const ast::Expression& expression, const Term& value, Context& context) {
  if (std::holds_alternative<ast::Alias>(expression.node)) return value.name;
  const Value text = Evaluate(Cast(value, TypeId::kString, context), context);
  return IsNull(text) ? "null" : std::get<std::string>(text);
}

struct PivotCell {
  Term value;
  Term row_count;
};

// The cells for one of PIVOT's values.
void AddCells(const ast::Pivot& pivot, const ast::Expression& value, const Term& column,
              const Scope& grouped, std::vector<PivotCell>& cells) {
  Context& context = grouped.context();
  const Term constant =
      TranslateConstant(value, grouped.environment, "NON_LITERAL_PIVOT_VALUES", "A value of PIVOT");
  if (!CanCast(constant.type, column.type)) {
    Fail("PIVOT_VALUE_DATA_TYPE_MISMATCH", "PIVOT cannot look for {} in a column of type {}.",
         Describe(constant.type), Describe(column.type));
  }
  const Term filter = Apply("<=>", {column, Cast(constant, column.type, context)}, context);
  grouped.grouping->filter = filter;
  const Term row_count =
      grouped.grouping->AddAggregate(Apply({.name = "count", .filter = filter}, context));

  const std::string label = Label(value, constant, context);
  for (const ast::ExpressionPtr& aggregate : pivot.aggregates) {
    Term cell = Translate(*aggregate, grouped);
    if (pivot.aggregates.size() == 1) {
      cell.name = label;
    } else {
      const bool aliased = std::holds_alternative<ast::Alias>(aggregate->node);
      cell.name = label + "_" + (aliased ? cell.name : GeneratedName(*aggregate, grouped));
    }
    cells.push_back({std::move(cell), row_count});
  }
}

// If all aggregates are numbers or booleans, Spark leaves a cell without rows NULL, even a count.
void BlankEmptyCells(std::vector<PivotCell>& cells) {
  const auto is_plain = [](const PivotCell& cell) {
    return cell.value.type.is_numeric() || cell.value.type.id() == TypeId::kBoolean;
  };
  if (!std::ranges::all_of(cells, is_plain)) return;
  for (PivotCell& cell : cells) {
    cell.value.sql = Format("(CASE WHEN {} > 0 THEN {} END)", cell.row_count.sql, cell.value.sql);
    cell.value.nullable = true;
  }
}

// An array of `values`, in their common type.
Term UnpivotedValues(std::vector<Term> values, Context& context) {
  std::vector<DataType> types;
  for (const Term& value : values) {
    types.push_back(value.type);
  }
  const std::optional<DataType> type = CommonType(types, /*promote_strings=*/false);
  if (!type) {
    Fail("UNPIVOT_VALUE_DATA_TYPE_MISMATCH", "The columns of UNPIVOT have no common type.");
  }
  for (Term& value : values) {
    value = Cast(value, *type, context);
  }
  return Native("[{}]", DataType::Array(*type), values);
}

}  // namespace

void AddPivot(Rows& rows, const ast::Pivot& pivot, const Environment& environment) {
  const AttributeIndex columns(rows.attributes);
  const Scope input{.environment = environment, .columns = &columns, .clause = {"PIVOT"}};
  Consumption consumption(input);
  for (const ast::ExpressionPtr& aggregate : pivot.aggregates) {
    consumption.TakeAll(*aggregate);
  }
  std::vector<Term> parts;
  for (const ast::Name& name : pivot.columns) {
    parts.push_back(consumption.Take(name));
  }
  const Term column = parts.size() == 1 ? parts[0] : Apply("struct", parts, input.context());

  Grouping grouping(input.statement(), /*has_sets=*/false, "MISSING_AGGREGATION");
  Attributes output = consumption.Rest();
  for (Attribute& key : output) {
    grouping.AddKey(key.term.sql, key.term);
    key.term = Stored(grouping.FindKey(key.term.sql)->sql, key.term);
  }
  Scope grouped = input;
  grouped.grouping = &grouping;
  std::vector<PivotCell> cells;
  for (const ast::ExpressionPtr& value : pivot.values) {
    AddCells(pivot, *value, column, grouped, cells);
  }
  BlankEmptyCells(cells);

  Layers layers(input.statement());
  for (const PivotCell& cell : cells) {
    output.push_back({layers.Add(cell.value)});
  }
  grouping.StackOn(rows);
  layers.StackOn(rows);
  rows.attributes = std::move(output);
}

void AddUnpivot(Rows& rows, const ast::Unpivot& unpivot, const Environment& environment) {
  const AttributeIndex columns(rows.attributes);
  const Scope input{.environment = environment, .columns = &columns, .clause = {"UNPIVOT"}};
  Consumption consumption(input);
  // The labels, then the values for each value column.
  std::vector<std::vector<Term>> lists(1 + unpivot.value_columns.size());
  for (const ast::Unpivot::Source& source : unpivot.sources) {
    if (source.columns.size() != unpivot.value_columns.size()) {
      Fail("UNPIVOT_VALUE_SIZE_MISMATCH", "Each set of columns in UNPIVOT must have {}.",
           unpivot.value_columns.size());
    }
    std::vector<std::string> names;
    for (const ast::Name& name : source.columns) {
      names.push_back(name.back());
      lists[names.size()].push_back(consumption.Take(name));
    }
    lists[0].push_back(StringLiteral(source.label.value_or(Join(names, "_"))));
  }

  std::vector<Term> arrays;
  for (std::vector<Term>& list : lists) {
    arrays.push_back(UnpivotedValues(std::move(list), input.context()));
  }
  Layers layers(input.statement());
  std::vector<Term> elements = layers.Unnest(arrays);
  elements[0].nullable = false;
  Attributes output = consumption.Rest();
  std::vector<std::string> present;
  for (size_t i = 0; i < elements.size(); ++i) {
    elements[i].name = i == 0 ? unpivot.name_column : unpivot.value_columns[i - 1];
    output.push_back({elements[i]});
    if (i > 0) present.push_back(elements[i].sql + " IS NOT NULL");
  }
  layers.StackOn(rows);
  if (!unpivot.include_nulls) {
    rows.Filter({.sql = Join(present, " OR ")});
    rows.Seal();
  }
  rows.attributes = std::move(output);
}

}  // namespace bayou::sql::analysis
