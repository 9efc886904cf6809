#pragma once

#include <span>

#include "commands/write/conform.h"
#include "commands/write/row_query.h"
#include "sql/syntax/statement.h"

namespace bayou::commands {

// Turns the SET list of an update, or the values of MERGE's insert, into an Action.
class AssignmentBinder {
 public:
  // `target` names the table's columns. Values may mention the relations of `scope`.
  AssignmentBinder(const sql::ScopeRelation& target, std::span<const sql::ScopeRelation> scope,
                   const FieldRules& rules, Context& context);

  Action Bind(Action::Kind kind, std::span<const ast::Assignment> assignments) const;

 private:
  struct Bound {
    std::vector<size_t> path;
    std::optional<sql::Term> value;  // Absent for DEFAULT.
  };

  // The value of a column or field, given the assignments at or below it, which are sorted.
  sql::Term Assemble(const Field& field, const sql::Term& old, std::span<const Bound> assignments,
                     size_t depth) const;

  const sql::ScopeRelation& target_;
  std::span<const sql::ScopeRelation> scope_;
  FieldRules rules_;
  Context& context_;
};

// Refuses a value for an identity column that takes none.
void CheckAssignable(const Field& column, Action::Kind kind);

// Refuses a statement that may remove or change rows, if the table is append-only.
void CheckRemovable(const OpenTable& table);

}  // namespace bayou::commands
