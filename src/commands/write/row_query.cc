#include "commands/write/row_query.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "commands/write/conform.h"
#include "delta/column_metadata.h"
#include "delta/schema_json.h"
#include "sql/functions/call.h"
#include "sql/functions/literal.h"

namespace bayou::commands {
namespace {

using Kind = Action::Kind;
using Numbers = std::vector<std::string>;  // Of actions.

// The column of the selected rows that `sql` is, if it is no more than that.
std::optional<size_t> PickedColumn(const std::string& sql) {
  const std::string prefix = kSelected + ".c";
  if (!sql.starts_with(prefix) || sql.find_first_not_of("0123456789", prefix.size()) != sql.npos) {
    return std::nullopt;
  }
  return std::stoul(sql.substr(prefix.size()));
}

std::optional<std::vector<size_t>> PickedColumns(std::span<const std::string> values) {
  std::vector<size_t> columns;
  for (const std::string& value : values) {
    const std::optional<size_t> column = PickedColumn(value);
    if (!column) return std::nullopt;
    columns.push_back(*column);
  }
  return columns;
}

// Whether computing `term` for a row that does not need it is free and cannot fail.
bool IsTrivial(const sql::Term& term) { return term.literal || PickedColumn(term.sql); }

// The value just before the next one that an identity column gives out. It may lie outside BIGINT.
Int128 LastIdentity(const delta::Identity& identity) {
  const Int128 before_start = Int128{identity.start} - identity.step;
  if (!identity.high_water_mark) return before_start;
  // A mark that SYNC IDENTITY took from explicit values need not lie on a step.
  const Int128 steps = (*identity.high_water_mark - before_start) / identity.step;
  return before_start + std::max<Int128>(steps, 0) * identity.step;
}

// Builds the query in layers. Each has the columns `action`, `file`, `row`, and c<i> for the
// table's columns that are needed.
class Builder {
 public:
  Builder(const RowPlan& plan, const delta::Definition& table, Context& context)
      : plan_(plan), schema_(table.schema()), context_(context), checks_(plan.checks) {
    for (RowCheck& check : ConstraintsOf(table, kNewRow, context)) {
      checks_.push_back(std::move(check));
    }
    FindColumns();
  }

  RowQuery Build() {
    RowQuery query{.carried_columns = {carried_.begin(), carried_.end()},
                   .updated_columns = {updated_.begin(), updated_.end()}};
    std::vector<std::string> values;
    for (const size_t column : needed_) {
      values.push_back(SelectValue(column));
    }
    const std::string given = SelectGiven(values);
    query.sql = Check(Derive(given));
    if (query.sql == given) query.picked_columns = PickedColumns(values);
    for (const size_t column : carried_) {
      query.schema.push_back(schema_[column]);
    }
    query.schema.push_back({"action", TypeId::kInteger});
    if (plan_.has_target) query.schema.insert(query.schema.end(), 2, {"", TypeId::kLong});
    return query;
  }

 private:
  Numbers ActionsWhere(const std::function<bool(const Action&)>& holds) const {
    Numbers numbers;
    for (size_t i = 0; i < plan_.actions.size(); ++i) {
      if (holds(plan_.actions[i])) numbers.push_back(std::to_string(i + 1));
    }
    return numbers;
  }

  bool Any(const std::function<bool(const Action&)>& holds) const {
    return std::ranges::any_of(plan_.actions, holds);
  }

  bool MentionsUpdated(const RowExpression& expression) const {
    return std::ranges::any_of(expression.columns, [&](size_t i) { return updated_.contains(i); });
  }

