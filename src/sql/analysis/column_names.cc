// The names that Spark gives to columns without an alias.

#include <algorithm>
#include <string>
#include <vector>

#include "base/datetime_text.h"
#include "base/error.h"
#include "base/interval_text.h"
#include "base/number_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "sql/analysis/expressions.h"

namespace bayou::sql::analysis {
namespace {

using Strings = std::vector<std::string>;

// Spark shows these in upper case.
constexpr std::string_view kUpperCase[] = {
    "acos", "acosh", "asin",  "asinh", "atan", "atan2",   "atanh",        "cbrt",
    "ceil", "cos",   "cosh",  "cot",   "csc",  "degrees", "dense_rank",   "e",
    "exp",  "expm1", "floor", "hypot", "log",  "log10",   "percent_rank", "log1p",
    "log2", "pi",    "power", "rank",  "sec",  "radians", "rlike",        "signum",
    "sin",  "sinh",  "sqrt",  "tan",   "tanh",
};

// Functions that are casts, and so show only their argument.
constexpr std::string_view kCasts[] = {"bigint",  "binary",   "boolean", "date",
                                       "decimal", "double",   "float",   "int",
                                       "string",  "smallint", "tinyint", "timestamp"};

// What Spark shows for the argument at `position`, if the call ends before it.
struct DefaultArgument {
  std::string_view function;
  size_t position;
  std::string_view text;
};

constexpr DefaultArgument kDefaults[] = {
    {"bround", 1, "0"},
    {"from_unixtime", 1, "yyyy-MM-dd HH:mm:ss"},
    {"lag", 1, "1"},
    {"lag", 2, "NULL"},
    {"lead", 1, "1"},
    {"lead", 2, "NULL"},
    {"locate", 2, "1"},
    {"lpad", 2, " "},
    {"percentile", 2, "1"},
    {"percentile_approx", 2, "10000"},
    {"regexp_extract", 2, "1"},
    {"regexp_replace", 3, "1"},
    {"replace", 2, ""},
    {"round", 1, "0"},
    {"rpad", 2, " "},
    {"sort_array", 1, "true"},
    {"split", 2, "-1"},
    {"substr", 2, "2147483647"},
    {"substring", 2, "2147483647"},
    {"unix_timestamp", 1, "yyyy-MM-dd HH:mm:ss"},
};

template <typename Names>
bool IsAnyOf(std::string_view name, const Names& names) {
  return std::ranges::find(names, name) != std::end(names);
}

bool IsAnyOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

std::string SpellLiteral(const Term& term, const Context& context) {
  const Value& value = *term.literal;
  if (IsNull(value)) return "NULL";
  const auto integer = [&] { return std::get<int64_t>(value); };
  switch (term.type.id()) {
    case TypeId::kBoolean:
      return integer() != 0 ? "true" : "false";
    case TypeId::kFloat:
      return SpellFloat(static_cast<float>(std::get<double>(value)));
    case TypeId::kDouble:
      return SpellDouble(std::get<double>(value));
    case TypeId::kDecimal:
      return SpellDecimal(std::get<Int128>(value), term.type.scale());
    case TypeId::kString:
      return std::get<std::string>(value);
    case TypeId::kBinary:
      return Format("X'{}'", ToUpper(ToHex(std::get<std::string>(value))));
    case TypeId::kDate:
      return Format("DATE '{}'", SpellDate(integer()));
    case TypeId::kTimestamp:
      return Format("TIMESTAMP '{}'",
                    SpellTimestamp(context.find_zone(context.zone_id)->ToLocal(integer())));
    case TypeId::kTimestampNtz:
      return Format("TIMESTAMP_NTZ '{}'", SpellTimestamp(integer()));
    default:
      return IsInterval(term.type) ? SpellInterval(integer(), term.type)
                                   : std::to_string(integer());
  }
}

// Empty if Spark shows the call as a plain function.
std::string SpellOperator(const ast::Call& call, const Strings& operands) {
  const std::string& name = call.function;
  if (operands.size() == 1) {
    if (name == "~") return "~" + operands[0];
    if (name == "isnull") return Format("({} IS NULL)", operands[0]);
    if (name == "isnotnull") return Format("({} IS NOT NULL)", operands[0]);
    if (IsAnyOf(name, {"-", "+", "not"})) return Format("({} {})", ToUpper(name), operands[0]);
    return IsAnyOf(name, kCasts) ? operands[0] : "";
  }
  if (name == "if") return Format("(IF({}))", Join(operands, ", "));
  if (call.notation != ast::Call::Notation::kOperator || operands.empty() ||
      IsAnyOf(name, {"between", "ilike", "rlike", "struct"})) {
    return "";
  }
  if (name == "||") return Format("concat({})", Join(operands, ", "));
  if (name == "!=") return Format("(NOT ({} = {}))", operands[0], operands[1]);
  if (name == "like") return Format("{} LIKE {}", operands[0], operands[1]);
  if (name == "extract") return Format("extract({} FROM {})", operands[0], operands[1]);
  if (name == "in")
    return Format("({} IN ({}))", operands[0], Join(NameView(operands).subspan(1), ", "));
  if (name.find("like ") != std::string::npos) {
    return Format("{}like{}({})", name.starts_with("not") ? "not" : "",
                  name.substr(name.size() - 3), operands[0]);
  }
  std::string text = std::string(operands.size() - 1, '(') + operands[0];
  for (size_t i = 1; i < operands.size(); ++i) {
    text += Format(" {} {})", name == "div" ? name : ToUpper(name), operands[i]);
  }
  return text;
}

class Speller {
 public:
  explicit Speller(const Scope& scope) : scope_(scope) {}

