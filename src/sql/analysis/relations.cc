// Tables, views, VALUES, table functions and aliases.

#include <algorithm>
#include <memory>
#include <utility>

#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"
#include "sql/analysis/expressions.h"
#include "sql/analysis/queries.h"
#include "sql/functions/cast.h"
#include "sql/functions/coercion.h"
#include "sql/functions/emit.h"

namespace bayou::sql::analysis {
namespace {

void Requalify(Attributes& attributes, ast::Name qualifier) {
  std::erase_if(attributes, [](const Attribute& attribute) {
    return attribute.visibility == Visibility::kQualifiedOnly;
  });
  const auto shared = std::make_shared<const ast::Name>(std::move(qualifier));
  for (Attribute& attribute : attributes) {
    attribute.qualifier = shared;
  }
}

// A view sees nothing of the query that uses it.
Rows ReadView(const View& view, const ast::Name& name, const Environment& environment) {
  Statement& statement = *environment.statement;
  if (std::ranges::count(statement.open_views, view.query.get()) > 0) {
    Fail("RECURSIVE_VIEW", "The view {} reads itself.", Quoted(name));
  }
  statement.CountView();
  statement.open_views.push_back(view.query.get());
  Block block = AnalyzeQuery(*view.query,
                             {.statement = &statement,
                              .catalog = view.catalog ? view.catalog.get() : environment.catalog});
  statement.open_views.pop_back();
  Rename(block.attributes, view.columns);
  Rows rows = Expose(block, statement);
  Requalify(rows.attributes, name);
  return rows;
}

Rows Range(const ast::TableFunction& call, const Environment& environment) {
  if (call.arguments.empty() || call.arguments.size() > 4) {
    Fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "range() takes ([start,] end [, step [, parts]]).");
  }
  std::vector<std::string> bounds;
  for (const ast::ExpressionPtr& argument : call.arguments) {
    const Term term = TranslateConstant(*argument, environment, "NON_FOLDABLE_ARGUMENT",
                                        "An argument of range()");
    const Value value =
        Evaluate(Cast(term, TypeId::kLong, environment.context()), environment.context());
    if (IsNull(value) || (bounds.size() == 2 && std::get<int64_t>(value) == 0)) {
      Fail("FAILED_FUNCTION_CALL", "range() takes no NULL, and no step of 0.");
    }
    bounds.push_back(Format("'{}'::BIGINT", std::get<int64_t>(value)));
  }
  bounds.resize(std::min<size_t>(bounds.size(), 3));
  return Expose(Source{.from = Format("range({})", Join(bounds, ", ")),
                       .schema = {{.name = "id", .type = TypeId::kLong, .nullable = false}}},
                *environment.statement);
}

class RelationReader {
 public:
  explicit RelationReader(const Environment& environment)
      : environment_(environment), statement_(*environment.statement) {}

  Rows operator()(const ast::Table& table) const {
    if (std::optional<Rows> rows = ReadCommonTable(table, environment_)) {
      Requalify(rows->attributes, table.name);
      return std::move(*rows);
    }
    TableRequest request{.name = table.name, .options = table.options};
    if (table.as_of) request.as_of = EvaluateTimeTravel(*table.as_of, environment_);
    const std::variant<Source, View> opened = environment_.catalog->OpenTable(request);
    if (const auto* source = std::get_if<Source>(&opened)) return Expose(*source, statement_);
    if (table.as_of) {
      Fail("UNSUPPORTED_FEATURE.TIME_TRAVEL", "The view {} has no versions.", Quoted(table.name));
    }
    return ReadView(std::get<View>(opened), table.name, environment_);
  }

  Rows operator()(const ast::TableFunction& call) const {
    if (call.function == "range") return Range(call, environment_);
    if (FindFunctionKind(call.function) == FunctionKind::kGenerator) {
      Rows rows;
      AddGenerated(rows, {call.function, call.arguments}, "", {}, environment_);
      return rows;
    }
    std::vector<Constant> arguments;
    for (const ast::ExpressionPtr& argument : call.arguments) {
      arguments.push_back(EvaluateConstant(*argument, environment_, "NON_FOLDABLE_ARGUMENT",
                                           "A table function's argument"));
    }
    const std::optional<Source> source =
        environment_.catalog->CallTableFunction(call.function, arguments);
    if (!source) {
      Fail("UNRESOLVABLE_TABLE_VALUED_FUNCTION", "There is no table function {}.",
           Quoted(call.function));
    }
    return Expose(*source, statement_);
  }

