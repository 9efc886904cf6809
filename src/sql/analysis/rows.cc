#include "sql/analysis/rows.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"

namespace bayou::sql::analysis {
namespace {

// `from r1(k2, k3)`
std::string Aliased(std::string_view from, NameView names, Statement& statement) {
  const std::string alias = Format("{} {}", from, statement.NewName('r'));
  return names.empty() ? alias : Format("{}({})", alias, Join(names, ", "));
}

std::vector<std::string> NewColumnNames(size_t count, Statement& statement) {
  std::vector<std::string> names(count);
  std::ranges::generate(names, [&] { return statement.NewName('k'); });
  return names;
}

// A string constant that looks like the name counts too, which only costs a layer.
bool Mentions(std::string_view sql, std::string_view name) {
  for (size_t at = sql.find(name); at != std::string_view::npos; at = sql.find(name, at + 1)) {
    const size_t end = at + name.size();
    if (end == sql.size() || !IsDigit(sql[end])) return true;
  }
  return false;
}

}  // namespace

void Rows::Filter(const Term& condition) {
  where += where.empty() ? "" : " AND ";
  where += condition.sql;
}

std::string Rows::Select(std::string_view list) const {
  return Format("SELECT {}{}{}{}{}", list, from.empty() ? "" : " FROM ", from,
                where.empty() ? "" : " WHERE ", where);
}

void Rows::Wrap(std::string_view list, std::string_view suffix) {
  if (from.empty()) from = "(SELECT 1)";
  from = Format("({}{})", Select(list), suffix);
  where.clear();
  is_join = false;
  CheckPlanDepth(++depth);
  CheckSize(from);
}

void Rows::Seal() {
  if (!where.empty()) Wrap("*");
}

std::optional<PickedColumns> Rows::Pick(const Attributes& items) const {
  if (!origin || origin->from != from || !where.empty()) return std::nullopt;
  std::unordered_map<std::string_view, size_t> columns;
  for (size_t i = 0; i < origin->names.size(); ++i) {
    columns.emplace(origin->names[i], origin->picked.columns[i]);
  }
  PickedColumns picked{origin->picked.from};
  for (const Attribute& item : items) {
    const auto found = columns.find(item.term.sql);
    if (found == columns.end()) return std::nullopt;
    picked.columns.push_back(found->second);
  }
  return picked;
}

Rows Expose(std::string_view from, const Block& block, Statement& statement) {
  const std::vector<std::string> names = NewColumnNames(block.attributes.size(), statement);
  Rows rows{.from = Aliased(from, names, statement), .depth = block.depth};
  if (block.picked) rows.origin = {rows.from, *block.picked, names};
  rows.attributes.reserve(names.size());
  // `SELECT a, a` gives one column twice, which a later `a` may mean without ambiguity.
  std::unordered_map<std::string_view, size_t> first_with_value;
  for (size_t i = 0; i < names.size(); ++i) {
    const Attribute& inner = block.attributes[i];
    const size_t first = first_with_value.try_emplace(inner.term.sql, i).first->second;
    const bool repeats = inner.qualifier && block.attributes[first].term.name == inner.term.name;
    rows.attributes.push_back({Stored(names[repeats ? first : i], inner.term), inner.qualifier});
  }
  return rows;
}

Rows Expose(const Block& block, Statement& statement) {
  return Expose("(" + block.sql + ")", block, statement);
}

Rows Expose(const Source& source, Statement& statement) {
  const std::vector<std::string> names = NewColumnNames(source.schema.size(), statement);
  Rows rows{.from = Aliased(source.from, names, statement),
            .attributes = TableAttributes(source.schema, names, source.qualifier,
                                          source.hidden_columns, statement.context)};
  std::vector<size_t> columns(names.size());
  std::iota(columns.begin(), columns.end(), 0);
  rows.origin = {rows.from, {source.from, std::move(columns)}, names};
  return rows;
}

Block Project(const Rows& rows, Attributes attributes, std::string_view modifier) {
  if (attributes.empty()) Fail("UNSUPPORTED_FEATURE", "A query needs at least one column.");
  std::string list(modifier);
  for (size_t i = 0; i < attributes.size(); ++i) {
    list += Format("{}{} AS c{}", i == 0 ? "" : ", ", attributes[i].term.sql, i);
  }
  Block block{rows.Select(list), std::move(attributes), rows.depth + 1};
  CheckPlanDepth(block.depth);
  CheckSize(block.sql);
  return block;
}

Term Layers::Add(const Term& term) {
  if (layers_.empty() || !layers_.back().open || layers_.back().Feeds(term)) {
    layers_.emplace_back();
  }
  return AddToTop(term.sql, term);
}

std::vector<Term> Layers::Unnest(const std::vector<Term>& arrays) {
  layers_.push_back({.open = false});
  std::vector<Term> elements;
  for (const Term& array : arrays) {
    elements.push_back(AddToTop("unnest(" + array.sql + ")", {.type = array.type.element()}));
  }
  return elements;
}

Term Layers::AddToTop(const std::string& sql, const Term& like) {
  CheckPlanDepth(static_cast<int>(layers_.size()));
  Layer& top = layers_.back();
  top.names.push_back(statement_.NewName('k'));
  top.list += Format(", {} AS {}", sql, top.names.back());
  return Stored(top.names.back(), like);
}

bool Layers::Layer::Feeds(const Term& term) const {
  return std::ranges::any_of(names, [&](const auto& name) { return Mentions(term.sql, name); });
}

bool Layers::Feed(const Term& term) const {
  return std::ranges::any_of(layers_, [&](const Layer& layer) { return layer.Feeds(term); });
}

void Layers::StackOn(Rows& rows) const {
  for (const Layer& layer : layers_) {
    rows.Wrap(layer.list);
  }
}

}  // namespace bayou::sql::analysis
