// `*`, `t.*`, `struct.*` and EXCEPT.

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/analysis/expressions.h"
#include "sql/functions/compose.h"

namespace bayou::sql::analysis {
namespace {

// The columns of `scope` itself that answer to `qualifier`.
std::vector<StarColumn> TableColumns(NameView qualifier, const Scope& scope) {
  std::vector<StarColumn> columns;
  if (scope.columns == nullptr) return columns;
  const Attributes& attributes = scope.columns->attributes();
  const auto add = [&](Visibility visibility) {
    for (size_t i = 0; i < attributes.size(); ++i) {
      if (attributes[i].visibility == visibility && attributes[i].AnswersTo(qualifier)) {
        columns.push_back({Binding{.scope = &scope, .position = i}});
      }
    }
  };
  if (!qualifier.empty()) add(Visibility::kQualifiedOnly);
  add(Visibility::kVisible);
  return columns;
}

std::vector<StarColumn> StructFields(const Binding& binding) {
  DataType type = binding.attribute().term.type;
  for (const std::string& field : binding.fields) {
    type = DataType(type.fields()[RequireField(type, field)].type);
  }
  if (type.id() != TypeId::kStruct) {
    Fail("INVALID_USAGE_OF_STAR_OR_REGEX", "A value of type {} has no fields for `*` to stand for.",
         Describe(type));
  }
  std::vector<StarColumn> columns;
  for (const Field& field : type.fields()) {
    columns.push_back({binding});
    columns.back().binding.fields.push_back(field.name);
  }
  return columns;
}

std::vector<StarColumn> AllColumns(const ast::Name& qualifier, const Scope& scope) {
  std::vector<StarColumn> columns = TableColumns(qualifier, scope);
  if (qualifier.empty() || !columns.empty()) return columns;
  if (const std::optional<Binding> binding = Lookup(qualifier, scope)) {
    return StructFields(*binding);
  }
  for (const Scope* outer = scope.environment.outer; outer; outer = outer->environment.outer) {
    columns = TableColumns(qualifier, *outer);
    if (!columns.empty()) return columns;
  }
  Fail("CANNOT_RESOLVE_STAR_EXPAND", "There is no table or struct {} for `*` to expand.",
       Quoted(qualifier));
}

bool Overlap(NameView left, NameView right) {
  const size_t shared = std::min(left.size(), right.size());
  return std::ranges::equal(left.first(shared), right.first(shared), SameName);
}

void ApplyExcept(const std::vector<ast::Name>& except, std::vector<StarColumn>& columns) {
  Attributes candidates;
  for (const StarColumn& column : columns) {
    const Binding& binding = column.binding;
    const bool is_field = !binding.fields.empty();
    candidates.push_back(
        {.term = {.sql = Fingerprint(binding),
                  .name = is_field ? binding.fields.back() : binding.attribute().term.name},
         .qualifier = is_field ? nullptr : binding.attribute().qualifier});
  }
  const AttributeIndex index(candidates);
  for (const ast::Name& name : except) {
    const std::optional<AttributeIndex::Match> match = index.Find(name);
    if (!match) FailUnresolved(name, candidates);
    std::vector<ast::Name>& dropped = columns[match->position].dropped_fields;
    if (std::ranges::any_of(dropped,
                            [&](const auto& other) { return Overlap(other, match->fields); })) {
      Fail("EXCEPT_OVERLAPPING_COLUMNS", "EXCEPT names {} more than once.", Quoted(name));
    }
    dropped.emplace_back(match->fields.begin(), match->fields.end());
  }
  std::erase_if(columns, [](const StarColumn& column) {
    return !column.dropped_fields.empty() && column.dropped_fields[0].empty();
  });
}

Term WithoutFields(const Term& value, const std::vector<ast::Name>& dropped) {
  if (dropped.empty()) return value;
  std::vector<std::vector<ast::Name>> by_field(value.type.fields().size());
  for (const ast::Name& path : dropped) {
    by_field[RequireField(value.type, path[0])].emplace_back(path.begin() + 1, path.end());
  }
  std::vector<Term> kept;
  for (size_t i = 0; i < by_field.size(); ++i) {
    if (by_field[i].empty() || !by_field[i][0].empty()) {
      kept.push_back(WithoutFields(GetField(value, i), by_field[i]));
    }
  }
  // As in Spark, the new struct is never NULL.
  Term term = MakeStruct(kept);
  term.name = value.name;
  return term;
}

}  // namespace

std::vector<StarColumn> ExpandStar(const ast::Star& star, const Scope& scope) {
  std::vector<StarColumn> columns = AllColumns(star.qualifier, scope);
  if (!star.except.empty()) ApplyExcept(star.except, columns);
  if (scope.usage != nullptr) ++scope.usage->local;
  return columns;
}

Term Read(const StarColumn& column) {
  return WithoutFields(Read(column.binding), column.dropped_fields);
}

}  // namespace bayou::sql::analysis
