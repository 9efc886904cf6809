#include "delta/transaction.h"

#include <algorithm>
#include <unordered_set>

#include "base/calendar.h"
#include "base/error.h"
#include "base/text.h"
#include "delta/checkpoint_writer.h"
#include "delta/checksum.h"
#include "delta/clustering.h"
#include "delta/committer.h"
#include "delta/data_file.h"
#include "delta/features.h"
#include "delta/log_cleanup.h"
#include "delta/log_state.h"
#include "delta/redefinition.h"
#include "delta/row_ids.h"
#include "delta/try_to.h"
#include "delta/turn.h"

namespace bayou::delta {
namespace {

FileTotals GrowthBy(const Actions& actions) {
  FileTotals growth;
  for (const DataFile& file : actions.adds) {
    growth.Add(1, file.size);
  }
  for (const RemovedFile& removed : actions.removes) {
    growth.Add(-1, -static_cast<uint64_t>(removed.file.size));
  }
  return growth;
}

// A commit may not both add and remove one file. The `add` alone replaces the earlier action.
void DropRemovesOfAddedFiles(Actions& actions) {
  if (actions.removes.empty()) return;
  std::unordered_set<std::string> added;
  for (const DataFile& file : actions.adds) {
    added.insert(IdentityOf(file));
  }
  std::erase_if(actions.removes, [&](const RemovedFile& removed) {
    return added.contains(IdentityOf(removed.file));
  });
}

}  // namespace

Transaction::Transaction(std::shared_ptr<Table> table, SnapshotPtr snapshot, const TimeZone& zone,
                         Workers& workers)
    : table_(std::move(table)), snapshot_(std::move(snapshot)), zone_(zone), workers_(workers) {
  if (!snapshot_) return;
  definition_ = snapshot_->shared_definition();
  try {
    definition_->CheckWritable();
  } catch (const Error& error) {
    Fail(error.error_class(), "Cannot write to {}. {}", folder().root(), error.message());
  }
}

void Transaction::RecordRead(Predicate predicate, std::span<const DataFile> files) {
  if (predicate.kind == Predicate::Kind::kTrue) return RecordWholeTableRead();
  if (reads_.rows.kind == Predicate::Kind::kTrue) return;
  reads_.rows.children.push_back(std::move(predicate));
  for (const DataFile& file : files) {
    reads_.paths.insert(UriToPath(file.path));
  }
}

void Transaction::RecordWholeTableRead() { reads_.rows = {}; }

std::vector<DataFile> Transaction::ReadFiles(const Predicate& predicate) {
  std::vector<DataFile> files;
  if (snapshot_) files = snapshot_->Files(predicate, zone_, workers_);
  RecordRead(predicate, files);
  return files;
}

std::optional<int64_t> Transaction::ReadTransactionVersion(std::string_view app_id) {
  reads_.app_ids.emplace(app_id);
  const std::optional<AppTransaction> found =
      snapshot_ ? snapshot_->FindTransaction(app_id) : std::nullopt;
  return found ? std::optional(found->version) : std::nullopt;
}

void Transaction::Define(TableSpec spec) {
  Redefine(DefineTable(definition_.get(), std::move(spec)));
  RecordWholeTableRead();
}

void Transaction::Alter(TableSpec spec) {
  const bool had_row_ids = definition_->row_tracking().has_value();
  Redefine(AlterTable(*definition_, std::move(spec)));
  if (had_row_ids || !definition_->row_tracking()) return;

  for (DataFile& file : ReadFiles({})) {
    if (file.base_row_id && file.default_row_commit_version) continue;
    file.data_change = false;
    actions_.removes.push_back({.file = file});
    actions_.adds.push_back(std::move(file));
  }
}

void Transaction::Adopt(const Snapshot& source) {
  Redefine(AdoptTable(definition_.get(), source.definition()));
  RecordWholeTableRead();
  // The files of another table keep their row ids, so new ones must lie above those too.
  std::optional<std::string> row_ids = source.FindDomain(kRowTrackingDomain);
  if (row_ids && source.folder().root() != folder().root()) {
    SetDomain({kRowTrackingDomain, *std::move(row_ids)});
  }
}

void Transaction::DropFeature(std::string_view feature) {
  FeatureSet features = FeaturesOf(definition_->protocol());
  features.erase(std::string(feature));
  Redefinition table = AdoptTable(definition_.get(), *definition_);
  table.protocol = ProtocolFor(features);
  Redefine(std::move(table));
  RecordWholeTableRead();
}

void Transaction::Add(DataFile file) {
  file.data_change = data_change_;
  actions_.adds.push_back(std::move(file));
}

void Transaction::Remove(DataFile file) {
  if (data_change_ && snapshot_->definition().is_append_only()) {
    Fail("DELTA_CANNOT_MODIFY_APPEND_ONLY",
         "{} is append-only. To change or delete rows, set delta.appendOnly to false.",
         folder().root());
  }
  file.data_change = data_change_;
  actions_.removes.push_back({.file = std::move(file), .deletion_timestamp = NowMillis()});
}

void Transaction::AddChangeFile(DataFile file) { actions_.change_files.push_back(std::move(file)); }

void Transaction::SetTransactionVersion(std::string app_id, int64_t version) {
  reads_.app_ids.insert(app_id);
  std::erase_if(actions_.transactions, [&](const auto& other) { return other.app_id == app_id; });
  actions_.transactions.push_back({std::move(app_id), version, NowMillis()});
}

void Transaction::SetDomain(DomainMetadata domain) {
  if (!Supports(definition_->protocol(), feature::kDomainMetadata)) {
    Fail("DELTA_DOMAIN_METADATA_NOT_SUPPORTED", "{} does not have the feature domainMetadata.",
         folder().root());
  }
  std::erase_if(actions_.domains, [&](const auto& other) { return other.domain == domain.domain; });
  actions_.domains.push_back(std::move(domain));
}

bool Transaction::empty() const {
  return !actions_.protocol && !actions_.metadata && actions_.transactions.empty() &&
         actions_.domains.empty() && actions_.adds.empty() && actions_.removes.empty() &&
         actions_.change_files.empty();
}

SnapshotPtr Transaction::Commit(const Operation& operation, store::Upload* upload) {
  if (!definition_) FailInternally("A new table was committed without a definition");
  actions_.commit_info = Describe(operation);
  const FileTotals growth = GrowthBy(actions_);
  DropRemovesOfAddedFiles(actions_);
  if (upload != nullptr) upload->Sync();

  Turn own_turn;
  Turn& turn = turn_ != nullptr ? *turn_ : own_turn;
  SnapshotPtr committed;
  try {
    committed = Committer(folder(), snapshot_, *definition_, zone_, turn, workers_)
                    .Commit(actions_, reads_, upload);
  } catch (const Error& error) {
    if (upload != nullptr && error.error_class() == "DELTA_COMMIT_OUTCOME_UNKNOWN") upload->Keep();
    throw;
  }
  if (upload != nullptr) upload->Keep();
  table_->Advance(snapshot_, committed);
  turn.Release();

  // The write has landed, and none of these steps is needed to read it.
  TryTo([&] { ContinueChecksums(*committed, growth); });
  TryTo([&] {
    if (!IsCheckpointDue(*committed, actions_.adds)) return;
    table_->Advance(committed, WriteCheckpoint(*committed, workers_));
    table_->oldest_commit_millis_ = CleanLog(*committed, table_->oldest_commit_millis_, workers_);
  });
  return committed;
}

void Transaction::Redefine(Redefinition table) {
  definition_ = std::make_shared<Definition>(table.protocol, table.metadata, table.clustering);

  const Definition* read = snapshot_ ? &snapshot_->definition() : nullptr;
  actions_.protocol.reset();
  actions_.metadata.reset();
  if (!read || read->protocol() != table.protocol) actions_.protocol = std::move(table.protocol);
  if (!read || read->metadata() != table.metadata) actions_.metadata = std::move(table.metadata);

  std::erase_if(actions_.domains,
                [](const auto& other) { return other.domain == kClusteringDomain; });
  const bool is_reclustered =
      !read || snapshot_->state().Domain(kClusteringDomain) != table.clustering;
  if (!table.clustering.empty() && is_reclustered) {
    SetDomain({kClusteringDomain, std::move(table.clustering)});
  }
}

CommitInfo Transaction::Describe(const Operation& operation) const {
  const bool has_read = reads_.rows.kind == Predicate::Kind::kTrue || !reads_.rows.children.empty();
  CommitInfo info{.txn_id = RandomUuid(),
                  .operation = operation.name,
                  .operation_parameters = operation.parameters,
                  .isolation_level = data_change_ ? "Serializable" : "SnapshotIsolation",
                  .is_blind_append = !has_read && actions_.removes.empty(),
                  .operation_metrics = TextMap(),
                  .user_metadata = operation.user_metadata,
                  .engine_info = "bayou/" BAYOU_VERSION};
  if (snapshot_) info.read_version = snapshot_->version();
  for (const auto& [name, count] : operation.metrics) {
    info.operation_metrics->emplace_back(name, std::to_string(count));
  }
  if (definition_->row_tracking()) info.tags = TextMap{{"delta.rowTracking.preserved", "true"}};
  return info;
}

}  // namespace bayou::delta