  std::string Spell(const ast::Expression& expression) {
    if (const std::optional<Term> literal = TranslateLiteral(expression, scope_.context())) {
      return SpellLiteral(*literal, scope_.context());
    }
    return std::visit(*this, expression.node);
  }

  std::string operator()(const ast::Literal&) { return ""; }
  std::string operator()(const ast::Interval&) { return ""; }
  std::string operator()(const ast::Parameter& node) { return Spell(*node.value); }
  std::string operator()(const ast::FieldAccess& node) {
    return Spell(*node.operand) + "." + node.field;
  }
  std::string operator()(const ast::Subscript& node) {
    return Format("{}[{}]", Spell(*node.operand), Spell(*node.index));
  }
  std::string operator()(const ast::PathAccess& node) {
    return Format("variant_get({}, {})", Spell(*node.operand), node.path);
  }
  std::string operator()(const ast::Alias& node) {
    return Spell(*node.operand) + " AS " + node.names[0];
  }

  // A column is shown without its table.
  std::string operator()(const ast::Reference& node) {
    const auto is_it = [&](const std::string& name) { return SameName(name, node.name[0]); };
    if (std::ranges::any_of(variables_, is_it)) return "namedlambdavariable()";
    const std::optional<Binding> binding = Lookup(node.name, scope_);
    if (!binding) return ToLower(node.name[0]) + "()";
    std::string text = Join(NameView(node.name).last(binding->fields.size() + 1), ".");
    if (binding->scope != &scope_) return Format("outer({})", Join(node.name, "."));
    return binding->kind == Binding::Kind::kItem ? Format("lateralAliasReference({})", text) : text;
  }

  std::string operator()(const ast::Star& node) {
    Strings names;
    for (const auto& [binding, dropped] : ExpandStar(node, scope_)) {
      names.push_back(binding.fields.empty() ? binding.attribute().term.name
                                             : binding.fields.back());
    }
    return Join(names, ", ");
  }

  std::string operator()(const ast::Cast& node) {
    return Format("{}CAST({} AS {})", node.null_on_error ? "TRY_" : "", Spell(*node.operand),
                  ToUpper(node.type.ToString()));
  }

  std::string operator()(const ast::Case& node) {
    const std::string operand = node.operand ? Spell(*node.operand) : "";
    std::string text = "CASE";
    for (size_t i = 0; i < node.conditions.size(); ++i) {
      const std::string condition = Spell(*node.conditions[i]);
      text += Format(" WHEN {} THEN {}",
                     node.operand ? Format("({} = {})", operand, condition) : condition,
                     Spell(*node.results[i]));
      CheckSize(text);
    }
    return text + (node.otherwise ? " ELSE " + Spell(*node.otherwise) : "") + " END";
  }

  std::string operator()(const ast::Subquery& node) {
    if (node.kind == ast::Subquery::Kind::kIn) {
      return Format("({} IN (listquery()))", Join(SpellAll(node.operands), ", "));
    }
    return node.kind == ast::Subquery::Kind::kExists ? "exists()" : "scalarsubquery()";
  }

  std::string operator()(const ast::Lambda& node) {
    variables_.insert(variables_.end(), node.variables.begin(), node.variables.end());
    Strings parts(node.variables.size() + 1, "namedlambdavariable()");
    parts[0] = Spell(*node.body);
    variables_.resize(variables_.size() - node.variables.size());
    return Format("lambdafunction({})", Join(parts, ", "));
  }

