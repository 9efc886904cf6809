#include <string>
#include <utility>
#include <vector>

#include "base/calendar.h"
#include "base/error.h"
#include "commands/commands.h"
#include "commands/state/follow.h"
#include "commands/write/dry_run.h"
#include "commands/write/table_write.h"
#include "delta/changed_rows.h"
#include "delta/data_file.h"
#include "delta/deletion_vector.h"
#include "delta/history.h"
#include "delta/turn.h"
#include "delta/value_text.h"
#include "store/read_ahead.h"

namespace bayou::commands {
namespace {

using Files = std::vector<delta::DataFile>;

Schema ResultColumns() {
  Schema columns;
  for (const char* name :
       {"table_size_after_restore", "num_of_files_after_restore", "num_removed_files",
        "num_restored_files", "removed_files_size", "restored_files_size"}) {
    columns.push_back({name, TypeId::kLong});
  }
  return columns;
}

int64_t FindVersion(const OpenTable& table, const sql::AsOf& as_of) {
  const delta::History history(table.snapshot);
  int64_t version = as_of.value;
  if (as_of.by == ast::TimeTravel::By::kTimestamp) {
    try {
      version = history.VersionAt(FloorDivide(as_of.value, 1000));
    } catch (const Error& error) {
      if (!error.error_class().starts_with("DELTA_TIMESTAMP_")) throw;
      const bool is_late = error.error_class() == "DELTA_TIMESTAMP_GREATER_THAN_COMMIT";
      Fail(is_late ? "DELTA_CANNOT_RESTORE_TIMESTAMP_GREATER"
                   : "DELTA_CANNOT_RESTORE_TIMESTAMP_EARLIER",
           "{}", error.message());
    }
  }
  if (version < history.first_version() || version > history.last_version()) {
    Fail("DELTA_CANNOT_RESTORE_TABLE_VERSION",
         "{} cannot go back to version {}. It is at version {}, and its log starts at {}.",
         table.place.ToString(), version, history.last_version(), history.first_version());
  }
  return version;
}

void CheckPresent(const Files& files, const delta::Snapshot& source, Workers& workers) {
  const delta::TableFolder& folder = source.folder();
  store::ForEachRequest(folder.root(), workers, files.size(), [&](size_t i) {
    for (const std::string& uri : delta::UrisOf(files[i])) {
      if (folder.store().Stat(folder.Resolve(uri))) continue;
      Fail("DELTA_CANNOT_RESTORE_TABLE_VERSION",
           "Version {} needs {}, which is gone. VACUUM has probably deleted it.", source.version(),
           folder.Resolve(uri));
    }
  });
}

}  // namespace

Rows Run(const ast::Restore& statement, Context& context) {
  const OpenTable table = context.RequireTable(statement.table);
  TableWrite write(context, table, {});
  Rows rows(ResultColumns());
  if (write.is_replay()) {
    rows.Add(std::vector<Value>(rows.schema.size()));
    return TableWrite::Skipped(std::move(rows));
  }

  const sql::AsOf as_of = context.analyzer().Evaluate(statement.to);
  const delta::SnapshotPtr source = table.table->At(FindVersion(table, as_of), context.workers());
  if (source->version() == table.snapshot->version()) {
    // As in Spark, nothing happens and no row is returned. A transaction id is still recorded.
    write.Commit("RESTORE", {}, {}, /*affected_rows=*/0);
    return rows;
  }

  const Files current = table.snapshot->Files();
  const Files wanted = source->Files();
  Files restored = Without(wanted, current);
  Files removed = Without(current, wanted);
  DryRun* dry_run = context.dry_run();
  if (dry_run == nullptr) delta::Turn::AwaitRestore(source->folder(), context.workers());
  CheckPresent(restored, *source, context.workers());
  if (dry_run != nullptr) {
    // Rows that have other columns are other rows.
    if (DataType::Struct(source->definition().schema()) ==
        DataType::Struct(table.definition().schema())) {
      dry_run->Replace(*table.snapshot, *source, context);
    } else {
      dry_run->InsertFiles(source, std::move(restored), context);
      dry_run->DeleteFiles(table.snapshot, std::move(removed), context);
    }
    dry_run->Stop(std::string(delta::kRestore));
  }

  const Metrics metrics = {{"tableSizeAfterRestore", delta::TotalSize(wanted)},
                           {"numOfFilesAfterRestore", wanted.size()},
                           {"numRemovedFiles", removed.size()},
                           {"numRestoredFiles", restored.size()},
                           {"removedFilesSize", delta::TotalSize(removed)},
                           {"restoredFilesSize", delta::TotalSize(restored)}};
  delta::TextMap parameters = {{"version", std::nullopt}, {"timestamp", std::nullopt}};
  if (as_of.by == ast::TimeTravel::By::kVersion) {
    parameters[0].second = std::to_string(as_of.value);
  } else {
    parameters[1].second = delta::SpellValue(as_of.value, TypeId::kTimestamp);
  }

  write.transaction().Adopt(*source);
  write.Add({.added = std::move(restored), .removed = std::move(removed)});
  state::Adopt({table.place, table.table, source}, write);
  // It makes a version even if no file differs.
  write.Commit(std::string(delta::kRestore), std::move(parameters), metrics, /*affected_rows=*/1);

  rows.Add(MetricValues(metrics));
  return rows;
}

}  // namespace bayou::commands
