#pragma once

#include <memory>
#include <optional>

#include "commands/session/context.h"
#include "sql/syntax/statement.h"

namespace bayou::commands {

struct Outcome {
  // Gives the rows. For a query, it reads the table versions that were current when it was made.
  engine::Query query;
  // What a command returned. `query` scans just that.
  std::shared_ptr<const Batch> batch;
  // The same rows, for use in later statements.
  std::shared_ptr<const View> view;
  bool deterministic = true;
  bool is_dry_run = false;
};

// How a statement is to be run.
struct Invocation {
  std::shared_ptr<Workers> workers;  // If null, the statement starts its own.
  Job* job = nullptr;
  bool dry_run = false;
};

// Runs a command, again and again while it conflicts with other writers; or analyses a query.
// `fingerprint` is as for Context.
Outcome Execute(SessionState& session, const ast::Statement& statement, const Views& bound,
                size_t fingerprint, const Invocation& invocation = {});

// As of a query, and as of a command.
Outcome OutcomeOf(std::shared_ptr<const engine::Source> source);
Outcome OutcomeOf(Rows rows);

// The same rows, with every column cast to STRING.
Outcome CastToText(SessionState& session, const Outcome& outcome);

}  // namespace bayou::commands
