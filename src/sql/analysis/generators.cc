// What turns one row into several: explode and its kin, and time windows.

#include <memory>
#include <utility>

#include "base/error.h"
#include "sql/analysis/expressions.h"
#include "sql/analysis/queries.h"
#include "sql/functions/cast.h"
#include "sql/functions/compose.h"
#include "sql/functions/emit.h"
#include "sql/functions/literal.h"

namespace bayou::sql::analysis {
namespace {

// A duration of window(), such as '15 minutes', in microseconds.
int64_t Duration(const ast::Expression& expression, const Environment& environment) {
  Context& context = environment.context();
  Constant duration =
      EvaluateConstant(expression, environment, "NON_FOLDABLE_ARGUMENT", "A duration of window()");
  if (const auto* text = std::get_if<std::string>(&duration.value)) {
    const Term interval = TypedLiteral("INTERVAL", *text, context);
    duration = {*interval.literal, interval.type};
  }
  if (duration.type.id() != TypeId::kDayTimeInterval || IsNull(duration.value)) {
    Fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
         "window() takes durations of weeks or less, such as '15 minutes'.");
  }
  return std::get<int64_t>(duration.value);
}

// In microseconds. A window starts at each multiple of `slide` after `origin`.
struct WindowGrid {
  int64_t size = 0;
  int64_t slide = 0;
  int64_t origin = 0;
};

// An array with the start of each window that holds `time`, in microseconds.
Term WindowStarts(const Term& time, const WindowGrid& grid, Context& context) {
  return Let(Native("epoch_us({})", TypeId::kLong, {time}), context, [&](const Term& micros) {
    const auto minus = [&](const Term& amount) { return Apply("-", {micros, amount}, context); };
    const Term into_slide =
        Apply("pmod", {minus(LongLiteral(grid.origin)), LongLiteral(grid.slide)}, context);
    const Term earliest = minus(LongLiteral(grid.size - 1));
    return Apply("sequence", {minus(into_slide), earliest, LongLiteral(-grid.slide)}, context);
  });
}

}  // namespace

const ast::Call* AsGenerator(const ast::Expression& expression) {
  const auto* call = std::get_if<ast::Call>(&expression.node);
  const bool generates = call != nullptr && !call->clauses &&
                         FindFunctionKind(call->function) == FunctionKind::kGenerator;
  return generates ? call : nullptr;
}

Attributes Generate(const ast::Call& call, NameView names, const Scope& scope, Layers& layers) {
  const Term rows =
      Apply(call.function, TranslateArguments(call.arguments, scope), scope.context());
  const Term row = layers.Unnest({rows})[0];
  Attributes attributes;
  for (size_t i = 0; i < row.type.fields().size(); ++i) {
    attributes.push_back({GetField(row, i)});
  }
  if (!names.empty() && names.size() != attributes.size()) {
    Fail("UDTF_ALIAS_NUMBER_MISMATCH", "{}() gives {} columns, and has {} names.", call.function,
         attributes.size(), names.size());
  }
  Rename(attributes, names);
  return attributes;
}

void AddGenerated(Rows& rows, const ast::Call& call, const std::string& alias, NameView names,
                  const Environment& environment) {
  const AttributeIndex columns(rows.attributes);
  const Scope scope{.environment = environment, .columns = &columns, .clause = {"FROM"}};
  Layers layers(*environment.statement);
  const auto qualifier = std::make_shared<const ast::Name>(alias.empty() ? 0 : 1, alias);
  for (Attribute& attribute : Generate(call, names, scope, layers)) {
    attribute.qualifier = qualifier;
    rows.attributes.push_back(std::move(attribute));
  }
  layers.StackOn(rows);
}

void AddLateralView(Rows& rows, const ast::LateralView& view, const Environment& environment) {
  const ast::Call* generator = AsGenerator(*view.generator);
  if (generator == nullptr) {
    Fail("UNSUPPORTED_GENERATOR.NOT_GENERATOR", "LATERAL VIEW takes a generator, such as explode.");
  }
  ast::Call call = *generator;
  // A generator without an outer form always gives a row.
  if (view.outer && FindFunctionKind(call.function + "_outer")) call.function += "_outer";
  AddGenerated(rows, call, view.name, view.columns, environment);
}

void AddTimeWindows(Rows& rows, const ast::Call& call, const Environment& environment) {
  const ast::Expressions& arguments = call.arguments;
  if (arguments.size() < 2 || arguments.size() > 4) {
    Fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "window() takes (time, size [, slide [, start]]).");
  }
  const int64_t size = Duration(*arguments[1], environment);
  const int64_t slide = arguments.size() > 2 ? Duration(*arguments[2], environment) : size;
  const int64_t origin = arguments.size() > 3 ? Duration(*arguments[3], environment) : 0;
  if (slide <= 0 || slide > size || origin >= slide || origin <= -slide) {
    Fail("DATATYPE_MISMATCH.PARAMETER_CONSTRAINT_VIOLATION",
         "window() needs a positive slide, no longer than its size and longer than its start.");
  }

  Context& context = environment.context();
  const AttributeIndex columns(rows.attributes);
  Term time = Translate(*arguments[0],
                        {.environment = environment, .columns = &columns, .clause = {"window()"}});
  if (time.type.id() != TypeId::kTimestampNtz) time = Cast(time, TypeId::kTimestamp, context);

  Layers layers(*environment.statement);
  const Term start = layers.Unnest({WindowStarts(time, {size, slide, origin}, context)})[0];
  Term bounds[] = {Native("make_timestamp({})", time.type, {start}),
                   Native("make_timestamp({} + {})", time.type, {start, LongLiteral(size)})};
  bounds[0].name = "start";
  bounds[1].name = "end";
  Term window = MakeStruct(bounds);
  window.name = "window";
  layers.StackOn(rows);
  rows.attributes.push_back({.term = std::move(window), .visibility = Visibility::kHidden});
}

}  // namespace bayou::sql::analysis
