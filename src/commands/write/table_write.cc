#include "commands/write/table_write.h"

#include <unordered_set>
#include <utility>

#include "base/json_writer.h"
#include "commands/session/reruns.h"
#include "commands/write/dry_run.h"
#include "commands/write/schema_evolution.h"
#include "delta/data_file.h"
#include "delta/row_count.h"

namespace bayou::commands {

TableWrite::TableWrite(Context& context, OpenTable table)
    : context_(context),
      table_(std::move(table)),
      transaction_(table_.table, table_.snapshot, *context.zone(), context.workers()),
      upload_(context.dry_run() != nullptr ? BeginDiscardedUpload()
                                           : context.store().BeginUpload()),
      user_metadata_(context.settings().Find(kUserMetadata)) {
  if (Reruns* reruns = context.reruns()) transaction_.QueueWith(reruns->turn());
  if (DryRun* dry_run = context.dry_run()) dry_run->Begin(table_.place.ToString());
}

TableWrite::TableWrite(Context& context, OpenTable table, const ast::Options& options,
                       WriteKind kind)
    : TableWrite(context, std::move(table)) {
  if (auto own = FindOption(options, "userMetadata")) user_metadata_ = std::move(own);
  identified_ = MakeIdentifiedWrite(context, options, kind);
  job_ = identified_ ? identified_.get() : context.job();
  is_replay_ = job_ != nullptr && job_->IsDone(table_, transaction_, context);
}

std::shared_ptr<const delta::Definition> TableWrite::ShareDefinition() const {
  if (table_.snapshot && &definition() == &table_.definition()) {
    return table_.snapshot->shared_definition();
  }
  return std::make_shared<delta::Definition>(definition());
}

Rows TableWrite::Skipped(Rows rows) {
  rows.schema.push_back({"skipped", TypeId::kBoolean, false});
  rows.batch.columns.push_back(Column::Repeat(TypeId::kBoolean, int64_t{1}, 1));
  rows.batch.size = 1;
  return rows;
}

void TableWrite::Evolve(const Schema& data) {
  const Widening widening = definition().widens_types() ? Widening::kAutomatic : Widening::kNone;
  Schema schema = MergeSchemas(definition().schema(), data, widening);
  if (DataType::Struct(schema) == DataType::Struct(definition().schema())) return;
  delta::TableSpec spec = definition().ToSpec();
  spec.schema = std::move(schema);
  transaction_.Alter(std::move(spec));
}

Outputs& TableWrite::Start(bool changes_rows) {
  WritePlan plan = PlanWrite(transaction_.folder(), ShareDefinition(),
                             changes_rows && definition().has_change_feed(), context_);
  return outputs_.emplace(std::move(plan), *upload_, *context_.spool(), context_.dry_run());
}

int64_t TableWrite::Remove(std::vector<delta::DataFile> files) {
  const int64_t rows = CountLiveRows(transaction_.folder(), files);
  Add({.removed = std::move(files)});
  return rows;
}

TaskResult& TableWrite::FinishFiles() {
  if (outputs_) Add(outputs_->Finish(context_.workers()));
  outputs_.reset();
  return result_;
}

FileCounts TableWrite::CountFiles() {
  FinishFiles();
  FileCounts counts{.change_files = std::ssize(result_.change_files),
                    .copied_rows = result_.copied_rows};
  // A file that only gets a new deletion vector counts as neither added nor removed.
  std::unordered_set<std::string_view> with_new_vector;
  for (const delta::DataFile& file : result_.added) {
    if (file.deletion_vector) {
      with_new_vector.insert(file.path);
      ++counts.added_vectors;
    } else {
      ++counts.added_files;
      counts.added_bytes += file.size;
    }
  }
  for (const delta::DataFile& file : result_.removed) {
    if (file.deletion_vector) ++counts.removed_vectors;
    if (!with_new_vector.contains(file.path)) {
      ++counts.removed_files;
      counts.removed_bytes += file.size;
    } else if (file.deletion_vector) {
      ++counts.updated_vectors;
    }
  }
  return counts;
}

void TableWrite::Commit(std::string operation, delta::TextMap parameters, Metrics metrics,
                        int64_t affected_rows) {
  if (context_.explains()) throw Planned();
  if (DryRun* dry_run = context_.dry_run()) {
    dry_run->DeleteFiles(table_.snapshot, std::move(result_.removed), context_);
    dry_run->Stop(std::move(operation));
  }
  FinishFiles();
  delta::Operation described{std::move(operation), std::move(parameters), std::move(metrics),
                             user_metadata_};
  if (job_ != nullptr) job_->Record(*this, described);
  for (delta::DataFile& file : result_.removed) {
    transaction_.Remove(std::move(file));
  }
  for (delta::DataFile& file : result_.added) {
    transaction_.Add(std::move(file));
  }
  for (delta::DataFile& file : result_.change_files) {
    transaction_.AddChangeFile(std::move(file));
  }
  if (affected_rows == 0 && transaction_.empty()) return;

  for (ScanLog::Entry& scan : context_.ScansOf(table_.place)->Take()) {
    transaction_.RecordRead(std::move(scan.predicate), scan.files);
  }
  const auto elapsed = std::chrono::steady_clock::now() - start_;
  described.metrics.emplace_back("executionTimeMs", elapsed / std::chrono::milliseconds(1));
  const int64_t chunks = result_.copied_chunks + result_.patched_chunks + result_.encoded_chunks;
  if (result_.kept_files > 0 || chunks > 0) {
    described.metrics.insert(described.metrics.end(),
                             {{"numUnchangedFiles", result_.kept_files},
                              {"numCopiedColumnChunks", result_.copied_chunks},
                              {"numPatchedColumnChunks", result_.patched_chunks},
                              {"numEncodedColumnChunks", result_.encoded_chunks}});
  }

  context_.workers().CheckCancelled();
  transaction_.Commit(described, upload_.get());
  if (Reruns* reruns = context_.reruns()) reruns->NoteCommit();
  if (job_ != nullptr) job_->OnCommitted();
}

WritePlan PlanWrite(delta::TableFolder folder, std::shared_ptr<const delta::Definition> table,
                    bool writes_change_files, const Context& context) {
  const size_t thread_memory =
      context.resources().memory_limit / 8 / context.workers().thread_count();
  FileFormat format(*table, context.settings(), thread_memory);
  return {std::move(folder), std::move(table), context.zone(), std::move(format),
          writes_change_files};
}

int64_t CountLiveRows(const delta::TableFolder& folder, std::span<const delta::DataFile> files) {
  int64_t rows = 0;
  for (const delta::DataFile& file : files) {
    rows += delta::StoredRowCount(folder, file) - delta::DeletedRowCount(file);
  }
  return rows;
}

Metrics InsertMetrics(const FileCounts& files, int64_t inserted_rows) {
  return {{"numFiles", files.added_files},
          {"numOutputRows", inserted_rows},
          {"numOutputBytes", files.added_bytes}};
}

std::string JsonList(std::span<const std::string> items) {
  JsonWriter json;
  json.BeginArray();
  for (const std::string& item : items) {
    json.String(item);
  }
  return json.EndArray().Finish();
}

std::string JsonObject(const delta::Properties& properties) {
  JsonWriter json;
  json.BeginObject();
  for (const auto& [key, value] : properties) {
    json.Key(key).String(value);
  }
  return json.EndObject().Finish();
}

std::vector<Value> MetricValues(const Metrics& metrics) {
  std::vector<Value> values;
  for (const auto& [name, count] : metrics) {
    values.emplace_back(count);
  }
  return values;
}

}  // namespace bayou::commands
