#include "commands/write/merge_schema.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "commands/write/column_rules.h"

namespace bayou::commands {
namespace {

// The part of `schema` that lies on or below one of `paths`.
Schema KeepPaths(const Schema& schema, const std::vector<std::span<const size_t>>& paths) {
  Schema kept;
  for (size_t i = 0; i < schema.size(); ++i) {
    std::vector<std::span<const size_t>> below;
    for (const std::span<const size_t> path : paths) {
      if (path[0] == i) below.push_back(path.subspan(1));
    }
    if (below.empty()) continue;
    Field& field = kept.emplace_back(schema[i]);
    if (std::ranges::none_of(below, &std::span<const size_t>::empty)) {
      field.type = field.type.WithFields(KeepPaths(field.type.fields(), below));
    }
  }
  return kept;
}

}  // namespace

Schema AssignedColumns(const ast::Merge& statement, const OpenTable& table, const Schema& source) {
  const std::string& alias = statement.target.alias;
  const sql::ScopeRelation as_target{alias.empty() ? table.place.name : ast::Name{alias}, source};
  std::vector<std::vector<size_t>> assigned;
  for (const auto* clauses : {&statement.matched, &statement.not_matched}) {
    for (const ast::MergeClause& clause : *clauses) {
      for (size_t i = 0; clause.star && i < source.size(); ++i) {
        assigned.push_back({i});
      }
      for (const ast::Assignment& assignment : clause.assignments) {
        if (auto path = sql::FindAssignmentTarget(assignment.target, as_target)) {
          assigned.push_back(std::move(*path));
        }
      }
    }
  }
  return KeepPaths(source, {assigned.begin(), assigned.end()});
}

std::optional<size_t> FindSourceColumn(const Field& column, const Schema& source, bool evolves) {
  const auto is_named = [&](const Field& field) { return SameName(field.name, column.name); };
  if (std::ranges::count_if(source, is_named) > 1) {
    Fail("AMBIGUOUS_REFERENCE", "The source has more than one column {}.", SpellName(column.name));
  }
  const std::optional<size_t> position = FindField(source, column.name);
  if (!position && !evolves && !IsComputed(column)) {
    Fail("DELTA_MERGE_UNRESOLVED_EXPRESSION",
         "A star needs the column {} in the source too. List the columns to set, or write MERGE "
         "WITH SCHEMA EVOLUTION.",
         SpellName(column.name));
  }
  return position;
}

}  // namespace bayou::commands
