#include "commands/write/assignments.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "delta/column_metadata.h"
#include "sql/functions/compose.h"
#include "sql/functions/literal.h"

namespace bayou::commands {

AssignmentBinder::AssignmentBinder(const sql::ScopeRelation& target,
                                   std::span<const sql::ScopeRelation> scope,
                                   const FieldRules& rules, Context& context)
    : target_(target), scope_(scope), rules_(rules), context_(context) {}

Action AssignmentBinder::Bind(Action::Kind kind,
                              std::span<const ast::Assignment> assignments) const {
  std::vector<Bound> all;
  for (const ast::Assignment& assignment : assignments) {
    Bound& bound = all.emplace_back(sql::ResolveAssignmentTarget(assignment.target, target_));
    if (ast::IsDefault(*assignment.value)) continue;
    bound.value = context_.analyzer()
                      .AnalyzeExpression(*assignment.value, scope_, sql::Subqueries::kAllowed)
                      .term;
  }
  std::ranges::stable_sort(all, {}, &Bound::path);

  Action action{kind, std::vector<std::optional<sql::Term>>(target_.schema.size())};
  for (size_t column = 0; column < target_.schema.size(); ++column) {
    const auto own =
        std::ranges::equal_range(all, column, {}, [](const Bound& it) { return it.path[0]; });
    if (own.empty()) continue;

    const Field& field = target_.schema[column];
    const bool is_computed =
        IsGenerated(field) || (kind == Action::Kind::kInsert && delta::IdentityOf(field));
    if (is_computed && own.size() == 1 && !own[0].value) continue;
    CheckAssignable(field, kind);
    const sql::Term old = kind == Action::Kind::kUpdate
                              ? ColumnTerm(kSelected, target_.schema, column)
                              : sql::NullLiteral(field.type);
    action.values[column] = Assemble(field, old, own, 1);
  }
  return action;
}

sql::Term AssignmentBinder::Assemble(const Field& field, const sql::Term& old,
                                     std::span<const Bound> assignments, size_t depth) const {
  if (assignments.empty()) return old;
  if (assignments[0].path.size() > depth) {
    return BuildStruct(field.type, [&](size_t i) {
      const auto below = std::ranges::equal_range(assignments, i, {},
                                                  [&](const Bound& it) { return it.path[depth]; });
      return Assemble(field.type.fields()[i], sql::GetField(old, i), below, depth + 1);
    });
  }

  if (assignments.size() > 1) {
    Fail("DELTA_CONFLICT_SET_COLUMN", "{} gets more than one value, as a whole or in its fields.",
         SpellName(field.name));
  }
  if (!assignments[0].value) return DefaultOf(field, context_);
  return Conform(*assignments[0].value, field.type, SpellName(field.name), rules_,
                 context_.terms());
}

void CheckAssignable(const Field& column, Action::Kind kind) {
  const std::optional<delta::Identity> identity = delta::IdentityOf(column);
  if (identity && kind == Action::Kind::kUpdate) {
    Fail("DELTA_IDENTITY_COLUMNS_UPDATE_NOT_SUPPORTED", "The identity column {} cannot be updated.",
         SpellName(column.name));
  }
  if (identity && !identity->allow_explicit_insert) {
    Fail("DELTA_IDENTITY_COLUMNS_EXPLICIT_INSERT_NOT_SUPPORTED",
         "The column {} is GENERATED ALWAYS AS IDENTITY, so it takes no values. Leave it out.",
         SpellName(column.name));
  }
}

void CheckRemovable(const OpenTable& table) {
  if (!table.definition().is_append_only()) return;
  Fail("DELTA_CANNOT_MODIFY_APPEND_ONLY",
       "{} takes only new rows. To change or remove rows, set delta.appendOnly to false.",
       table.place.ToString());
}

}  // namespace bayou::commands
