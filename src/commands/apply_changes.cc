// APPLY CHANGES INTO. It sorts the batch's events together with what the state and the table know
// of the same keys, folds each key's events into changes, and merges those into the table.

#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "commands/cdc/fold.h"
#include "commands/cdc/write_changes.h"
#include "commands/commands.h"
#include "commands/write/keys.h"
#include "commands/write/table_spec.h"
#include "engine/spooled_source.h"
#include "sql/functions/cast.h"

namespace bayou::commands {
namespace {

using Fault = cdc::BadEvent::Fault;

class ApplyChangesCommand {
 public:
  ApplyChangesCommand(const ast::ApplyChanges& statement, const cdc::Feed& feed, TableWrite& write)
      : statement_(statement),
        feed_(feed),
        write_(write),
        context_(write.context()),
        state_(write, cdc::kStateName),
        shape_(cdc::SettleShape(statement, feed.columns(), feed.sequence_type(), write, state_)) {}

  Rows Run() {
    cdc::Decisions::Result decided = Decide();
    MergedRows merged =
        cdc::WriteChanges(decided, shape_, statement_.truncate_when.has_value(), write_);
    merged.source_rows = decided.event_count;
    Retain(std::move(decided.retained));
    state_.Save();
    return CommitMerge("APPLY CHANGES",
                       {{"keys", JsonList(statement_.keys)},
                        {"sequenceBy", statement_.sequence.text},
                        {"scdType", statement_.keeps_history ? "2" : "1"}},
                       merged, write_);
  }

 private:
  // The state's columns, with the table's types in place of their physical ones.
  Schema RetainedColumns() const {
    Schema schema = state_.layout().schema;
    for (const cdc::StoredColumn& column : shape_.columns) {
      if (column.retained) schema[*column.retained].type = column.field.type;
    }
    return schema;
  }

  cdc::Decisions::Result Decide() try {
    const cdc::Timeline timeline = cdc::ReadTimeline(feed_, shape_, state_, write_);
    return cdc::FoldTimeline(timeline, shape_, RetainedColumns(), state_.horizon(), context_);
  } catch (const cdc::BadEvent& bad) {
    Report(bad);
  }

  void Retain(std::vector<store::SpooledBatch> events) {
    const Schema& stored = state_.layout().schema;
    auto rows = engine::MakeSpooledSource(RetainedColumns(), context_.spool(), std::move(events));
    if (DataType::Struct(rows->schema()) != DataType::Struct(stored)) {
      std::vector<std::string> items;
      for (size_t i = 0; i < stored.size(); ++i) {
        items.push_back(
            sql::Cast(ColumnTerm("r", rows->schema(), i), stored[i].type, context_.terms()).sql);
      }
      rows = context_.Materialize(
          Format("SELECT {} FROM {} r", Join(items, ", "), context_.Scan(rows)), stored);
    }
    state_.Put(std::move(rows));
  }

  [[noreturn]] void Report(const cdc::BadEvent& bad) const {
    Schema schema = shape_.Fields(bad.row.columns.size() - 1);
    schema.push_back({"sequence", shape_.sequence_type});
    const std::string event =
        SpellFirstRow(context_.Scan(engine::MakeBatchSource(schema, bad.row)), schema, context_);
    const std::string table = write_.table().place.ToString();
    switch (bad.fault) {
      case Fault::kNullKey:
        Fail("APPLY_CHANGES_NULL_KEY", "An event for {} has a NULL key: {}.", table, event);
      case Fault::kNullSequence:
        Fail("APPLY_CHANGES_NULL_SEQUENCE", "An event for {} has a NULL in its sequence: {}.",
             table, event);
      case Fault::kExpired:
        Fail(
            "APPLY_CHANGES_EXPIRED_EVENT",
            "The event with {} is from before the limit of EXPIRE STATE, so {} cannot tell whether "
            "it is outdated. Leave such events out with WHERE.",
            event, table);
      case Fault::kTie:
        Fail("APPLY_CHANGES_CONFLICTING_EVENTS",
             "Two different events for {} have {}. Add a column to SEQUENCE BY that orders them.",
             table, event);
      case Fault::kOverlap:
        break;
    }
    Fail("APPLY_CHANGES_OVERLAPPING_VERSIONS",
         "{} holds two versions for {}. Mend their {} and {}, or delete one.", table, event,
         cdc::kStartColumn, cdc::kEndColumn);
  }

  const ast::ApplyChanges& statement_;
  const cdc::Feed& feed_;
  TableWrite& write_;
  Context& context_;
  state::State state_;
  const cdc::Shape shape_;
};

OpenTable OpenTarget(const ast::Name& name, Context& context) {
  if (context.IsView(name) || context.explains()) return context.RequireTable(name);
  return context.FindTable(PlaceNewTable(name, std::nullopt, context));
}

}  // namespace

Rows Run(const ast::ApplyChanges& statement, Context& context) {
  CheckOptions(statement.target.options, {"mergeSchema"});
  TableWrite write(context, OpenTarget(statement.target.name, context), statement.target.options);
  if (write.is_replay()) return TableWrite::Skipped(MergeResult({}));

  const cdc::Feed feed(statement, context);
  feed.PrepareTable(write);
  return ApplyChangesCommand(statement, feed, write).Run();
}

}  // namespace bayou::commands
