// One SELECT. Its stages are: WHERE, grouping, HAVING, generators, windows, QUALIFY, the select
// list, DISTINCT and ORDER BY. Only those that the query needs become queries in DuckDB's SQL.

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"
#include "sql/analysis/expressions.h"
#include "sql/analysis/grouping.h"
#include "sql/analysis/queries.h"
#include "sql/functions/order.h"

namespace bayou::sql::analysis {
namespace {

using Reader = SelectList::Reader;

// The position that the 1-based number `key` stands for, if it is a number.
std::optional<size_t> Ordinal(const ast::Expression& key, size_t count, std::string_view clause) {
  const auto* literal = std::get_if<ast::Literal>(&key.node);
  if (literal == nullptr || literal->kind != ast::Literal::Kind::kNumber) return std::nullopt;
  const std::optional<int64_t> number = ParseInteger(literal->text);
  if (!number || *number > INT32_MAX) return std::nullopt;
  if (*number < 1 || *number > count) {
    Fail(Format("{}_BY_POS_OUT_OF_RANGE", clause), "{} BY {} is not between 1 and {}.", clause,
         *number, count);
  }
  return *number - 1;
}

bool HasWindowFunction(const ast::Expression& expression) {
  const auto* call = std::get_if<ast::Call>(&expression.node);
  bool found = call != nullptr && call->clauses && call->clauses->over;
  ast::ForEachChild(
      expression, [&](const ast::Expression& child) { found = found || HasWindowFunction(child); });
  return found;
}

NameView AliasesOf(const ast::Expression& item) {
  const auto* alias = std::get_if<ast::Alias>(&item.node);
  return alias != nullptr ? NameView(alias->names) : NameView();
}

bool IsAggregated(const ast::Select& select) {
  bool found =
      select.group_by || select.having ||
      std::ranges::any_of(select.items, [](const auto& item) { return HasAggregate(*item); });
  for (const ast::NamedWindow& named : select.windows) {
    ast::ForEachChild(named.window,
                      [&](const ast::Expression& key) { found = found || HasAggregate(key); });
  }
  return found;
}

// The call of window() among the keys and items, or null.
const ast::Call* FindTimeWindow(const ast::Select& select, const Scope& scope) {
  ast::Expressions candidates = select.group_by ? select.group_by->keys : ast::Expressions();
  candidates.insert(candidates.end(), select.items.begin(), select.items.end());
  const ast::Call* found = nullptr;
  std::string fingerprint;
  for (const ast::ExpressionPtr& candidate : candidates) {
    const auto* call = std::get_if<ast::Call>(&Unaliased(*candidate).node);
    if (call == nullptr || call->function != "window") continue;
    const std::string arguments = Fingerprint({ast::Call{.arguments = call->arguments}}, scope);
    if (found != nullptr && arguments != fingerprint) {
      Fail("UNSUPPORTED_FEATURE", "A query can have only one time window.");
    }
    found = call;
    fingerprint = arguments;
  }
  return found;
}

// Reads GROUP BY into a Grouping.
class KeyReader {
 public:
  KeyReader(const ast::Select& select, const Scope& input, Grouping& grouping)
      : input_(input), grouping_(grouping) {
    input_.clause = {"GROUP BY", "GROUP_BY_AGGREGATE"};
    for (const ast::ExpressionPtr& item : select.items) {
      if (const auto* star = std::get_if<ast::Star>(&item->node)) {
        for (StarColumn& column : ExpandStar(*star, input_)) {
          if (select.group_by->all && !column.dropped_fields.empty()) {
            Fail("UNSUPPORTED_FEATURE", "GROUP BY ALL cannot group by part of a struct.");
          }
          items_.emplace_back(std::move(column.binding));
        }
      } else {
        items_.emplace_back(item.get());
      }
    }
  }

  void Read(const ast::GroupBy& group_by) {
    if (group_by.all) AddAll();
    std::vector<size_t> positions;
    for (const ast::ExpressionPtr& key : group_by.keys) {
      positions.push_back(Add(Meaning(*key)));
    }
    for (std::vector<size_t> set : group_by.sets) {
      std::ranges::transform(set, set.begin(), [&](size_t key) { return positions[key]; });
      grouping_.AddSet(std::move(set));
    }
  }

 private:
  using Item = std::variant<const ast::Expression*, Binding>;

  static const ast::Expression* ExpressionOf(const Item& item) {
    return item.index() == 0 ? std::get<0>(item) : nullptr;
  }

  size_t Add(const Item& item) {
    if (const ast::Expression* expression = ExpressionOf(item)) {
      return grouping_.AddKey(Unaliased(*expression), input_);
    }
    const auto& binding = std::get<Binding>(item);
    return grouping_.AddKey(Fingerprint(binding), analysis::Read(binding));
  }

