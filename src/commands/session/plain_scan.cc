#include "commands/session/plain_scan.h"

#include <algorithm>

namespace bayou::commands {
namespace {

bool IsPlain(const ast::Relation& relation, const NameScope& scope, const Context& context);

bool IsColumn(const ast::ExpressionPtr& item) {
  if (const auto* alias = std::get_if<ast::Alias>(&item->node)) return IsColumn(alias->operand);
  return std::holds_alternative<ast::Star>(item->node) ||
         std::holds_alternative<ast::Reference>(item->node);
}

bool IsPlain(const ast::Query& query, const NameScope& scope, const Context& context) {
  if (!query.with.tables.empty() || !query.order_by.empty() || query.limit || query.offset) {
    return false;
  }
  if (const auto* inner = std::get_if<ast::QueryPtr>(&query.body)) {
    return IsPlain(**inner, scope, context);
  }
  const auto* select = std::get_if<ast::Select>(&query.body);
  return select != nullptr && !select->distinct && !select->where && !select->group_by &&
         !select->having && !select->qualify && std::ranges::all_of(select->items, IsColumn) &&
         select->from && IsPlain(*select->from, scope, context);
}

bool IsPlain(const ast::Relation& relation, const NameScope& scope, const Context& context) {
  if (const auto* derived = std::get_if<ast::DerivedTable>(&relation.node)) {
    return IsPlain(*derived->query, scope, context);
  }
  const auto* table = std::get_if<ast::Table>(&relation.node);
  if (table == nullptr) return false;
  const std::shared_ptr<const View> view = context.FindView(table->name, scope);
  return !view || view->source || IsPlain(*view->query, view->scope, context);
}

}  // namespace

bool IsPlainScan(const ast::Relation& relation, Context& context) {
  return IsPlain(relation, context.scope(), context);
}

}  // namespace bayou::commands
