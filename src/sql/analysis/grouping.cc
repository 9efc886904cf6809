#include "sql/analysis/grouping.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/analysis/expressions.h"
#include "sql/functions/call.h"
#include "sql/functions/coercion.h"

namespace bayou::sql::analysis {

size_t Grouping::AddKey(const ast::Expression& expression, const Scope& input) {
  const Term value = Translate(expression, input);
  key_heights_.insert(expression.height);
  return AddKey(Fingerprint(expression, input), value);
}

size_t Grouping::AddKey(std::string fingerprint, const Term& value) {
  if (Contains(value.type, TypeId::kVariant)) {
    Fail("GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE", "Rows cannot be grouped by a value of type {}.",
         Describe(value.type));
  }
  if (Contains(value.type, TypeId::kMap)) {
    Fail("UNSUPPORTED_FEATURE", "bayou cannot group by a map. Group by its sorted map_entries().");
  }
  const auto [entry, is_new] = key_positions_.try_emplace(std::move(fingerprint), keys_.size());
  if (is_new) {
    // GROUPING SETS and GROUPING() need a name for each key.
    Key key{.input = has_sets_ ? key_inputs_.Add(Normalized(value)) : Normalized(value),
            .output = Stored(statement_.NewName('k'), value)};
    key.output.nullable |= has_sets_;
    outputs_.push_back(Format("{} AS {}", key.input.sql, key.output.sql));
    keys_.push_back(std::move(key));
  }
  return entry->second;
}

const Term* Grouping::FindKey(const std::string& fingerprint) const {
  const auto found = key_positions_.find(fingerprint);
  if (found == key_positions_.end()) return nullptr;
  // A constant stays one wherever else it is written, such as the scale of round(). With grouping
  // sets it is a column, since it is NULL in those that leave it out.
  const Key& key = keys_[found->second];
  return key.input.foldable ? nullptr : &key.output;
}

const Term* Grouping::FindKey(const ast::Expression& expression, const Scope& scope) const {
  const bool is_name = std::holds_alternative<ast::Reference>(expression.node);
  if (is_name || !key_heights_.contains(expression.height)) return nullptr;
  return FindKey(Fingerprint(expression, scope));
}

Term Grouping::AddAggregate(const Term& aggregate) {
  const auto [entry, is_new] = aggregates_.try_emplace(aggregate.sql);
  if (is_new) {
    entry->second = Stored(statement_.NewName('k'), aggregate);
    outputs_.push_back(Format("{} AS {}", aggregate.sql, entry->second.sql));
  }
  // Spark's types may differ where DuckDB's SQL does not.
  return Stored(entry->second.sql, aggregate);
}

Term Grouping::GroupingBits(const ast::Call& call, const Scope& input) {
  if (!has_sets_) {
    Fail("UNSUPPORTED_GROUPING_EXPRESSION", "{}() needs ROLLUP, CUBE or GROUPING SETS.",
         call.function);
  }
  std::vector<size_t> positions;
  for (const ast::ExpressionPtr& argument : call.arguments) {
    const auto found = key_positions_.find(Fingerprint(*argument, input));
    positions.push_back(found == key_positions_.end() ? keys_.size() : found->second);
  }

  const bool is_id = call.function == "grouping_id";
  if (is_id) {
    std::vector<size_t> all(keys_.size());
    std::iota(all.begin(), all.end(), 0);
    if (!positions.empty() && positions != all) {
      Fail("GROUPING_ID_COLUMN_MISMATCH", "grouping_id() takes all keys in order, or none.");
    }
    positions = std::move(all);
  } else if (positions.size() != 1 || positions[0] == keys_.size()) {
    Fail("GROUPING_COLUMN_MISMATCH", "grouping() takes one of the keys of GROUP BY.");
  }

  std::vector<std::string> names;
  for (const size_t position : positions) {
    names.push_back(keys_[position].input.sql);
  }
  const DataType type = is_id ? TypeId::kLong : TypeId::kByte;
  const std::string bits = names.empty() ? "0" : Format("GROUPING({})", Join(names, ", "));
  return AddAggregate(
      {.sql = Format("{}::{}", bits, SpellType(type)), .type = type, .nullable = false});
}

std::string Grouping::GroupByClause() const {
  std::vector<std::string> parts;
  if (!has_sets_) {
    for (size_t i = 0; i < keys_.size(); ++i) {
      parts.push_back(std::to_string(i + 1));
    }
    return parts.empty() ? "" : " GROUP BY " + Join(parts, ", ");
  }
  for (const std::vector<size_t>& set : sets_) {
    std::vector<std::string> names;
    for (const size_t position : set) {
      names.push_back(keys_[position].input.sql);
    }
    parts.push_back("(" + Join(names, ", ") + ")");
  }
  // Unlike DuckDB, Spark gives no grand total for no rows, unless that is the only set.
  const bool only_total = sets_.size() == 1 && sets_[0].empty();
  return Format(" GROUP BY GROUPING SETS ({}){}", Join(parts, ", "),
                only_total ? "" : " HAVING count(*) > 0");
}

void Grouping::StackOn(Rows& rows) {
  if (outputs_.empty()) outputs_.emplace_back("count(*)");
  key_inputs_.StackOn(rows);
  rows.Wrap(Join(outputs_, ", "), GroupByClause());
}

Term Normalized(const Term& value) {
  Term term = value;
  if (value.type.is_floating()) term.sql = Format("({} + 0::{})", value.sql, SpellType(value.type));
  return term;
}

bool HasAggregate(const ast::Expression& expression) {
  if (const auto* call = std::get_if<ast::Call>(&expression.node)) {
    const bool over_window = call->clauses && call->clauses->over;
    if (!over_window && FindFunctionKind(call->function) == FunctionKind::kAggregate) return true;
    if (call->function == "grouping" || call->function == "grouping_id") return true;
  }
  bool found = false;
  ast::ForEachChild(expression,
                    [&](const ast::Expression& child) { found = found || HasAggregate(child); });
  return found;
}

}  // namespace bayou::sql::analysis
