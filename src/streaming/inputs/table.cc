#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "commands/inspect/change_feed.h"
#include "delta/history.h"
#include "streaming/inputs/inputs.h"
#include "streaming/inputs/table_log.h"

namespace bayou::streaming {
namespace {

constexpr int64_t kDefaultMaxFiles = 1000;

// The next file to read. A stream first reads all files of one snapshot, and then each commit's.
struct Position {
  int64_t version = 0;
  int64_t index = 0;
  bool is_in_snapshot = false;

  bool operator==(const Position&) const = default;
};

struct Start {
  std::optional<int64_t> version;  // Absent for the latest snapshot.
  bool is_after_latest = false;
};

struct TableStream {
  TableLog log;
  FileBudget budget;
  Start start;
  bool fails_on_data_loss = true;
};

class TableReader final : public Reader {
 public:
  TableReader(const TableStream& stream, Context& context)
      : stream_(stream), table_(stream.log.table()) {
    Discover({}, context);
    const Start& start = stream.start;
    first_ = start.is_after_latest ? Position{latest_->version() + 1}
             : start.version       ? Position{*start.version}
                                   : Position{latest_->version(), 0, /*is_in_snapshot=*/true};
  }

  void Discover(const Cursor&, Context& context) override {
    latest_ = table_.table->Latest(context.workers());
    CheckSameTable(table_.definition().metadata().id);
  }

  Slice Read(const Cursor& cursor, Extent extent, Context& context) override {
    const Position start = cursor.offset.empty() ? first_ : FromOffset(cursor.offset);
    CheckReachable(start, context);
    FileBudget budget = stream_.budget.For(extent);
    std::vector<delta::FileChange> files;
    Position end = start;
    bool is_idle = true;
    while (end.version <= latest_->version() && budget.has_room()) {
      const VersionFiles& version = FilesAt(end, context);
      is_idle = is_idle && version.is_idle;
      for (; end.index < std::ssize(version.files); ++end.index) {
        if (version.may_be_split && !budget.has_room()) break;
        files.push_back(version.files[end.index]);
        budget.Spend(files.back().rows.file.size);
      }
      if (end.index >= std::ssize(version.files)) end = {end.version + 1};
    }
    // A stream that feeds its own source would otherwise commit offsets for ever.
    if (is_idle && end.version == start.version + 1) end = start;
    return Open({ToOffset(start), ToOffset(end)}, std::move(files), context);
  }

  Slice Reread(const Range& range, Context& context) override {
    const Position end = FromOffset(range.end);
    std::vector<delta::FileChange> files;
    for (Position at = FromOffset(range.start); at != end && at.version <= end.version;
         at = {at.version + 1}) {
      const std::vector<delta::FileChange>& all = FilesAt(at, context).files;
      const int64_t last = at.version == end.version ? end.index : INT64_MAX;
      for (; at.index < std::min(last, std::ssize(all)); ++at.index) {
        files.push_back(all[at.index]);
      }
    }
    return Open(range, std::move(files), context);
  }

 private:
  Slice Open(Range range, std::vector<delta::FileChange> files, Context& context) const {
    const bool is_empty = files.empty();
    return {std::move(range), stream_.log.Open(std::move(files), context), is_empty};
  }

  Offset ToOffset(const Position& position) const {
    return {{"reservoirId", table_.definition().metadata().id},
            {"reservoirVersion", std::to_string(position.version)},
            {"index", std::to_string(position.index)},
            {"isStartingVersion", position.is_in_snapshot ? "true" : "false"},
            {"isChangeFeed", stream_.log.rules().reads_change_feed ? "true" : "false"}};
  }

  Position FromOffset(Offset offset) const {
    CheckSameTable(offset["reservoirId"]);
    const Position position{NumberIn(offset, "reservoirVersion"), NumberIn(offset, "index"),
                            offset["isStartingVersion"] == "true"};
    if (position.index < 0 || offset != ToOffset(position)) {
      Fail("STREAM_INPUT_CHANGED",
           "This stream of {} began with another value of readChangeFeed. Start a new stream.",
           table_.place.ToString());
    }
    return position;
  }

  void CheckSameTable(const std::string& id) const {
    if (id == latest_->definition().metadata().id) return;
    Fail("DIFFERENT_DELTA_TABLE_READ_BY_STREAMING_SOURCE",
         "The stream has been reading the table with the id {}, but {} is another table, or was "
         "dropped and made again. To read it from its start, give the stream a new "
         "checkpointLocation or txnAppId.",
         id, table_.place.ToString());
  }

  // A racing copy of the stream may be ahead of `latest_`, but not of the table.
  void CheckReachable(const Position& position, Context& context) const {
    if (position.version <= latest_->version() + 1) return;
    const int64_t last = table_.table->Latest(context.workers())->version();
    if (position.version <= last + 1) return;
    Fail("STREAM_INPUT_CHANGED",
         "The stream has read {} up to version {}, but its log now ends at version {}. Start a new "
         "stream.",
         table_.place.ToString(), position.version - 1, last);
  }

