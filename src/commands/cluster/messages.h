// All that passes between the driver and the tasks of a job. None of it is ever stored.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "bayou/cluster.h"
#include "commands/optimize/clustering.h"
#include "commands/write/key_join.h"
#include "commands/write/match.h"
#include "engine/file_source.h"

namespace bayou::commands::cluster {

// An engine::ScanFile.
struct SharedFile {
  std::string path;
  int64_t size = 0;
  std::vector<Value> constants;
  // For a file of the target, and for any with a deletion vector.
  std::optional<delta::DataFile> action;
};

using SharedFiles = std::vector<SharedFile>;

// An engine::FileSet whose files have been chosen.
struct SharedSource {
  Schema schema;
  std::vector<engine::FileColumn> columns;
  parquet::ColumnMatching matching = parquet::ColumnMatching::kByName;
  int64_t estimated_rows = 0;
  Predicate predicate;
  std::string table_root;  // Where deletion vectors are found, if any file has one.
  SharedFiles files;       // None if each task is given its own.
};

// The target or the source of a MERGE.
struct JoinSide {
  size_t input = 0;
  std::vector<size_t> columns;    // Those that the statement reads.
  std::vector<std::string> keys;  // In SQL over `t` or `s`. Matching rows have equal ones.
};

struct SharedJoin {
  JoinSide target;
  JoinSide source;
  std::string condition;
  std::optional<KeyJoin> key_join;  // Without its sources.
  // For each task that applies changes, the least number among its files.
  std::vector<int64_t> first_files;
};

// What Match and Apply need.
struct RowWork {
  bool inserts() const;

  // All sources of the statement, under the numbers that `query` has for them.
  std::vector<SharedSource> inputs;
  size_t split_input = 0;  // The one whose files the tasks share out.
  RowQuery query;
  // A comment in the query, in whose place each task puts what makes its identities its own.
  std::string identity_mark;
  std::vector<Action::Kind> actions;
  bool has_target = false;
  Repeats repeats = Repeats::kRefused;
  std::optional<SharedJoin> join;
};

// What OPTIMIZE needs.
struct BinWork {
  std::vector<FieldPath> dimensions;
  int64_t file_bytes = 0;
};

struct Plan {
  std::string zone;
  std::string codec;
  std::vector<std::string> allowed_folders;
  std::string root;
  // What the table is after the write.
  delta::Actions definition;
  std::vector<ColumnPath> clustering;  // Physical names.
  bool writes_change_files = false;
  std::variant<RowWork, BinWork> work;
};

// The driver's message to a task.
struct Task {
  enum class Step {
    kChange,  // Matches and applies, for its own files and all of any other input.
    kInsertUnmatched,
    kScatterTarget,
    kScatterSource,
    kJoin,
    kApply,
    kRearrange,
    kStage,  // Writes what the query gives for its files, for a later job to read.
  };

  Step step = Step::kChange;
  SharedFiles files;
  std::vector<Bin> bins;
  int32_t number = 0;
  int32_t stage_size = 0;
  int32_t next_stage_size = 0;  // The driver counts as one.
};

// What some tasks have done. Each passes its own on with those that it has received.
struct Report {
  void Add(Report other);
  bool failed() const { return !error_class.empty() || repeated; }

  TaskResult result;
  std::vector<std::string> created_paths;
  std::vector<StagedFile> staged;
  std::vector<int64_t> rows_by_action;
  // The most rows of one task, times the tasks of its stage: no identity lies further out.
  std::vector<int64_t> identities_by_action;
  int64_t updated = 0;
  int64_t deleted = 0;

  std::string error_class;
  std::string error_message;
  std::optional<RepeatedRow> repeated;
};

struct Parcel {
  enum class Content {
    kTargetRows,  // JoinSide::columns.
    kSourceRows,  // Likewise.
    kMatched,     // The numbers of source rows.
    kDeleted,     // File and row, ascending.
    kUpdated,     // The updated columns, and then the same.
  };

  Content content = Content::kTargetRows;
  Batch rows;
};

using Message = std::variant<Task, Report, Parcel>;

std::string Encode(Plan plan);
std::string Encode(Message message);
// Fails with CLUSTER_VERSION_MISMATCH.
Plan DecodePlan(std::string_view bytes);
Message DecodeMessage(std::string_view bytes);

}  // namespace bayou::commands::cluster
