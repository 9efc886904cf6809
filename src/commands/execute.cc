#include "commands/execute.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/cancellation.h"
#include "base/error.h"
#include "base/text.h"
#include "commands/commands.h"
#include "commands/rehearse.h"
#include "commands/session/plain_scan.h"
#include "commands/session/reruns.h"
#include "engine/spooled_source.h"
#include "sql/functions/cast.h"

namespace bayou::commands {
namespace {

Outcome Attempt(const ast::QueryPtr& query, Context& context) {
  sql::AnalyzedQuery analyzed = context.analyzer().AnalyzeQuery(*query);
  engine::Query rows = context.MakeQuery(std::move(analyzed.sql), analyzed.schema);
  rows.plain = AsPlainScan(analyzed, context);
  return {.query = std::move(rows),
          .view = std::make_shared<View>(View{.query = query, .scope = context.scope()}),
          .deterministic = analyzed.deterministic};
}

template <typename Command>
Outcome Attempt(const Command& command, Context& context) {
  return OutcomeOf(Run(command, context));
}

Outcome Attempt(const ast::Statement& statement, bool dry_run, Context& context) {
  if (std::optional<Rows> report = dry_run ? Rehearse(statement, context) : std::nullopt) {
    Outcome outcome = OutcomeOf(std::move(*report));
    outcome.is_dry_run = true;
    return outcome;
  }
  return std::visit([&](const auto& node) { return Attempt(node, context); }, statement.node);
}

// Starting DuckDB takes longer than most commands do, and their results seldom need it.
std::optional<Rows> SpellSimpleRows(const Outcome& outcome) {
  Schema schema;
  for (const Field& field : outcome.query.schema) {
    if (!field.type.is_integral() && field.type.id() != TypeId::kString) return std::nullopt;
    schema.push_back({field.name, TypeId::kString});
  }
  Rows rows(std::move(schema));
  for (size_t row = 0; row < outcome.batch->size; ++row) {
    std::vector<Value> values;
    for (const Column& column : outcome.batch->columns) {
      Value& value = values.emplace_back(column.ValueAt(row));
      if (const auto* number = std::get_if<int64_t>(&value)) value = std::to_string(*number);
    }
    rows.Add(values);
  }
  return rows;
}

}  // namespace

Outcome Execute(SessionState& session, const ast::Statement& statement, const Views& bound,
                size_t fingerprint, const Invocation& invocation) {
  const std::shared_ptr<Workers> workers =
      invocation.workers ? invocation.workers : session.StartWorkers();
  const CancellationScope scope(*workers);
  const std::shared_ptr<const SessionVariables> variables = session.variables();
  session.warehouse().Allow(ParsePaths(variables->settings.Find(kAllowedPaths).value_or("")));

  Outcome outcome;
  Reruns reruns(variables->settings, *workers);
  reruns.Run([&] {
    Context context(session, bound, workers, fingerprint);
    context.set_job(invocation.job);
    context.set_reruns(&reruns);
    outcome = Attempt(statement, invocation.dry_run, context);
  });
  return outcome;
}

Outcome OutcomeOf(std::shared_ptr<const engine::Source> source) {
  Outcome outcome;
  outcome.query.schema = source->schema();
  outcome.query.sql = "SELECT * FROM " + outcome.query.sources.Add(source);
  outcome.query.plain = source;
  outcome.view = std::make_shared<View>(View{.source = std::move(source)});
  return outcome;
}

Outcome OutcomeOf(Rows rows) {
  Outcome outcome = OutcomeOf(engine::MakeBatchSource(rows.schema, rows.batch));
  outcome.batch = std::make_shared<Batch>(std::move(rows.batch));
  return outcome;
}

Outcome CastToText(SessionState& session, const Outcome& outcome) {
  if (outcome.query.schema.empty()) return outcome;
  if (std::optional<Rows> rows = outcome.batch ? SpellSimpleRows(outcome) : std::nullopt) {
    return OutcomeOf(std::move(*rows));
  }

  Context context(session);
  Outcome text{.query = outcome.query, .deterministic = outcome.deterministic};
  std::vector<std::string> items;
  for (Field& field : text.query.schema) {
    const sql::Term column{Format("c{}", items.size()), field.type};
    items.push_back(sql::Cast(column, TypeId::kString, context.terms()).sql);
    field = {field.name, TypeId::kString};
  }
  text.query.plain = nullptr;
  text.query.sql = Format("SELECT {} FROM ({})", Join(items, ", "), outcome.query.sql);
  return text;
}

}  // namespace bayou::commands