  Rows operator()(const ast::DerivedTable& derived) const {
    Rows rows = Expose(AnalyzeQuery(*derived.query, environment_), statement_);
    Requalify(rows.attributes, {});
    return rows;
  }

  Rows operator()(const ast::Values& values) const { return ReadValues(values, environment_); }

  Rows operator()(const ast::DescribeTable& describe) const {
    return Expose(environment_.catalog->Describe(describe), statement_);
  }

  Rows operator()(const ast::Chain& chain) const {
    const Statement::Level level(statement_);
    Rows rows = AnalyzeRelation(*chain.first, environment_);
    for (const ast::Chain::Step& step : chain.steps) {
      if (const auto* join = std::get_if<ast::Join>(&step)) {
        AddJoin(rows, *join, environment_);
      } else if (const auto* view = std::get_if<ast::LateralView>(&step)) {
        AddLateralView(rows, *view, environment_);
      } else if (const auto* pivot = std::get_if<ast::Pivot>(&step)) {
        AddPivot(rows, *pivot, environment_);
      } else {
        AddUnpivot(rows, std::get<ast::Unpivot>(step), environment_);
      }
    }
    return rows;
  }

 private:
  const Environment& environment_;
  Statement& statement_;
};

int64_t EvaluateVersion(const ast::Expression& expression, const Environment& environment) {
  constexpr std::string_view kError = "INVALID_TIME_TRAVEL_SPEC";
  const Constant version = EvaluateConstant(expression, environment, kError, "VERSION AS OF");
  std::optional<int64_t> number;
  if (const auto* text = std::get_if<std::string>(&version.value)) {
    number = ParseInteger(*text);
  } else if (version.type.is_integral() && !IsNull(version.value)) {
    number = std::get<int64_t>(version.value);
  }
  if (!number) Fail(kError, "VERSION AS OF takes a whole number.");
  return *number;
}

int64_t EvaluateInstant(const ast::Expression& expression, const Environment& environment) {
  const Term term = TranslateConstant(
      expression, environment, "INVALID_TIME_TRAVEL_TIMESTAMP_EXPR.UNEVALUABLE", "TIMESTAMP AS OF");
  Context& context = environment.context();
  Value instant;
  if (term.type.id() == TypeId::kString || IsDatetime(term.type)) {
    instant = Evaluate(Cast(term, TypeId::kTimestamp, context, CastMode::kTry), context);
  }
  if (IsNull(instant)) {
    // Scripts look for these words of Delta's.
    const auto* text = term.literal ? std::get_if<std::string>(&*term.literal) : nullptr;
    Fail("INVALID_TIME_TRAVEL_TIMESTAMP_EXPR.INPUT",
         "The provided timestamp ({}) cannot be converted to a valid timestamp, such as "
         "'2024-01-31 12:00:00'.",
         text != nullptr ? "'" + *text + "'" : Describe(term.type));
  }
  return std::get<int64_t>(instant);
}

}  // namespace

Rows AnalyzeRelation(const ast::Relation& relation, const Environment& environment) {
  Rows rows = std::visit(RelationReader(environment), relation.node);
  if (!relation.alias.empty()) Requalify(rows.attributes, {relation.alias});
  const std::vector<std::string>& names = relation.column_aliases;
  if (std::holds_alternative<ast::Values>(relation.node) && !names.empty() &&
      names.size() != rows.attributes.size()) {
    Fail("INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH", "VALUES has {} columns and {} names.",
         rows.attributes.size(), names.size());
  }
  Rename(rows.attributes, names);
  return rows;
}

AsOf EvaluateTimeTravel(const ast::TimeTravel& travel, const Environment& environment) {
  const bool by_version = travel.by == ast::TimeTravel::By::kVersion;
  return {travel.by, by_version ? EvaluateVersion(*travel.value, environment)
                                : EvaluateInstant(*travel.value, environment)};
}

Constant EvaluateConstant(const ast::Expression& expression, const Environment& environment,
                          std::string_view error_class, std::string_view what) {
  const Term term = TranslateConstant(expression, environment, error_class, what);
  if (term.type.is_nested()) {
    Fail(error_class, "{} cannot be of type {}.", what, Describe(term.type));
  }
  return {Evaluate(term, environment.context()), term.type};
}

}  // namespace bayou::sql::analysis
