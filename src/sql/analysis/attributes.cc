#include "sql/analysis/attributes.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/suggestion.h"
#include "base/text.h"
#include "sql/functions/nested.h"
#include "sql/parser.h"

namespace bayou::sql::analysis {
namespace {

// A catalog, a schema and a table.
constexpr size_t kMaxQualifier = 3;

Term Pad(Term text, int length) {
  text.sql = Format("({0} || repeat(' ', {1} - length({0})))", text.sql, length);
  return text;
}

// Like Spark, this pads a CHAR as it is read, since not every writer has.
Term ColumnTerm(const std::string& sql, const Field& column, Context& context) {
  Term term{.sql = sql, .type = column.type, .nullable = column.nullable, .name = column.name};
  for (const LengthLimit& limit : ParseLengthLimits(column)) {
    if (!limit.padded) continue;
    const auto pad = [&](const Term& text) { return Pad(text, limit.length); };
    term.sql = TransformAt(term, limit.path, context, pad).sql;
    if (limit.path.empty()) term.char_length = limit.length;
  }
  return term;
}

ast::Name NameOf(const Attribute& attribute, bool qualified) {
  if (!qualified || !attribute.qualifier || attribute.qualifier->empty()) {
    return {attribute.term.name};
  }
  return {attribute.qualifier->back(), attribute.term.name};
}

}  // namespace

bool Attribute::AnswersTo(NameView prefix) const {
  if (prefix.empty()) return true;
  return qualifier && qualifier->size() >= prefix.size() &&
         std::ranges::equal(NameView(*qualifier).last(prefix.size()), prefix, SameName);
}

Term Stored(std::string sql, const Term& term) {
  return {.sql = std::move(sql),
          .type = term.type,
          .nullable = term.nullable,
          .name = term.name,
          .char_length = term.char_length};
}

Attributes TableAttributes(const Schema& schema, NameView names, const ast::Name& qualifier,
                           size_t hidden_columns, Context& context) {
  const auto shared_qualifier = std::make_shared<const ast::Name>(qualifier);
  Attributes attributes;
  attributes.reserve(schema.size());
  for (size_t i = 0; i < schema.size(); ++i) {
    const bool hidden = i + hidden_columns >= schema.size();
    attributes.push_back({.term = ColumnTerm(names[i], schema[i], context),
                          .qualifier = shared_qualifier,
                          .visibility = hidden ? Visibility::kHidden : Visibility::kVisible});
  }
  return attributes;
}

void Rename(Attributes& attributes, NameView names) {
  if (names.empty()) return;
  std::erase_if(attributes, [](const Attribute& attribute) { return !attribute.visible(); });
  if (names.size() != attributes.size()) {
    Fail("ASSIGNMENT_ARITY_MISMATCH", "{} names are given for {} columns.", names.size(),
         attributes.size());
  }
  for (size_t i = 0; i < names.size(); ++i) {
    attributes[i].term.name = names[i];
  }
}

std::optional<AttributeIndex::Match> AttributeIndex::Find(NameView name,
                                                          std::string_view ambiguity_class) const {
  for (size_t i = positions_.size(); i < attributes_.size(); ++i) {
    positions_.emplace(FoldName(attributes_[i].term.name), i);
  }
  for (const bool visible : {true, false}) {
    for (size_t parts = std::min(name.size(), kMaxQualifier + 1); parts > 0; --parts) {
      if (const auto position = FindColumn(name.first(parts), visible, ambiguity_class)) {
        return Match{*position, name.subspan(parts)};
      }
    }
  }
  return std::nullopt;
}

std::optional<size_t> AttributeIndex::FindColumn(NameView name, bool visible,
                                                 std::string_view ambiguity_class) const {
  std::optional<size_t> found;
  for (auto [entry, end] = positions_.equal_range(FoldName(name.back())); entry != end; ++entry) {
    const Attribute& candidate = attributes_[entry->second];
    if (candidate.visible() != visible || !candidate.AnswersTo(name.first(name.size() - 1))) {
      continue;
    }
    // The same column twice is no ambiguity.
    if (found && attributes_[*found].term.sql != candidate.term.sql) {
      const auto [first, second] = std::minmax(*found, entry->second);
      Fail(ambiguity_class, "{} could mean {} or {}. Qualify it, or rename one of them.",
           Quoted(name), Quoted(NameOf(attributes_[first], true)),
           Quoted(NameOf(attributes_[second], true)));
    }
    found = entry->second;
  }
  return found;
}

std::string Quoted(std::string_view name) {
  std::string spelled = SpellName(name);
  return spelled.starts_with('`') ? spelled : "`" + spelled + "`";
}

std::string Quoted(NameView name) {
  std::vector<std::string> parts;
  for (const std::string& part : name) {
    parts.push_back(Quoted(part));
  }
  return Join(parts, ".");
}

void FailUnresolved(NameView name, const Attributes& candidates) {
  constexpr size_t kSuggestions = 5;
  const std::string wanted = FoldName(Join(name, "."));
  std::vector<std::pair<size_t, std::string>> ranked;
  for (const Attribute& candidate : candidates) {
    if (candidate.visible()) {
      const ast::Name spelled = NameOf(candidate, name.size() > 1);
      ranked.emplace_back(EditDistance(wanted, FoldName(Join(spelled, "."))), Quoted(spelled));
    }
  }
  if (ranked.empty()) {
    Fail("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "There is no column {}.", Quoted(name));
  }
  std::ranges::sort(ranked);
  std::vector<std::string> nearest;
  for (size_t i = 0; i < std::min(ranked.size(), kSuggestions); ++i) {
    nearest.push_back(ranked[i].second);
  }
  Fail("UNRESOLVED_COLUMN.WITH_SUGGESTION", "There is no column {}. Did you mean one of [{}]?",
       Quoted(name), Join(nearest, ", "));
}

}  // namespace bayou::sql::analysis