  void FindColumns() {
    inserts_ = Any([](const Action& action) { return action.kind == Kind::kInsert; });
    updates_ = Any([](const Action& action) { return action.kind == Kind::kUpdate; });
    for (size_t i = 0; i < schema_.size(); ++i) {
      if (Any([&](const Action& it) { return it.kind == Kind::kUpdate && it.values[i]; })) {
        updated_.insert(i);
      }
    }
    for (size_t i = 0; i < schema_.size() && (inserts_ || updates_); ++i) {
      if (IsGenerated(schema_[i])) AddGenerated(i);
    }

    std::erase_if(checks_,
                  [&](const RowCheck& it) { return !inserts_ && !MentionsUpdated(it.condition); });
    for (const RowCheck& check : checks_) {
      read_.insert(check.condition.columns.begin(), check.condition.columns.end());
    }
    read_.insert(updated_.begin(), updated_.end());
    carried_ = updated_;
    for (size_t i = 0; i < schema_.size() && inserts_; ++i) {
      carried_.insert(i);
    }
    needed_ = carried_;
    needed_.insert(read_.begin(), read_.end());
  }

  void AddGenerated(size_t column) {
    const Field& field = schema_[column];
    RowExpression value = GenerationOf(field, schema_, kNewRow, context_);
    if (MentionsUpdated(value)) updated_.insert(column);
    if (!inserts_ && !updated_.contains(column)) return;
    read_.insert(value.columns.begin(), value.columns.end());
    read_.insert(column);
    value.term = LimitLengths(value.term, field, context_.terms());

    if (Any([&](const Action& it) { return it.kind != Kind::kDelete && it.values[column]; })) {
      RowExpression same = value;
      same.term =
          sql::Apply("<=>", {ColumnTerm(kNewRow, schema_, column), value.term}, context_.terms());
      same.columns.push_back(column);
      checks_.push_back(
          {std::move(same), "DELTA_VIOLATE_CONSTRAINT_WITH_VALUES",
           Format("the definition of the generated column {} ({})", SpellName(field.name),
                  *delta::MetadataText(field, delta::kGenerationExpressionKey))});
    }
    generated_.emplace(column, std::move(value.term));
  }

  // What an action puts in a column, unless that does not matter or a later layer fills it.
  std::optional<sql::Term> GivenValue(const Action& action, size_t column) {
    const Field& field = schema_[column];
    if (action.kind == Kind::kDelete) return std::nullopt;
    if (action.values[column]) return LimitLengths(*action.values[column], field, context_.terms());
    if (action.kind == Kind::kUpdate) {
      if (!read_.contains(column)) return std::nullopt;
      return ColumnTerm(kSelected, schema_, column);
    }
    if (IsComputed(field)) return std::nullopt;
    return LimitLengths(DefaultOf(field, context_), field, context_.terms());
  }

  // One CASE, so that a value is computed only for the rows of its own action.
  std::string SelectValue(size_t column) {
    std::map<std::string, Numbers> actions_by_value;
    bool all_trivial = true;
    for (size_t i = 0; i < plan_.actions.size(); ++i) {
      if (const std::optional<sql::Term> value = GivenValue(plan_.actions[i], column)) {
        actions_by_value[value->sql].push_back(std::to_string(i + 1));
        all_trivial = all_trivial && IsTrivial(*value);
      }
    }
    if (actions_by_value.empty()) return sql::NullLiteral(schema_[column].type).sql;
    if (actions_by_value.size() == 1 && (all_trivial || plan_.action_number.empty())) {
      return actions_by_value.begin()->first;
    }
    std::string text = "CASE";
    for (const auto& [value, numbers] : actions_by_value) {
      text += Format(" WHEN {} IN ({}) THEN {}", plan_.action_number, Join(numbers, ","), value);
    }
    return text + " END";
  }

  // `values` has one for each needed column.
  std::string SelectGiven(std::span<const std::string> values) {
    std::vector<std::string> items;
    for (const size_t column : needed_) {
      items.push_back(Format("{} AS c{}", values[items.size()], column));
    }
    items.push_back((plan_.action_number.empty() ? "1" : plan_.action_number) + " AS action");
    if (plan_.has_target) {
      items.push_back(Format("{}.c{} AS file", kSelected, schema_.size() + HiddenColumn::kFile));
      items.push_back(Format("{}.c{} AS \"row\"", kSelected, schema_.size() + HiddenColumn::kRow));
    }
    return Format("SELECT {} FROM {}", Join(items, ", "), plan_.from);
  }

