#include "sql/analysis/expressions.h"

#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/analysis/grouping.h"
#include "sql/functions/cast.h"
#include "sql/functions/emit.h"
#include "sql/functions/literal.h"

namespace bayou::sql::analysis {
namespace {

Term LiteralTerm(const ast::Literal& literal, Context& context) {
  switch (literal.kind) {
    case ast::Literal::Kind::kBoolean:
      return BooleanLiteral(literal.text == "true");
    case ast::Literal::Kind::kNumber:
      return NumberLiteral(literal.text);
    case ast::Literal::Kind::kString:
      return StringLiteral(literal.text);
    case ast::Literal::Kind::kTyped:
      return TypedLiteral(literal.keyword, literal.text, context);
    default:
      return NullLiteral();
  }
}

Term IntervalTerm(const ast::Interval& interval) {
  std::vector<IntervalPart> parts;
  for (const ast::Interval::Part& part : interval.parts) {
    parts.push_back({part.value, part.unit, part.last_unit});
  }
  return IntervalLiteral(parts);
}

// The function that a bare word calls, where no column has its name. Empty for other names.
std::string ImplicitCall(const ast::Reference& reference) {
  const std::string word = reference.name.size() == 1 ? ToLower(reference.name[0]) : "";
  if (word == "grouping__id") return "grouping_id";
  return word == "current_date" || word == "current_timestamp" ? word : "";
}

class Translator {
 public:
  Translator(const Scope& scope, Truth truth) : scope_(scope), truth_(truth) {}

  Term operator()(const ast::Literal& node) const { return LiteralTerm(node, scope_.context()); }
  Term operator()(const ast::Interval& node) const { return IntervalTerm(node); }
  Term operator()(const ast::Parameter& node) const { return Of(node.value); }
  Term operator()(const ast::Call& node) const { return TranslateCall(node, scope_, truth_); }

  Term operator()(const ast::Subquery& node) const {
    return TranslateSubquery(node, scope_, truth_);
  }

  Term operator()(const ast::Reference& node) const {
    std::optional<Binding> binding = Lookup(node.name, scope_);
    if (!binding) {
      if (std::string function = ImplicitCall(node); !function.empty()) {
        return TranslateCall({.function = std::move(function)}, scope_, truth_);
      }
      binding = Resolve(node.name, scope_);
    }
    Term term = Read(*binding);
    term.name = node.name.back();
    return term;
  }

  Term operator()(const ast::Cast& node) const {
    CheckStructs(node.type);
    Term term = Cast(Of(node.operand), node.type, scope_.context(),
                     node.null_on_error ? CastMode::kTry : CastMode::kAnsi);
    term.name.clear();
    term.char_length = 0;
    return term;
  }

  Term operator()(const ast::Case& node) const {
    std::vector<Term> arguments;
    if (node.operand) arguments.push_back(Of(node.operand));
    for (size_t i = 0; i < node.conditions.size(); ++i) {
      arguments.push_back(node.operand ? Of(node.conditions[i])
                                       : Translate(*node.conditions[i], scope_, {.filters = true}));
      arguments.push_back(Of(node.results[i]));
    }
    if (node.otherwise) arguments.push_back(Of(node.otherwise));
    return Apply(node.operand ? "case" : "when", std::move(arguments), scope_.context());
  }

  Term operator()(const ast::FieldAccess& node) const {
    return Apply("[]", {Of(node.operand), StringLiteral(node.field)}, scope_.context());
  }

  Term operator()(const ast::Subscript& node) const {
    return Apply("[]", {Of(node.operand), Of(node.index)}, scope_.context());
  }

  Term operator()(const ast::PathAccess& node) const {
    Term document = Of(node.operand);
    if (document.type.id() != TypeId::kVariant) {
      Fail("COLUMN_IS_NOT_VARIANT_TYPE", "A path after `:` needs a VARIANT, not {}. {}",
           Describe(document.type), "For JSON text, use parse_json() or get_json_object().");
    }
    Term term =
        Apply("variant_get", {std::move(document), StringLiteral(node.path)}, scope_.context());
    term.name = node.last_name;
    return term;
  }

  Term operator()(const ast::Alias& node) const {
    if (node.names.size() > 1) {
      Fail("MULTI_ALIAS_WITHOUT_GENERATOR", "Only a generator such as explode takes {} names.",
           node.names.size());
    }
    Term term = Of(node.operand);
    term.name = node.names[0];
    return term;
  }

  Term operator()(const ast::Star&) const {
    Fail("INVALID_USAGE_OF_STAR_OR_REGEX", "A `*` belongs in a select list or a function's call.");
  }

  Term operator()(const ast::Lambda&) const {
    Fail("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION",
         "A lambda belongs in the call of a function such as transform.");
  }

 private:
  Term Of(const ast::ExpressionPtr& expression) const { return Translate(*expression, scope_); }

  const Scope& scope_;
  Truth truth_;
};

}  // namespace

Term Translate(const ast::Expression& expression, const Scope& scope, Truth truth) {
  const Statement::Level level(scope.statement());
  if (scope.grouping != nullptr) {
    if (const Term* key = scope.grouping->FindKey(expression, scope)) return *key;
  }
  Term term = std::visit(Translator(scope, truth), expression.node);
  if (!term.deterministic) ++scope.statement().nondeterministic;
  CheckSize(term.sql);
  return term;
}

Term TranslateCondition(const ast::Expression& expression, const Scope& scope) {
  return Condition(Translate(expression, scope, {.filters = true}));
}

std::optional<Term> TranslateLiteral(const ast::Expression& expression, Context& context) {
  if (const auto* literal = std::get_if<ast::Literal>(&expression.node)) {
    return LiteralTerm(*literal, context);
  }
  if (const auto* interval = std::get_if<ast::Interval>(&expression.node)) {
    return IntervalTerm(*interval);
  }
  return std::nullopt;
}

Term TranslateConstant(const ast::Expression& expression, const Environment& environment,
                       std::string_view error_class, std::string_view what) {
  Term term = Translate(expression, {.environment = environment, .clause = {what}});
  if (!term.foldable) Fail(error_class, "{} must be a constant.", what);
  return term;
}

const ast::Expression& Unaliased(const ast::Expression& expression) {
  const auto* alias = std::get_if<ast::Alias>(&expression.node);
  return *(alias != nullptr ? alias->operand.get() : &expression);
}

}  // namespace bayou::sql::analysis
