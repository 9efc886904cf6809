#include "commands/inspect/change_feed.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/calendar.h"
#include "base/error.h"
#include "commands/session/options.h"
#include "delta/change_feed.h"
#include "engine/composed_source.h"
#include "sql/functions/cast.h"
#include "sql/functions/literal.h"

namespace bayou::commands {
namespace {

using By = ast::TimeTravel::By;
using Kind = delta::FileChange::Kind;

std::optional<sql::AsOf> FindBound(const ast::Options& options, const std::string& side,
                                   Context& context) {
  const std::optional<std::string> version = FindOption(options, side + "Version");
  const std::optional<std::string> time = FindOption(options, side + "Timestamp");
  if (version && time) {
    Fail("DELTA_MULTIPLE_CDC_BOUNDARY", "Give {0}Version or {0}Timestamp, not both.", side);
  }
  if (version) return sql::AsOf{By::kVersion, ParseWholeNumber(side + "Version", *version)};
  if (time) return ToAsOf({*time, TypeId::kString}, context);
  return std::nullopt;
}

engine::ScanFile ToScanFile(const delta::TableFolder& folder, const delta::Definition& table,
                            const delta::FileChange& change, const TimeZone& zone) {
  engine::ScanFile file = ScanChangedRows(folder, table, change.rows, zone);
  file.constants.insert(file.constants.end(), {change.kind == Kind::kDeleted ? "delete" : "insert",
                                               change.version, change.millis * 1000});
  return file;
}

// Either the change data files, which hold the kind of each change, or the data files.
engine::FileSet DescribeFiles(const OpenTable& table, const delta::ChangeFeed& feed, bool recorded,
                              Context& context) {
  engine::FileSet set = DescribeColumns(context.warehouse().store(), *feed.table);
  size_t constant = feed.table->partition_columns().size();
  for (const Field& column : Schema{{"_change_type", TypeId::kString},
                                    {"_commit_version", TypeId::kLong},
                                    {"_commit_timestamp", TypeId::kTimestamp}}) {
    const bool is_stored = recorded && column.name == "_change_type";
    set.schema.push_back(column);
    set.columns.push_back(
        {is_stored ? engine::FileColumn::Kind::kStored : engine::FileColumn::Kind::kConstant,
         column, constant++});
  }

  std::vector<engine::ScanFile> files;
  for (const delta::FileChange& change : feed.changes) {
    if ((change.kind == Kind::kRecorded) != recorded) continue;
    files.push_back(ToScanFile(table.snapshot->folder(), *feed.table, change, *context.zone()));
    set.estimated_rows += change.rows.file.size / kAssumedBytesPerRow;
  }
  set.select = [files = std::move(files)](const Predicate&, Workers&) { return files; };
  return set;
}

sql::Source Open(const OpenTable& table, const sql::AsOf& start,
                 const std::optional<sql::AsOf>& end, Context& context) {
  const delta::History history(table.snapshot);
  const int64_t first = FirstVersion(history, start);
  int64_t last = history.last_version();
  if (first > last) {
    Fail("DELTA_CDC_START_VERSION_AFTER_LATEST",
         "The changes cannot start at version {}, as the latest version of {} is {}.", first,
         table.place.ToString(), last);
  }
  if (end && end->by == By::kVersion) last = std::min(last, end->value);
  if (end && end->by == By::kTimestamp) last = history.VersionAt(FloorDivide(end->value, 1000));
  if (last < first) {
    Fail("DELTA_INVALID_CDC_RANGE", "The changes would end at version {}, before they start at {}.",
         last, first);
  }

  const auto changes = ScanChanges(
      table, ReadChangeFeed(*table.table, history, first, last, context.workers()), context);
  return {context.Scan(changes), changes->schema(), table.place.name};
}

}  // namespace

sql::AsOf ToAsOf(const sql::Constant& bound, Context& context) {
  if (IsNull(bound.value)) {
    Fail("DELTA_CDC_READ_NULL_RANGE_BOUNDARY", "Changes cannot start or end at NULL.");
  }
  if (bound.type.is_integral()) return {By::kVersion, std::get<int64_t>(bound.value)};
  const sql::Term time =
      sql::Cast(sql::Literal(bound.value, bound.type), TypeId::kTimestamp, context.terms());
  return {By::kTimestamp, std::get<int64_t>(context.terms().evaluate(time))};
}

engine::ScanFile ScanChangedRows(const delta::TableFolder& folder, const delta::Definition& table,
                                 const delta::ChangedRows& changed, const TimeZone& zone) {
  engine::ScanFile file = MakeScanFile(folder, table, changed.file, zone);
  if (changed.other) {
    file.hidden_rows = [folder, changed](parquet::RowRange rows) {
      return RowsWithin(delta::UnchangedRows(folder, changed, rows.first, rows.count), rows);
    };
  }
  return file;
}

int64_t FirstVersion(const delta::History& history, const sql::AsOf& start) {
  if (start.by == By::kVersion) return start.value;
  const int64_t millis = FloorDivide(start.value, 1000);
  if (history.LastCommitAt(millis) < history.first_version()) return history.first_version();
  const int64_t version = history.VersionAt(millis);
  return history.TimeOf(version) * 1000 < start.value ? version + 1 : version;
}

std::shared_ptr<const engine::Source> ScanChanges(const OpenTable& table,
                                                  const delta::ChangeFeed& feed, Context& context) {
  return engine::Concatenate({engine::MakeFileSource(DescribeFiles(table, feed, true, context)),
                              engine::MakeFileSource(DescribeFiles(table, feed, false, context))});
}

sql::Source CallTableChanges(const OpenTable& table, std::span<const sql::Constant> arguments,
                             Context& context) {
  if (arguments.empty() || arguments.size() > 2) {
    Fail("INCORRECT_NUMBER_OF_ARGUMENTS",
         "table_changes takes a table, a version or timestamp to start at, and maybe one to end "
         "at.");
  }
  std::optional<sql::AsOf> end;
  if (arguments.size() == 2) end = ToAsOf(arguments[1], context);
  return Open(table, ToAsOf(arguments[0], context), end, context);
}

sql::Source OpenChangeFeed(const OpenTable& table, const ast::Options& options, Context& context) {
  CheckOptions(options, {"readChangeFeed", "startingVersion", "startingTimestamp", "endingVersion",
                         "endingTimestamp"});
  const std::optional<sql::AsOf> start = FindBound(options, "starting", context);
  if (!start) {
    Fail("DELTA_NO_START_FOR_CDC_READ",
         "readChangeFeed needs startingVersion or startingTimestamp.");
  }
  return Open(table, *start, FindBound(options, "ending", context), context);
}

}  // namespace bayou::commands