  std::string operator()(const ast::Call& node) {
    const bool distinct = node.clauses && node.clauses->distinct;
    const bool counts_rows = node.function == "count" && !distinct && node.arguments.size() == 1 &&
                             std::holds_alternative<ast::Star>(node.arguments[0]->node);
    Strings arguments = counts_rows ? Strings{"1"} : SpellAll(node.arguments);
    if (std::string text = SpellOperator(node, arguments); !text.empty()) return text;

    if (IsAnyOf(node.function, {"first", "last", "any_value"})) arguments.resize(1);
    for (const DefaultArgument& entry : kDefaults) {
      if (entry.function == node.function && entry.position == arguments.size()) {
        arguments.emplace_back(entry.text);
      }
    }
    return Format("{}({}{}){}",
                  IsAnyOf(node.function, kUpperCase) ? ToUpper(node.function) : node.function,
                  distinct ? "DISTINCT " : "", Join(arguments, ", "),
                  node.clauses ? SpellClauses(node, arguments) : "");
  }

 private:
  Strings SpellAll(const ast::Expressions& expressions) {
    Strings texts;
    for (const ast::ExpressionPtr& expression : expressions) {
      texts.push_back(Spell(*expression));
    }
    return texts;
  }

  std::string SpellOrder(const std::vector<ast::SortKey>& keys) {
    Strings texts;
    for (const ast::SortKey& key : keys) {
      texts.push_back(Format("{} {} NULLS {}", Spell(*key.expression),
                             key.descending ? "DESC" : "ASC", key.nulls_first ? "FIRST" : "LAST"));
    }
    return "ORDER BY " + Join(texts, ", ");
  }

  std::string SpellBound(const ast::FrameBound& bound) {
    if (bound.kind == ast::FrameBound::Kind::kCurrentRow) return "CURRENT ROW";
    return (bound.offset ? Spell(*bound.offset) : "UNBOUNDED") +
           (bound.kind == ast::FrameBound::Kind::kPreceding ? " PRECEDING" : " FOLLOWING");
  }

  std::string SpellFrame(const ast::Window& window, std::string_view function,
                         const Strings& arguments) {
    if (const std::optional<ast::Frame>& frame = window.frame) {
      return Format("{} BETWEEN {} AND {}", frame->by_rows ? "ROWS" : "RANGE",
                    SpellBound(frame->start), SpellBound(frame->end));
    }
    if (function == "lag" || function == "lead") {
      return Format("ROWS BETWEEN {0}{1} FOLLOWING AND {0}{1} FOLLOWING",
                    function == "lag" ? "-" : "", arguments.at(1));
    }
    if (window.order_by.empty()) return "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";
    const bool ranks =
        IsAnyOf(function, {"row_number", "rank", "dense_rank", "percent_rank", "ntile"});
    return Format("{} BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW", ranks ? "ROWS" : "RANGE");
  }

  std::string SpellClauses(const ast::Call& call, const Strings& arguments) {
    const ast::CallClauses& clauses = *call.clauses;
    std::string text;
    if (!clauses.within_group.empty()) {
      text += Format(" WITHIN GROUP ({})", SpellOrder(clauses.within_group));
    }
    if (clauses.filter) text += Format(" FILTER (WHERE {})", Spell(*clauses.filter));
    if (!clauses.over) return text;

    const ast::Window& window = WindowDefinition(*clauses.over, scope_);
    Strings parts;
    if (!window.partition_by.empty()) {
      parts.push_back("PARTITION BY " + Join(SpellAll(window.partition_by), ", "));
    }
    if (!window.order_by.empty()) parts.push_back(SpellOrder(window.order_by));
    parts.push_back(SpellFrame(window, call.function, arguments));
    return text + Format(" OVER ({})", Join(parts, " "));
  }

  const Scope& scope_;
  Strings variables_;
};

}  // namespace

std::string GeneratedName(const ast::Expression& expression, const Scope& scope) {
  // The cast of a column is called as the column.
  const auto* cast = std::get_if<ast::Cast>(&expression.node);
  const ast::Expression& inner = cast != nullptr ? *cast->operand : expression;
  if (const auto* path = std::get_if<ast::PathAccess>(&inner.node)) {
    if (!path->last_name.empty()) return path->last_name;
  }
  if (const ast::Name* name = ColumnName(inner)) {
    const std::optional<Binding> binding = Lookup(*name, scope);
    if (binding && (cast == nullptr || binding->fields.empty())) return name->back();
  }
  return Speller(scope).Spell(expression);
}

}  // namespace bayou::sql::analysis
