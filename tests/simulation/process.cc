#include "simulation/process.h"

#include <algorithm>
#include <exception>

#include "commands/execute.h"
#include "commands/session/reruns.h"
#include "engine/collect.h"
#include "simulation/direct_write.h"
#include "sql/parser.h"

namespace bayou::simulation {
namespace {

commands::Settings MakeSettings() {
  commands::Settings settings;
  settings.Set(std::string(commands::kThreads), "1");
  settings.Set(std::string(commands::kTimeZone), "UTC");
  settings.Set(std::string(commands::kRetentionCheck), "false");
  return settings;
}

}  // namespace

Process::Process() : session_(store_, "/warehouse", MakeSettings()) {
  store_->interrupt = [this] { session_.Interrupt(); };
}

void Process::Restart() {
  World without_table;
  store_->Enter(without_table);
  Workers workers;
  session_.warehouse().Open(kRoot)->Find(workers);
}

Record Process::Run(const Statement& statement, Driver driver, World& world) {
  store_->Enter(world, statement.id);
  session_.Update([&](commands::SessionVariables& variables) {
    variables.settings.Set(std::string(commands::kUserMetadata), std::to_string(statement.id));
  });

  Record record{.statement = statement, .first_version = world.disk.latest_version};
  const bool is_sql = driver == Driver::kSql || statement.IsMaintenance() ||
                      statement.kind == Statement::Kind::kRestore;
  try {
    record.rows = is_sql ? RunSql(statement.Sql(), statement.kind == Statement::Kind::kRead)
                         : RunDirectly(statement, world.plant);
  } catch (const std::exception& error) {
    record.error = error.what();
    const bool is_unknown = record.error.starts_with("[DELTA_COMMIT_OUTCOME_UNKNOWN]");
    record.outcome = is_unknown ? Record::Outcome::kUnknown : Record::Outcome::kFailed;
  }
  record.last_version = world.disk.latest_version;
  record.was_struck = store_->was_struck();
  record.has_died = store_->is_dead();
  if (record.has_died) {
    record.outcome = Record::Outcome::kUnknown;
    Restart();
  }
  return record;
}

Rows Process::Sql(const std::string& text, World& world) {
  store_->Enter(world);
  return RunSql(text, text.starts_with("SELECT"));
}

delta::TableFolder Process::Folder(World& world) {
  store_->Enter(world);
  return {store_, kRoot};
}

Rows Process::RunSql(const std::string& text, bool is_query) {
  const commands::Outcome outcome =
      commands::Execute(session_, sql::ParseStatement(text, {}), {}, /*fingerprint=*/0);
  if (!is_query) return {};

  const commands::Resources resources = session_.resources();
  store::Spool spool(resources.spool_budget, "");
  Rows rows;
  for (const store::SpooledBatch& part :
       engine::Collect(*resources.database, outcome.query, spool, *session_.StartWorkers())) {
    const std::shared_ptr<const Batch> batch = part.Load();
    for (size_t row = 0; row < batch->size; ++row) {
      rows.emplace_back(std::get<int64_t>(batch->columns[0].ValueAt(row)),
                        std::get<int64_t>(batch->columns[1].ValueAt(row)));
    }
  }
  std::ranges::sort(rows);
  return rows;
}

Rows Process::RunDirectly(const Statement& statement, Plant plant) {
  const std::shared_ptr<delta::Table> table = session_.warehouse().Open(kRoot);
  const std::shared_ptr<Workers> workers = session_.StartWorkers();
  if (statement.kind == Statement::Kind::kRead) return ReadRows(*table->Latest(*workers));

  const TimeZone zone;
  commands::Reruns reruns(session_.variables()->settings, *workers);
  reruns.Run([&] {
    delta::Transaction transaction(table, table->Latest(*workers), zone, *workers);
    reruns.NoteTable({.table = table, .snapshot = transaction.snapshot()});
    transaction.QueueWith(reruns.turn());
    WriteDirectly(statement, transaction, plant != Plant::kForgottenReads);
  });
  return {};
}

}  // namespace bayou::simulation
