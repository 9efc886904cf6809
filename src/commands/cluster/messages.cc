#include "commands/cluster/messages.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

#include "base/error.h"
#include "commands/cluster/wire.h"

namespace bayou::commands::cluster {
namespace {

// Every version begins a plan with this, as a string. The number counts the changes to the messages
// and to the SQL in them that are made without a release.
constexpr std::string_view kVersion = BAYOU_VERSION " (plan format 1)";

template <typename Combine>
void CombineEach(const std::vector<int64_t>& more, std::vector<int64_t>& numbers, Combine combine) {
  numbers.resize(std::max(numbers.size(), more.size()));
  std::ranges::transform(more, numbers, numbers.begin(), combine);
}

}  // namespace

void Transfer(Wire& wire, engine::FileColumn& it) {
  wire(it.kind, it.stored, it.constant, it.fields);
}

void Transfer(Wire& wire, SharedFile& it) { wire(it.path, it.size, it.constants, it.action); }

void Transfer(Wire& wire, SharedSource& it) {
  wire(it.schema, it.columns, it.matching, it.estimated_rows, it.predicate, it.table_root,
       it.files);
}

void Transfer(Wire& wire, KeyJoin::Key& it) {
  wire(it.target_column, it.source_column, it.matches_null);
}

void Transfer(Wire& wire, KeyJoin& it) {
  wire(it.keys, it.source_rows, it.source_key_bytes, it.matched_action, it.unmatched_action);
}

void Transfer(Wire& wire, JoinSide& it) { wire(it.input, it.columns, it.keys); }

void Transfer(Wire& wire, SharedJoin& it) {
  wire(it.target, it.source, it.condition, it.key_join, it.first_files);
}

void Transfer(Wire& wire, RowQuery& it) {
  wire(it.sql, it.schema, it.carried_columns, it.updated_columns, it.picked_columns);
}

void Transfer(Wire& wire, RowWork& it) {
  wire(it.inputs, it.split_input, it.query, it.identity_mark, it.actions, it.has_target, it.repeats,
       it.join);
}

void Transfer(Wire& wire, BinWork& it) { wire(it.dimensions, it.file_bytes); }

void Transfer(Wire& wire, Plan& it) {
  wire(it.zone, it.codec, it.allowed_folders, it.root, it.definition, it.clustering,
       it.writes_change_files, it.work);
}

void Transfer(Wire& wire, Task& it) {
  wire(it.step, it.files, it.bins, it.number, it.stage_size, it.next_stage_size);
}

void Transfer(Wire& wire, TaskResult& it) {
  wire(it.added, it.removed, it.change_files, it.copied_rows, it.kept_files, it.copied_chunks,
       it.patched_chunks, it.encoded_chunks);
}

void Transfer(Wire& wire, StagedFile& it) { wire(it.path, it.size); }

void Transfer(Wire& wire, RepeatedRow& it) { wire(it.file, it.row); }

void Transfer(Wire& wire, Report& it) {
  wire(it.result, it.created_paths, it.staged, it.rows_by_action, it.identities_by_action,
       it.updated, it.deleted, it.error_class, it.error_message, it.repeated);
}

void Transfer(Wire& wire, Parcel& it) { wire(it.content, it.rows); }

bool RowWork::inserts() const { return std::ranges::count(actions, Action::Kind::kInsert) > 0; }

void Report::Add(Report other) {
  result.Add(std::move(other.result));
  std::ranges::move(other.created_paths, std::back_inserter(created_paths));
  std::ranges::move(other.staged, std::back_inserter(staged));
  CombineEach(other.rows_by_action, rows_by_action, std::plus());
  CombineEach(other.identities_by_action, identities_by_action, std::ranges::max);
  updated += other.updated;
  deleted += other.deleted;
  if (failed()) return;
  error_class = std::move(other.error_class);
  error_message = std::move(other.error_message);
  repeated = other.repeated;
}

std::string Encode(Plan plan) {
  std::string version(kVersion);
  Wire wire;
  wire(version, plan);
  return wire.TakeWritten();
}

std::string Encode(Message message) {
  Wire wire;
  wire(message);
  return wire.TakeWritten();
}

Plan DecodePlan(std::string_view bytes) {
  Wire wire(bytes);
  std::string version;
  wire(version);
  if (version != kVersion) {
    Fail("CLUSTER_VERSION_MISMATCH",
         "The driver has bayou {}, and a worker has {}. Install the same wheel on all machines.",
         version, kVersion);
  }
  Plan plan;
  wire(plan);
  return plan;
}

Message DecodeMessage(std::string_view bytes) {
  Message message;
  Wire wire(bytes);
  wire(message);
  return message;
}

}  // namespace bayou::commands::cluster
