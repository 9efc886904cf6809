#include "streaming/transformation.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "sql/analysis/grouping.h"

namespace bayou::streaming {
namespace {

using commands::View;

// What the names of one query mean.
struct Names {
  const commands::Views* views = nullptr;
  std::map<std::string, bool> common_tables;  // Whether each reads a stream.
};

bool HasWindow(const ast::Expression& expression) {
  const auto* call = std::get_if<ast::Call>(&expression.node);
  bool found = call != nullptr && call->clauses && call->clauses->over;
  ast::ForEachChild(expression, [&](const ast::Expression& child) { found |= HasWindow(child); });
  return found;
}

// Each Streams method says whether its node reads a stream.
class Inspector {
 public:
  bool Streams(const View& view) {
    if (const auto known = seen_.find(&view); known != seen_.end()) return known->second;
    auto input = std::dynamic_pointer_cast<const Input>(view.source);
    const bool streams = view.query ? Streams(*view.query, {&view.scope.bound}) : input != nullptr;
    if (input && std::ranges::count(found_.inputs, input) == 0) {
      found_.inputs.push_back(std::move(input));
    }
    return seen_[&view] = streams;
  }

  Transformation Finish() { return std::move(found_); }

 private:
  void NoteIf(bool is_there, const char* step) {
    if (is_there && !found_.stateful_step) found_.stateful_step = step;
  }

  bool Streams(const ast::Query& query, const Names& outer) {
    Names extended;
    if (!query.with.tables.empty()) extended = outer;
    for (const ast::CommonTable& table : query.with.tables) {
      const bool streams = Streams(*table.query, extended);
      NoteIf(streams && query.with.recursive, "a recursive query");
      extended.common_tables[FoldName(table.name)] = streams;
    }
    const Names& names = query.with.tables.empty() ? outer : extended;

    const bool streams =
        std::visit([&](const auto& body) { return Streams(body, names); }, query.body);
    NoteIf(streams && !query.order_by.empty(), "sorting");
    NoteIf(streams && (query.limit || query.offset), "LIMIT and OFFSET");
    return streams;
  }

  bool Streams(const ast::QueryPtr& query, const Names& names) { return Streams(*query, names); }

  bool Streams(const ast::SetOperation& operation, const Names& names) {
    size_t streams = 0;
    for (const ast::QueryPtr& operand : operation.operands) {
      streams += Streams(*operand, names);
    }
    if (streams == 0) return false;
    NoteIf(operation.kind != ast::SetOperation::Kind::kUnion, "EXCEPT and INTERSECT");
    NoteIf(!operation.all, "UNION without ALL");
    NoteIf(streams < operation.operands.size(), "a union with rows that are no stream");
    return true;
  }

  bool Streams(const ast::Select& select, const Names& names) {
    bool streams = select.from && Streams(*select.from, names);
    NoteIf(streams && select.distinct, "DISTINCT and dropDuplicates");
    NoteIf(streams && (select.group_by || select.having), "aggregation");
    NoteIf(streams && select.qualify, "window functions and dropDuplicates");
    for (const ast::ExpressionPtr& item : select.items) {
      NoteIf(streams && sql::analysis::HasAggregate(*item), "aggregation");
      NoteIf(streams && HasWindow(*item), "window functions and dropDuplicates");
    }

    ast::Expressions all = select.items;
    all.insert(all.end(), {select.where, select.having, select.qualify});
    for (const ast::ExpressionPtr& expression : all) {
      streams |= expression && Streams(*expression, names);
    }
    return streams;
  }

  bool Streams(const ast::Expression& expression, const Names& names) {
    const auto* subquery = std::get_if<ast::Subquery>(&expression.node);
    bool streams = subquery != nullptr && Streams(*subquery->query, names);
    NoteIf(streams, "a subquery");
    ast::ForEachChild(expression,
                      [&](const ast::Expression& child) { streams |= Streams(child, names); });
    return streams;
  }

  bool Streams(const ast::Relation& relation, const Names& names) {
    if (const auto* derived = std::get_if<ast::DerivedTable>(&relation.node)) {
      return Streams(*derived->query, names);
    }
    if (const auto* chain = std::get_if<ast::Chain>(&relation.node)) return Streams(*chain, names);
    const auto* table = std::get_if<ast::Table>(&relation.node);
    if (table == nullptr || table->name.size() != 1) return false;

    const std::string name = FoldName(table->name[0]);
    if (const auto common = names.common_tables.find(name); common != names.common_tables.end()) {
      return common->second;
    }
    const auto view = names.views->find(name);
    return view != names.views->end() && Streams(*view->second);
  }

  bool Streams(const ast::Chain& chain, const Names& names) {
    bool left = Streams(*chain.first, names);
    for (const ast::Chain::Step& step : chain.steps) {
      NoteIf(left && std::holds_alternative<ast::Pivot>(step), "PIVOT");
      const auto* join = std::get_if<ast::Join>(&step);
      if (join == nullptr) continue;

      // A join needs no state if each row of its result comes from one row of the stream.
      using enum ast::JoinKind;
      const bool right = Streams(*join->right, names);
      NoteIf(left && right, "a join of two streams");
      NoteIf((left && (join->kind == kRight || join->kind == kFull)) ||
                 (right && join->kind != kInner && join->kind != kRight),
             "an outer, semi or anti join that keeps the rows of a table");
      left = (join->on && Streams(*join->on, names)) || left || right;
    }
    return left;
  }

  Transformation found_;
  std::map<const View*, bool> seen_;
};

class Substitution {
 public:
  explicit Substitution(const std::map<const engine::Source*, ViewPtr>& rows) : rows_(rows) {}

  ViewPtr Apply(const ViewPtr& view) {
    if (!view->query) {
      const auto found = rows_.find(view->source.get());
      return found != rows_.end() ? found->second : view;
    }
    ViewPtr& done = copies_[view.get()];
    if (done) return done;
    auto copy = std::make_shared<View>(*view);
    for (auto& [name, inner] : copy->scope.bound) {
      inner = Apply(inner);
    }
    return done = std::move(copy);
  }

 private:
  const std::map<const engine::Source*, ViewPtr>& rows_;
  std::map<const View*, ViewPtr> copies_;
};

}  // namespace

Transformation Inspect(const View& view) {
  Inspector inspector;
  inspector.Streams(view);
  return inspector.Finish();
}

ViewPtr Substitute(const ViewPtr& view, const std::map<const engine::Source*, ViewPtr>& rows) {
  return Substitution(rows).Apply(view);
}

}  // namespace bayou::streaming
