#include "sql/analysis/scope.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/analysis/grouping.h"
#include "sql/functions/call.h"
#include "sql/functions/compose.h"
#include "sql/functions/literal.h"

namespace bayou::sql::analysis {
namespace {

using Reader = SelectList::Reader;

std::optional<Binding> ToBinding(const std::optional<AttributeIndex::Match>& match,
                                 const Scope& scope, Binding::Kind kind) {
  if (!match) return std::nullopt;
  return Binding{&scope, kind, match->position, {match->fields.begin(), match->fields.end()}};
}

std::optional<Binding> FindVariable(NameView name, const Scope& scope) {
  for (size_t i = scope.variables.size(); i-- > 0;) {
    if (SameName(scope.variables[i].term.name, name[0])) {
      return Binding{&scope, Binding::Kind::kVariable, i, {name.begin() + 1, name.end()}};
    }
  }
  return std::nullopt;
}

std::optional<Binding> FindItem(NameView name, const Scope& scope) {
  if (scope.select_list == nullptr) return std::nullopt;
  const bool lateral = scope.select_list->reader == Reader::kLaterItem;
  return ToBinding(scope.select_list->index.Find(
                       name, lateral ? "AMBIGUOUS_LATERAL_COLUMN_ALIAS" : "AMBIGUOUS_REFERENCE"),
                   scope, Binding::Kind::kItem);
}

// The key for the longest start of the binding's path that is one, and the fields after it.
std::optional<std::pair<Term, NameView>> FindKey(const Binding& binding) {
  Binding start = binding;
  while (true) {
    if (const Term* key = binding.scope->grouping->FindKey(Fingerprint(start))) {
      return std::pair(*key, NameView(binding.fields).subspan(start.fields.size()));
    }
    if (start.fields.empty()) return std::nullopt;
    start.fields.pop_back();
  }
}

bool HasReader(const Scope& scope, Reader reader) {
  return scope.select_list != nullptr && scope.select_list->reader == reader;
}

std::optional<Binding> LookupHere(NameView name, const Scope& scope) {
  if (std::optional<Binding> variable = FindVariable(name, scope)) return variable;
  if (HasReader(scope, Reader::kOrderBy)) {
    if (std::optional<Binding> item = FindItem(name, scope)) return item;
  }
  std::optional<Binding> column;
  if (scope.columns != nullptr) {
    column = ToBinding(scope.columns->Find(name), scope, Binding::Kind::kColumn);
  }
  const bool ungrouped =
      column && HasReader(scope, Reader::kFilter) && scope.grouping != nullptr && !FindKey(*column);
  if (!column || ungrouped) {
    if (std::optional<Binding> item = FindItem(name, scope)) return item;
  }
  return column;
}

[[noreturn]] void FailUngrouped(const Binding& binding) {
  const Scope& scope = *binding.scope;
  const std::string& name = binding.attribute().term.name;
  if (HasReader(scope, Reader::kFilter) || HasReader(scope, Reader::kOrderBy)) {
    FailUnresolved({&name, 1}, scope.select_list->items);
  }
  Fail(scope.grouping->ungrouped_error(),
       "{} is neither in an aggregate nor in GROUP BY. Add it there, or use any_value().",
       Quoted(name));
}

void NoteMention(const Binding& binding) {
  Mention mention = *binding.attribute().origin;
  const DataType* type = &binding.attribute().term.type;
  for (const std::string& field : binding.fields) {
    if (type->id() != TypeId::kStruct) break;
    mention.path.push_back(RequireField(*type, field));
    type = &type->fields()[mention.path.back()].type;
  }
  binding.scope->statement().mentions.push_back(std::move(mention));
}

// All that tells a node from others with the same children.
struct NodeLabel {
  std::string operator()(const ast::Literal& node) const {
    return Format("{}{}{}", static_cast<int>(node.kind), node.keyword, QuoteString(node.text));
  }
  std::string operator()(const ast::Interval& node) const {
    std::string label = "interval";
    for (const ast::Interval::Part& part : node.parts) {
      label += Format(" {} {} {}", QuoteString(part.value), part.unit, part.last_unit);
    }
    return ToLower(label);
  }
  std::string operator()(const ast::Reference& node) const { return FoldName(Quoted(node.name)); }
  std::string operator()(const ast::Star& node) const {
    std::string label = Quoted(node.qualifier) + "*";
    for (const ast::Name& name : node.except) {
      label += "-" + Quoted(name);
    }
    return FoldName(label);
  }
  std::string operator()(const ast::Parameter&) const { return "?"; }
  std::string operator()(const ast::Call& node) const {
    return QuoteName(node.function) + (node.clauses ? " with clauses" : "");
  }
  std::string operator()(const ast::Cast& node) const {
    return Format("cast {} {}", node.null_on_error, node.type.ToString());
  }
  std::string operator()(const ast::Case& node) const { return node.operand ? "case" : "when"; }
  std::string operator()(const ast::Subquery& node) const {
    return Format("{}", static_cast<const void*>(node.query.get()));
  }
  std::string operator()(const ast::FieldAccess& node) const {
    return "." + FoldName(Quoted(node.field));
  }
  std::string operator()(const ast::Subscript&) const { return "[]"; }
  std::string operator()(const ast::PathAccess& node) const { return QuoteName(node.path); }
  std::string operator()(const ast::Lambda& node) const { return Quoted(node.variables) + "->"; }
  std::string operator()(const ast::Alias& node) const { return "as" + Quoted(node.names); }
};

bool IsCommutative(const ast::Expression& expression) {
  constexpr std::string_view kCommutative[] = {"+", "*", "=", "!=", "<=>", "and", "or", "&", "|"};
  const auto* call = std::get_if<ast::Call>(&expression.node);
  return call != nullptr && std::ranges::count(kCommutative, call->function) > 0;
}

}  // namespace

Term SelectList::Share(size_t position) {
  Term& term = items[position].term;
  const bool is_plain = term.literal || term.sql.find('(') == std::string::npos;
  if (!is_plain && (reader == Reader::kLaterItem || !term.deterministic)) {
    term = layers.Add(term);
  }
  return term;
}

const Attribute& Binding::attribute() const {
  switch (kind) {
    case Kind::kItem:
      return scope->select_list->items[position];
    case Kind::kVariable:
      return scope->variables[position];
    default:
      return scope->columns->attributes()[position];
  }
}

std::optional<Binding> Lookup(NameView name, const Scope& scope) {
  for (const Scope* home = &scope; home != nullptr; home = home->environment.outer) {
    std::optional<Binding> binding = LookupHere(name, *home);
    if (!binding) continue;
    for (const Scope* passed = &scope; passed != home; passed = passed->environment.outer) {
      if (passed->usage != nullptr) ++passed->usage->outer;
    }
    if (home->usage != nullptr && binding->kind != Binding::Kind::kVariable) ++home->usage->local;
    return binding;
  }
  return std::nullopt;
}

Binding Resolve(NameView name, const Scope& scope) {
  std::optional<Binding> binding = Lookup(name, scope);
  if (!binding) {
    FailUnresolved(name, scope.columns != nullptr ? scope.columns->attributes() : Attributes());
  }
  return std::move(*binding);
}

Term Read(const Binding& binding) {
  const Scope& scope = *binding.scope;
  NameView fields = binding.fields;
  Term term;
  if (binding.kind == Binding::Kind::kItem) {
    term = scope.select_list->Share(binding.position);
  } else if (binding.kind == Binding::Kind::kColumn && scope.grouping != nullptr) {
    auto key = FindKey(binding);
    if (!key) FailUngrouped(binding);
    std::tie(term, fields) = std::move(*key);
  } else {
    term = binding.attribute().term;
  }

  for (const std::string& field : fields) {
    term = Apply("[]", {std::move(term), StringLiteral(field)}, scope.context());
  }
  if (binding.attribute().origin) NoteMention(binding);
  term.name = binding.fields.empty() ? binding.attribute().term.name : binding.fields.back();
  return term;
}

std::string Fingerprint(const Binding& binding) {
  return binding.attribute().term.sql + FoldName(Quoted(binding.fields));
}

std::string Fingerprint(const ast::Expression& expression, const Scope& scope) {
  if (const ast::Name* name = ColumnName(expression)) {
    if (const std::optional<Binding> binding = Lookup(*name, scope)) return Fingerprint(*binding);
  }
  std::vector<std::string> children;
  ast::ForEachChild(expression, [&](const ast::Expression& child) {
    children.push_back(Fingerprint(child, scope));
  });
  if (IsCommutative(expression)) std::ranges::sort(children);
  return Format("{}({})", std::visit(NodeLabel(), expression.node), Join(children, ","));
}

const ast::Name* ColumnName(const ast::Expression& expression) {
  static const ast::Name kWindow = {"window"};
  if (const auto* reference = std::get_if<ast::Reference>(&expression.node)) {
    return &reference->name;
  }
  const auto* call = std::get_if<ast::Call>(&expression.node);
  return call != nullptr && call->function == "window" ? &kWindow : nullptr;
}

}  // namespace bayou::sql::analysis
