#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "commands/rerun/transaction_id.h"
#include "commands/session/context.h"
#include "commands/session/options.h"
#include "commands/write/outputs.h"
#include "delta/transaction.h"

namespace bayou::commands {

using Metrics = std::vector<std::pair<std::string, int64_t>>;

// Under EXPLAIN, a write throws this once it has chosen its files, before it writes anything.
struct Planned {};

// What a write did to the table's files.
struct FileCounts {
  int64_t added_files = 0;
  int64_t added_bytes = 0;
  int64_t removed_files = 0;
  int64_t removed_bytes = 0;
  int64_t change_files = 0;
  int64_t added_vectors = 0;
  int64_t removed_vectors = 0;
  int64_t updated_vectors = 0;
  int64_t copied_rows = 0;
};

// One statement's transaction on its target, with its new files and its transaction id. If it ends
// without a commit, the files are deleted.
class TableWrite {
 public:
  // For maintenance, which has no transaction id.
  TableWrite(Context& context, OpenTable table);
  // `table` has no snapshot if it is to be created. `options` may hold txnAppId, txnVersion and
  // userMetadata, which come before the session's.
  TableWrite(Context& context, OpenTable table, const ast::Options& options,
             WriteKind kind = WriteKind::kChange);

  Context& context() const { return context_; }
  const OpenTable& table() const { return table_; }
  delta::Transaction& transaction() { return transaction_; }
  store::Upload& upload() { return *upload_; }
  // Replaces the upload by one that passes every call on to it, and so learns whether it is kept.
  using UploadPtr = std::unique_ptr<store::Upload>;
  void WrapUpload(const std::function<UploadPtr(UploadPtr)>& wrap) {
    upload_ = wrap(std::move(upload_));
  }
  // What the table is after this write.
  const delta::Definition& definition() const { return transaction_.definition(); }
  std::shared_ptr<const delta::Definition> ShareDefinition() const;

  // Whether the table already holds this write's transaction id, or its script's or stream's
  // record of it. The statement must then do nothing, and return Skipped.
  bool is_replay() const { return is_replay_; }
  // `rows` with one more column, `skipped`, which is true.
  static Rows Skipped(Rows rows);

  // Adds the columns and fields that only `data` has, and widens types if the table allows that.
  void Evolve(const Schema& data);

  // Call it once the definition is final. `changes_rows` is whether single rows of old files may
  // change, as opposed to whole files coming and going.
  Outputs& Start(bool changes_rows);
  Outputs& outputs() { return *outputs_; }
  void Add(TaskResult result) { result_.Add(std::move(result)); }
  // Removes whole files, and returns how many rows go with them.
  int64_t Remove(std::vector<delta::DataFile> files);

  // Ends the new files, and gives all that was added so far.
  TaskResult& FinishFiles();
  FileCounts CountFiles();

  // As in Spark, a write that affected no rows and changed nothing else makes no version.
  void Commit(std::string operation, delta::TextMap parameters, Metrics metrics,
              int64_t affected_rows);

 private:
  Context& context_;
  OpenTable table_;
  delta::Transaction transaction_;
  std::unique_ptr<store::Upload> upload_;
  std::optional<Outputs> outputs_;
  TaskResult result_;
  std::optional<std::string> user_metadata_;
  std::unique_ptr<Job> identified_;
  Job* job_ = nullptr;  // That, or the context's, or null.
  bool is_replay_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// With the settings and the memory of `context`.
WritePlan PlanWrite(delta::TableFolder folder, std::shared_ptr<const delta::Definition> table,
                    bool writes_change_files, const Context& context);

int64_t CountLiveRows(const delta::TableFolder& folder, std::span<const delta::DataFile> files);

// The metrics that INSERT, COPY INTO and CREATE TABLE AS SELECT have in common.
Metrics InsertMetrics(const FileCounts& files, int64_t inserted_rows);

// ["a","b"], as the history lists predicates and columns.
std::string JsonList(std::span<const std::string> items);
std::string JsonObject(const delta::Properties& properties);

// The numbers alone, as a row of a result.
std::vector<Value> MetricValues(const Metrics& metrics);

}  // namespace bayou::commands