  // A number is an item's position, and a name that no column has may be an item's alias.
  Item Meaning(const ast::Expression& key) const {
    if (const std::optional<size_t> position = Ordinal(key, items_.size(), "GROUP")) {
      const ast::Expression* expression = ExpressionOf(items_[*position]);
      if (expression != nullptr && HasAggregate(*expression)) {
        Fail("GROUP_BY_POS_AGGREGATE", "GROUP BY {} is an aggregate.", *position + 1);
      }
      return items_[*position];
    }
    const ast::Name* name = ColumnName(key);
    if (name != nullptr && name->size() == 1 && !input_.columns->Find(*name)) {
      for (const Item& item : items_) {
        const NameView aliases = ExpressionOf(item) ? AliasesOf(*ExpressionOf(item)) : NameView();
        if (aliases.size() == 1 && SameName(aliases[0], name->front())) return item;
      }
    }
    return &key;
  }

  bool ReadsAlias(const ast::Expression& expression) const {
    if (ColumnName(expression) != nullptr) return ExpressionOf(Meaning(expression)) != &expression;
    bool found = false;
    ast::ForEachChild(expression,
                      [&](const ast::Expression& child) { found = found || ReadsAlias(child); });
    return found;
  }

  void AddAll() {
    for (const Item& item : items_) {
      const ast::Expression* expression = ExpressionOf(item);
      if (expression == nullptr || !(HasAggregate(*expression) || HasWindowFunction(*expression) ||
                                     ReadsAlias(*expression))) {
        Add(item);
      }
    }
  }

  Scope input_;
  Grouping& grouping_;
  std::vector<Item> items_;  // With stars expanded.
};

class SelectBuilder {
 public:
  SelectBuilder(Rows rows, const ast::Select& select, const Environment& environment)
      : rows_(std::move(rows)),
        select_(select),
        input_{.environment = environment, .columns = &columns_},
        scope_(input_) {
    scope_.select_list = &list_;
    scope_.named_windows = select.windows;
  }

  Block Build(const std::vector<ast::SortKey>& order_by) {
    if (select_.where) {
      input_.clause = {"WHERE", "INVALID_WHERE_CONDITION"};
      rows_.Filter(TranslateCondition(*select_.where, input_));
    }
    if (const ast::Call* window = FindTimeWindow(select_, input_)) {
      AddTimeWindows(rows_, *window, input_.environment);
    }
    if (IsAggregated(select_)) Group();
    AddItems();

    const std::optional<Term> having = Having();
    const std::optional<Term> qualify = Qualify();
    const std::string order = OrderByClause(SortKeys(order_by));

    if (grouping_) grouping_->StackOn(rows_);
    const bool late_having = having && layers_.Feed(*having);
    if (having && !late_having) rows_.Filter(*having);
    layers_.StackOn(rows_);
    if (late_having) rows_.Filter(*having);
    if (qualify) rows_.Filter(*qualify);

    Block block = select_.distinct ? ProjectDistinct() : Project(rows_, std::move(list_.items));
    block.sql += order;
    if (!select_.distinct && order.empty()) block.picked = rows_.Pick(block.attributes);
    return block;
  }

 private:
  void Group() {
    const std::optional<ast::GroupBy>& group_by = select_.group_by;
    const std::string_view ungrouped_error = !group_by       ? "MISSING_GROUP_BY"
                                             : group_by->all ? "UNRESOLVED_ALL_IN_GROUP_BY"
                                                             : "MISSING_AGGREGATION";
    grouping_.emplace(input_.statement(), group_by && !group_by->sets.empty(), ungrouped_error);
    if (group_by) KeyReader(select_, input_, *grouping_).Read(*group_by);
    scope_.grouping = &*grouping_;
  }

  // Generators come first, since windows see their rows.
  void AddItems() {
    scope_.clause = {"SELECT"};
    std::vector<Attributes> generated(select_.items.size());
    for (size_t i = 0; i < select_.items.size(); ++i) {
      const ast::Expression& item = *select_.items[i];
      if (const ast::Call* generator = AsGenerator(Unaliased(item))) {
        generated[i] = Generate(*generator, AliasesOf(item), scope_, layers_);
      }
    }
    scope_.windows = &layers_;
    for (size_t i = 0; i < select_.items.size(); ++i) {
      if (generated[i].empty()) AddItem(*select_.items[i]);
      list_.items.insert(list_.items.end(), generated[i].begin(), generated[i].end());
    }
  }

  // An item that is a whole column keeps its qualifier, for ORDER BY.
  void AddColumn(Term term, const Binding& binding) {
    list_.items.push_back(
        {std::move(term), binding.fields.empty() ? binding.attribute().qualifier : nullptr});
  }

