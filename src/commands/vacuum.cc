#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "base/calendar.h"
#include "base/error.h"
#include "commands/cdc/erasure.h"
#include "commands/commands.h"
#include "commands/session/reruns.h"
#include "commands/state/garbage.h"
#include "delta/garbage.h"
#include "delta/properties.h"
#include "delta/transaction.h"

namespace bayou::commands {
namespace {

constexpr int64_t kMillisPerHour = 3'600'000;
constexpr double kMaxHours = 1e9;

int64_t ChooseRetention(const ast::Vacuum& statement, int64_t table_retention, bool is_checked) {
  if (!statement.retain_hours) return table_retention;
  if (*statement.retain_hours < 0) {
    Fail("DELTA_VACUUM_RETENTION_PERIOD_NEGATIVE", "RETAIN needs 0 hours or more.");
  }
  const int64_t retention =
      std::llround(std::min(*statement.retain_hours, kMaxHours) * kMillisPerHour);
  if (is_checked && retention < table_retention) {
    Fail("DELTA_VACUUM_RETENTION_PERIOD_TOO_SHORT",
         "The table keeps its files for {} hours, and running queries may need them. If none does, "
         "SET {} = false.",
         table_retention / kMillisPerHour, kRetentionCheck);
  }
  return retention;
}

// Returns the retention for the state's files. Values must not outlast the rows that were deleted
// with them, even at the price of the state's older versions.
int64_t PrepareState(const ast::Vacuum& statement, const OpenTable& table, int64_t retention,
                     Context& context) {
  const bool is_overdue =
      retention > 0 && cdc::HeldErasedValues(table, NowMillis() - retention, context);
  if (!statement.dry_run) cdc::ForgetErasedValues(table, context);
  return is_overdue ? 0 : retention;
}

// Makes a version that changes nothing. It conflicts with a RESTORE since `read`.
void Record(const OpenTable& table, delta::SnapshotPtr read, delta::Operation operation,
            Context& context) {
  operation.user_metadata = context.settings().Find(kUserMetadata);
  delta::Transaction transaction(table.table, std::move(read), *context.zone(), context.workers());
  if (Reruns* reruns = context.reruns()) transaction.QueueWith(reruns->turn());
  transaction.Commit(operation, nullptr);
}

}  // namespace

Rows Run(const ast::Vacuum& statement, Context& context) {
  const OpenTable table = context.RequireTable(statement.table);
  const int64_t standard = delta::FileRetentionMillis(table.definition().metadata().configuration);
  const bool is_checked = context.settings().IsTrue(kRetentionCheck);
  const int64_t retention = ChooseRetention(statement, standard, is_checked);
  const auto scope =
      statement.lite ? delta::GarbageScope::kOnceCommitted : delta::GarbageScope::kAll;
  delta::Garbage garbage = delta::FindGarbage(*table.table, retention, scope, context.workers());
  state::AddGarbage(table, PrepareState(statement, table, retention, context), scope,
                    context.workers(), garbage);

  Rows rows({{"path", TypeId::kString}});
  if (statement.dry_run) {
    for (const std::string& path : garbage.paths) {
      rows.Add({SpellLocation(path)});
    }
    return rows;
  }

  const int64_t count = std::ssize(garbage.paths);
  delta::TextMap parameters = {{"retentionCheckEnabled", is_checked ? "true" : "false"},
                               {"defaultRetentionMillis", std::to_string(standard)}};
  if (statement.retain_hours) {
    parameters.emplace_back("specifiedRetentionMillis", std::to_string(retention));
  }
  delta::Turn deleting;
  if (count > 0) deleting.Take(table.table->folder(), delta::Hold::kRestores);
  Record(table, table.snapshot,
         {.name = std::string(delta::kVacuumStart),
          .parameters = std::move(parameters),
          .metrics = {{"numFilesToDelete", count}, {"sizeOfDataToDelete", garbage.bytes}}},
         context);
  context.store().Delete(garbage.paths);
  deleting.Release();
  Record(
      table, table.table->Latest(context.workers()),
      {.name = "VACUUM END",
       .parameters = {{"status", "COMPLETED"}},
       .metrics = {{"numDeletedFiles", count}, {"numVacuumedDirectories", garbage.folder_count}}},
      context);

  rows.Add({SpellLocation(table.place.root)});
  return rows;
}

}  // namespace bayou::commands