  // A layer that replaces `column` by `value` in the rows of some actions.
  static std::string Replace(const std::string& inner, size_t column, const Numbers& actions,
                             const std::string& value) {
    return Format(
        "SELECT * REPLACE (CASE WHEN action IN ({0}) THEN {1} ELSE c{2} END AS c{2}) FROM ({3}) "
        "{4}",
        Join(actions, ","), value, column, inner, kNewRow);
  }

  std::string Derive(std::string query) const {
    for (const size_t column : needed_) {
      const std::optional<delta::Identity> identity = delta::IdentityOf(schema_[column]);
      const Numbers actions = ActionsWhere(
          [&](const Action& it) { return it.kind == Kind::kInsert && !it.values[column]; });
      if (!identity || actions.empty()) continue;
      const std::string in_order =
          Format("count(CASE WHEN action IN ({}) THEN 1 END) OVER (ROWS UNBOUNDED PRECEDING)",
                 Join(actions, ","));
      const std::string next =
          Format("CAST(({})::HUGEINT + ({})::HUGEINT * {} AS BIGINT)",
                 SpellDecimal(LastIdentity(*identity), 0), identity->step,
                 plan_.identity_ordinal.empty() ? in_order : plan_.identity_ordinal);
      query = Replace(query, column, actions, next);
    }
    for (const auto& [position, value] : generated_) {
      const size_t column = position;
      const Numbers actions = ActionsWhere(
          [&](const Action& it) { return it.kind != Kind::kDelete && !it.values[column]; });
      if (!actions.empty()) query = Replace(query, column, actions, value.sql);
    }
    return query;
  }

  // The last layer. A row's action is known only once the row has passed all checks.
  std::string Check(const std::string& inner) {
    if (checks_.empty() && needed_ == carried_) return inner;

    std::string action = "action";
    if (!checks_.empty()) {
      const Numbers writing =
          ActionsWhere([](const Action& it) { return it.kind != Kind::kDelete; });
      action = Format("CASE WHEN action NOT IN ({}) THEN action", Join(writing, ","));
      for (const RowCheck& check : checks_) {
        action += Format(" WHEN {} IS NOT TRUE THEN {}", check.condition.term.sql,
                         RaiseViolation(check, schema_, kNewRow, TypeId::kInteger, context_).sql);
      }
      action += " ELSE action END";
    }

    std::string items;
    for (const size_t column : carried_) {
      items += Format("c{}, ", column);
    }
    return Format("SELECT {}{}{} FROM ({}) {}", items, action,
                  plan_.has_target ? ", file, \"row\"" : "", inner, kNewRow);
  }

  const RowPlan& plan_;
  const Schema& schema_;
  Context& context_;
  std::vector<RowCheck> checks_;
  bool inserts_ = false;
  bool updates_ = false;
  std::map<size_t, sql::Term> generated_;
  std::set<size_t> updated_;
  std::set<size_t> read_;  // Whose value matters in updated rows.
  std::set<size_t> carried_;
  std::set<size_t> needed_;
};

}  // namespace

RowQuery BuildRowQuery(const RowPlan& plan, const delta::Definition& table, Context& context) {
  return Builder(plan, table, context).Build();
}

std::optional<Schema> AdvanceIdentities(const RowPlan& plan, const Schema& schema,
                                        std::span<const int64_t> rows_by_action) {
  std::optional<Schema> advanced;
  for (size_t column = 0; column < schema.size(); ++column) {
    std::optional<delta::Identity> identity = delta::IdentityOf(schema[column]);
    int64_t used = 0;
    for (size_t i = 0; identity && i < plan.actions.size(); ++i) {
      const Action& action = plan.actions[i];
      if (action.kind == Kind::kInsert && !action.values[column]) used += rows_by_action[i];
    }
    if (used == 0) continue;

    if (!advanced) advanced = schema;
    identity->high_water_mark = LastIdentity(*identity) + Int128{used} * identity->step;
    delta::SetIdentity((*advanced)[column], *identity);
  }
  return advanced;
}

}  // namespace bayou::commands