  void AddItem(const ast::Expression& item) {
    if (const auto* star = std::get_if<ast::Star>(&item.node)) {
      for (const StarColumn& column : ExpandStar(*star, scope_)) {
        AddColumn(Read(column), column.binding);
      }
      return;
    }
    Term term = Translate(item, scope_);
    if (AliasesOf(item).empty()) term.name = GeneratedName(item, scope_);
    const ast::Name* name = ColumnName(item);
    if (const std::optional<Binding> binding = name ? Lookup(*name, scope_) : std::nullopt) {
      AddColumn(std::move(term), *binding);
    } else {
      list_.items.push_back({std::move(term)});
    }
  }

  bool SelectsWindow() const {
    return std::ranges::any_of(select_.items,
                               [](const auto& item) { return HasWindowFunction(*item); });
  }

  std::optional<Term> Having() {
    if (!select_.having) return std::nullopt;
    list_.reader = Reader::kFilter;
    Scope scope = scope_;
    scope.clause = {"HAVING"};
    scope.windows = nullptr;
    Term condition = TranslateCondition(*select_.having, scope);
    // Windows must see only the groups that pass, but the alias is computed beside them.
    if (layers_.Feed(condition) &&
        (SelectsWindow() || (select_.qualify && HasWindowFunction(*select_.qualify)))) {
      Fail("WINDOW_FUNCTION_NOT_ALLOWED_IN_CLAUSE",
           "In a query with window functions, HAVING cannot use this alias. Use QUALIFY.");
    }
    return condition;
  }

  std::optional<Term> Qualify() {
    if (!select_.qualify) return std::nullopt;
    if (!SelectsWindow() && !HasWindowFunction(*select_.qualify)) {
      Fail("QUALIFY_REQUIRES_WINDOW_FUNCTION", "QUALIFY needs a window function. Use WHERE.");
    }
    list_.reader = Reader::kFilter;
    scope_.clause = {"QUALIFY", "QUALIFY_AGGREGATE_NOT_ALLOWED"};
    return TranslateCondition(*select_.qualify, scope_);
  }

  bool IsOrderByAll(const std::vector<ast::SortKey>& keys) const {
    const ast::Name* name = keys.size() == 1 ? ColumnName(*keys[0].expression) : nullptr;
    return name != nullptr && name->size() == 1 && SameName(name->front(), "all") &&
           !Lookup(*name, scope_);
  }

  std::vector<SortKey> SortKeys(const std::vector<ast::SortKey>& keys) {
    list_.reader = Reader::kOrderBy;
    scope_.clause = {"ORDER BY"};
    if (select_.qualify) scope_.windows = nullptr;  // They would see the rows that it drops.
    std::vector<SortKey> translated;
    if (IsOrderByAll(keys)) {
      for (size_t i = 0; i < list_.items.size(); ++i) {
        translated.push_back({list_.Share(i), keys[0].descending, keys[0].nulls_first});
      }
      return translated;
    }
    for (const ast::SortKey& key : keys) {
      const std::optional<size_t> position = Ordinal(*key.expression, list_.items.size(), "ORDER");
      translated.push_back({position ? list_.Share(*position) : Translate(*key.expression, scope_),
                            key.descending, key.nulls_first});
    }
    return translated;
  }

  Block ProjectDistinct() {
    for (Attribute& item : list_.items) {
      RequireEquality(item.term.type);
      item.term = Normalized(item.term);
    }
    return Project(rows_, std::move(list_.items), "DISTINCT ");
  }

  Rows rows_;
  const ast::Select& select_;
  const AttributeIndex columns_{rows_.attributes};
  // For what comes before the grouping, and for what comes after it.
  Scope input_;
  Scope scope_;
  std::optional<Grouping> grouping_;
  Layers layers_{input_.statement()};
  SelectList list_{layers_};
};

}  // namespace

Block AnalyzeSelect(Rows rows, const ast::Select& select, const std::vector<ast::SortKey>& order_by,
                    const Environment& environment) {
  // On the heap, since subqueries recurse through here.
  const auto builder = std::make_unique<SelectBuilder>(std::move(rows), select, environment);
  if (select.distinct && !order_by.empty()) return Sort(builder->Build({}), order_by, environment);
  return builder->Build(order_by);
}

Block Sort(const Block& block, const std::vector<ast::SortKey>& order_by,
           const Environment& environment) {
  const ast::Select all{.items = {std::make_shared<ast::Expression>(ast::Expression{ast::Star()})}};
  return AnalyzeSelect(Expose(block, *environment.statement), all, order_by, environment);
}

}  // namespace bayou::sql::analysis
