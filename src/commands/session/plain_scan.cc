#include "commands/session/plain_scan.h"

#include <algorithm>

namespace bayou::commands {
namespace {

bool PicksColumns(const ast::Expressions& items) {
  return std::ranges::all_of(items, [](const ast::ExpressionPtr& item) {
    const auto* alias = std::get_if<ast::Alias>(&item->node);
    const ast::Expression& picked = alias != nullptr ? *alias->operand : *item;
    return std::holds_alternative<ast::Star>(picked.node) ||
           std::holds_alternative<ast::Reference>(picked.node);
  });
}

bool PicksAll(const ast::Expressions& items) {
  const auto* star = std::get_if<ast::Star>(&items[0]->node);
  return items.size() == 1 && star != nullptr && star->qualifier.empty() && star->except.empty();
}

// Follows subqueries and views down to a source, as long as nothing but select lists lie between.
struct ScanFinder {
  bool IsScan(const ast::Query& query, const NameScope& scope) const {
    if (!query.with.tables.empty() || !query.order_by.empty() || query.limit || query.offset) {
      return false;
    }
    if (const auto* inner = std::get_if<ast::QueryPtr>(&query.body)) return IsScan(**inner, scope);
    const auto* select = std::get_if<ast::Select>(&query.body);
    return select != nullptr && !select->distinct && !select->where && !select->group_by &&
           !select->having && !select->qualify && allows(select->items) && select->from &&
           IsScan(*select->from, scope);
  }

  bool IsScan(const ast::Relation& relation, const NameScope& scope) const {
    if (const auto* derived = std::get_if<ast::DerivedTable>(&relation.node)) {
      return IsScan(*derived->query, scope);
    }
    const auto* table = std::get_if<ast::Table>(&relation.node);
    if (table == nullptr) return false;
    const std::shared_ptr<const View> view = context.FindView(table->name, scope);
    return !view || view->source || IsScan(*view->query, view->scope);
  }

  const Context& context;
  bool (*allows)(const ast::Expressions& items);
};

}  // namespace

bool IsPlainScan(const ast::Relation& relation, Context& context) {
  return ScanFinder{context, PicksColumns}.IsScan(relation, context.scope());
}

std::shared_ptr<const engine::Source> FindWholeSource(const ast::Query& query, Context& context) {
  if (!ScanFinder{context, PicksAll}.IsScan(query, context.scope())) return nullptr;
  return context.MakeQuery({}, {}).sources.at(0);
}

}  // namespace bayou::commands
