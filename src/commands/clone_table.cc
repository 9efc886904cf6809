#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "commands/commands.h"
#include "commands/state/follow.h"
#include "commands/write/dry_run.h"
#include "commands/write/table_spec.h"
#include "commands/write/table_write.h"
#include "delta/data_file.h"
#include "delta/deletion_vector.h"

namespace bayou::commands {
namespace {

using Files = std::vector<delta::DataFile>;

Schema ResultColumns() {
  Schema columns;
  for (const char* name : {"source_table_size", "source_num_of_files", "num_removed_files",
                           "num_copied_files", "removed_files_size", "copied_files_size"}) {
    columns.push_back({name, TypeId::kLong});
  }
  return columns;
}

// Makes the files name the source's own, by their absolute paths.
void PointAtSource(const delta::TableFolder& source, Files& files) {
  const auto absolute = [&](const std::string& uri) {
    return SpellLocation(delta::PathToUri(source.Resolve(uri)));
  };
  for (delta::DataFile& file : files) {
    file.path = absolute(file.path);
    if (!file.deletion_vector) continue;
    if (const std::optional<std::string> uri = delta::DeletionVectorUri(*file.deletion_vector)) {
      file.deletion_vector->storage_type = "p";
      file.deletion_vector->path_or_inline = absolute(*uri);
    }
  }
}

// The copies get new names, since the target may hold files of an earlier clone.
void CopyFromSource(const delta::TableFolder& source, Files& files, TableWrite& write) {
  const delta::TableFolder& target = write.transaction().folder();
  delta::DeletionVectorWriter vectors(target, write.upload());
  write.context().workers().ForEach(files.size(), [&](size_t i) {
    delta::DataFile& file = files[i];
    if (file.deletion_vector) {
      file.deletion_vector = vectors.Write(delta::ReadDeletedRows(source, file));
    }
    const std::string path = delta::NewDataFilePath(
        write.definition(), delta::PartitionOf(write.definition(), file, *write.context().zone()));
    const auto original = source.store().Open(source.Resolve(file.path), file.size);
    const auto copy = write.upload().Create(target.root() + "/" + path);
    copy->AppendFrom(*original, 0, original->size());
    copy->Close();
    file.path = delta::PathToUri(path);
  });
  vectors.Close();
}

void Redefine(const ast::CloneTable& statement, const delta::Snapshot& source,
              delta::Transaction& transaction) {
  transaction.Adopt(source);
  if (statement.properties.empty()) return;
  delta::TableSpec spec = transaction.definition().ToSpec();
  for (const auto& [key, value] : statement.properties) {
    spec.properties[key] = value;
  }
  transaction.Alter(std::move(spec));
}

// Returns the values of ResultColumns.
std::vector<Value> Clone(const ast::CloneTable& statement, const OpenTable& original,
                         TableWrite& write) {
  const delta::Snapshot& source = *original.snapshot;
  Redefine(statement, source, write.transaction());
  Files removed = write.transaction().ReadFiles({});
  Files files = source.Files();
  if (DryRun* dry_run = write.context().dry_run()) {
    dry_run->InsertFiles(original.snapshot, files, write.context());
  } else if (statement.shallow) {
    PointAtSource(source.folder(), files);
  } else {
    CopyFromSource(source.folder(), files, write);
  }
  // The rows keep their ids, but the source's versions mean nothing here.
  for (delta::DataFile& file : files) {
    file.default_row_commit_version.reset();
  }

  const int64_t size = delta::TotalSize(files);
  const Metrics metrics = {{"sourceTableSize", size},
                           {"sourceNumOfFiles", files.size()},
                           {"numRemovedFiles", removed.size()},
                           {"numCopiedFiles", statement.shallow ? 0 : files.size()},
                           {"removedFilesSize", delta::TotalSize(removed)},
                           {"copiedFilesSize", statement.shallow ? 0 : size}};
  write.Add({.added = std::move(files), .removed = std::move(removed)});
  state::Adopt(original, write);
  write.Commit("CLONE",
               {{"source", original.place.ToString()},
                {"sourceVersion", std::to_string(source.version())},
                {"isShallow", statement.shallow ? "true" : "false"}},
               metrics, /*affected_rows=*/1);
  return MetricValues(metrics);
}

}  // namespace

Rows Run(const ast::CloneTable& statement, Context& context) {
  const OpenTable source = context.RequireTable(statement.source.name);
  const auto& travel = statement.source.as_of;
  const delta::SnapshotPtr snapshot =
      travel ? context.SnapshotAt(source, context.analyzer().Evaluate(*travel)) : source.snapshot;

  const TablePlace place = PlaceNewTable(statement.name, statement.location, context);
  const bool is_new_name = place.root != context.Locate(statement.name).root;
  if (place.root == source.place.root) {
    Fail("DELTA_UNSUPPORTED_CLONE_REPLACE_SAME_TABLE",
         "{} cannot be cloned onto itself. Use RESTORE.", place.ToString());
  }

  Rows rows(ResultColumns());
  TableWrite write(context, context.FindTable(place), {});
  const bool exists = write.table().snapshot != nullptr;
  if (write.is_replay()) {
    // The first run may have ended between its commit and this.
    if (is_new_name) RegisterName(place, context);
    rows.Add(std::vector<Value>(rows.schema.size()));
    return TableWrite::Skipped(std::move(rows));
  }
  if (!MayCreate(place, exists, statement.when_exists)) return rows;
  CheckLocation(place, statement.location);
  if (!exists) CheckEmptyFolder(place, context);

  rows.Add(Clone(statement, {source.place, source.table, snapshot}, write));
  if (is_new_name) context.warehouse().RegisterExternal(place);
  return rows;
}

}  // namespace bayou::commands