  // It keeps the last version, which may take many batches.
  const VersionFiles& FilesAt(Position position, Context& context) {
    position.index = 0;
    if (position == kept_position_) return kept_;
    context.workers().CheckCancelled();
    try {
      kept_ = ReadVersion(position, context);
    } catch (const Error& error) {
      if (error.error_class() != "DELTA_VERSION_NOT_FOUND") throw;
      if (stream_.fails_on_data_loss || position.is_in_snapshot) FailAsCleaned(position);
      kept_ = {};
    }
    kept_position_ = position;
    return kept_;
  }

  VersionFiles ReadVersion(const Position& position, Context& context) {
    const TableLog& log = stream_.log;
    if (position.is_in_snapshot) {
      return log.ReadSnapshot(*table_.table->At(position.version, context.workers()));
    }
    if (!kept_position_ && position.version <= table_.snapshot->version()) {
      CheckMetadataBefore(position.version, context);
    }
    return log.ReadCommit(position.version);
  }

  // The commits that a restart reads first were written under metadata that none of them may hold.
  void CheckMetadataBefore(int64_t version, Context& context) const {
    const int64_t earlier = Position{version} == first_ ? version : version - 1;
    if (earlier < delta::History(latest_).first_version()) return;
    const delta::SnapshotPtr snapshot = table_.table->At(earlier, context.workers());
    stream_.log.CheckMetadata(snapshot->definition().metadata(), earlier);
  }

  [[noreturn]] void FailAsCleaned(const Position& position) const {
    Fail("DELTA_MISSING_FILES_UNEXPECTED_VERSION",
         "The stream needs version {} of {}, which has been cleaned from its log. Start a new "
         "stream{}.",
         position.version, table_.place.ToString(),
         position.is_in_snapshot ? "" : ", or accept the gap with failOnDataLoss = false");
  }

  const TableStream& stream_;
  const commands::OpenTable& table_;
  delta::SnapshotPtr latest_;
  Position first_;
  std::optional<Position> kept_position_;
  VersionFiles kept_;
};

class TableInput final : public Input {
 public:
  TableInput(TableStream stream, Schema schema)
      : Input("delta", Format("DeltaSource[{}]", stream.log.table().place.root), std::move(schema),
              /*hidden_columns=*/stream.log.rules().reads_change_feed ? 0 : 1),
        stream_(std::move(stream)) {}

  std::unique_ptr<Reader> StartReading(Context& context) const override {
    return std::make_unique<TableReader>(stream_, context);
  }

 private:
  const TableStream stream_;
};

TableLogRules TakeRules(Options& options) {
  const auto either = [&](std::string_view one, std::string_view other) {
    const bool first = options.TakeBoolean(one);
    return options.TakeBoolean(other) || first;
  };
  const auto is_always = [&](std::string_view name) {
    const std::optional<std::string> value = options.Take(name);
    if (value && !SameName(*value, "always")) {
      Fail("DELTA_ILLEGAL_OPTION", "bayou takes only the value always for {}.", name);
    }
    return value.has_value();
  };
  const bool allows_renames = is_always("allowSourceColumnRename");
  return {
      .reads_change_feed = either("readChangeFeed", "readChangeData"),
      .ignores_deletes = options.TakeBoolean("ignoreDeletes"),
      .ignores_changes = either("ignoreChanges", "ignoreFileDeletion"),
      .skips_change_commits = options.TakeBoolean("skipChangeCommits"),
      .allows_renamed_or_dropped_columns = is_always("allowSourceColumnDrop") || allows_renames};
}

Start TakeStart(Options& options, const commands::OpenTable& table, Context& context) {
  const std::optional<std::string> version = options.Take("startingVersion");
  const std::optional<std::string> time = options.Take("startingTimestamp");
  if (version && time) {
    Fail("DELTA_STARTING_VERSION_AND_TIMESTAMP_BOTH_SET",
         "Give startingVersion or startingTimestamp, not both.");
  }
  if (time) {
    const sql::AsOf start = commands::ToAsOf({*time, TypeId::kString}, context);
    return {commands::FirstVersion(delta::History(table.snapshot), start)};
  }
  if (!version) return {};
  if (SameName(*version, "latest")) return {.is_after_latest = true};

  const int64_t first = commands::ParseWholeNumber("startingVersion", *version);
  if (first < 0 || first > table.snapshot->version()) {
    Fail("DELTA_VERSION_NOT_FOUND", "{} has no version {}. Its latest version is {}.",
         table.place.ToString(), first, table.snapshot->version());
  }
  return {first};
}

}  // namespace

InputPtr MakeTableInput(const ast::Name& name, Options options, Context& context) {
  if (options.Take("schema")) {
    Fail("DELTA_UNSUPPORTED_SCHEMA_DURING_READ", "A Delta table brings its own schema.");
  }
  const commands::OpenTable table = context.RequireTable(name);
  TableStream stream{.log = TableLog(table, TakeRules(options)),
                     .budget = FileBudget(options, kDefaultMaxFiles),
                     .start = TakeStart(options, table, context),
                     .fails_on_data_loss = options.TakeBoolean("failOnDataLoss", true)};
  options.RefuseRest("a stream from a Delta table");

  Schema schema = stream.log.Open({}, context)->schema();
  return std::make_shared<TableInput>(std::move(stream), std::move(schema));
}

}  // namespace bayou::streaming
