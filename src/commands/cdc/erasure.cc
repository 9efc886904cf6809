#include "commands/cdc/erasure.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "commands/cdc/timeline.h"
#include "commands/write/column_rules.h"
#include "commands/write/target.h"
#include "delta/history.h"
#include "sql/functions/cast.h"

namespace bayou::commands::cdc {
namespace {

bool HoldsValues(const OpenTable& table, Context& context) {
  const state::Manifest manifest = state::Resolve(table, kStateName, context.workers()).manifest;
  return manifest.doubt.empty() && !manifest.layers.empty() &&
         manifest.layout.schema.size() > Retained::kFirstValue;
}

class Erasure {
 public:
  Erasure(const OpenTable& table, Context& context)
      : context_(context),
        write_(context, table),
        state_(write_, kStateName),
        shape_(RecallShape(state_, table.definition())),
        schema_(state_.layout().schema),
        events_(JoinVersions()) {}

  bool IsDue() const {
    std::vector<std::string> erased;
    for (size_t i = Retained::kFirstValue; i < schema_.size(); ++i) {
      erased.push_back(Format("(r.c{} IS NOT NULL AND NOT {})", i, IsInTable(i)));
    }
    const std::string query =
        Format("SELECT true FROM {} WHERE {} LIMIT 1", events_, Join(erased, " OR "));
    return context_.Fetch(query, {{"", TypeId::kBoolean}}).size > 0;
  }

  void Commit() {
    std::vector<std::string> items;
    for (size_t i = 0; i < schema_.size(); ++i) {
      items.push_back(i < Retained::kFirstValue
                          ? Format("r.c{}", i)
                          : Format("CASE WHEN {} THEN r.c{} END", IsInTable(i), i));
    }
    state_.Put(
        context_.Materialize(Format("SELECT {} FROM {}", Join(items, ", "), events_), schema_));
    state_.DropRows();
    state_.Save();
    write_.Commit("PURGE STATE", {{"name", kStateName}}, {}, /*affected_rows=*/0);
  }

 private:
  // Whether the table has the event's row, and the column for the state's column `retained`.
  std::string IsInTable(size_t retained) const {
    const bool has_column =
        std::ranges::count(shape_.columns, std::optional(retained), &StoredColumn::retained) > 0;
    return has_column ? "r.is_covered" : "false";
  }

  // The state's rows as `r`, with a column that says whether a version covers them.
  std::string JoinVersions() {
    const Schema& table = write_.definition().schema();
    const std::optional<size_t> start = FindField(table, kStartColumn);
    const std::optional<size_t> end = FindField(table, kEndColumn);
    if (!start || !end || shape_.key_count == 0) {
      return Format("(SELECT *, false AS is_covered FROM {}) r", state_.Scan());
    }

    Schema schema = shape_.Fields(shape_.key_count);
    std::vector<std::string> items;
    for (size_t i = 0; i < shape_.key_count; ++i) {
      items.push_back(ColumnTerm("t", table, shape_.columns[i].position).sql);
    }
    for (const size_t bound : {*start, *end}) {
      schema.push_back({"", table[bound].type});
      items.push_back(ColumnTerm("t", table, bound).sql);
    }
    Target target(write_, "");
    const auto versions =
        WithKeyDigests(Format("SELECT {} FROM {} t", Join(items, ", "), target.Scan()), schema,
                       shape_.key_count, context_);

    // A row that the table had before its first event may start at NULL, and is retained so.
    const sql::Term sequence = sql::Cast(ColumnTerm("e", schema_, Retained::kSequence),
                                         table[*start].type, context_.terms());
    const size_t first_bound = kDigestColumns + shape_.key_count;
    return Format(
        "(SELECT *, EXISTS (SELECT 1 FROM {0} v WHERE v.c0 = e.c0 AND v.c1 = e.c1 AND (v.c{2} IS "
        "NULL OR v.c{2} <= {4}) AND ({4} < v.c{3}) IS NOT FALSE) AS is_covered FROM {1} e) r",
        context_.Scan(versions), state_.Scan(), first_bound, first_bound + 1, sequence.sql);
  }

  Context& context_;
  TableWrite write_;
  state::State state_;
  const Shape shape_;
  const Schema schema_;
  const std::string events_;
};

}  // namespace

bool HeldErasedValues(const OpenTable& table, int64_t millis, Context& context) {
  if (!HoldsValues(table, context)) return false;
  const delta::History history(table.snapshot);
  const int64_t version = history.LastCommitAt(millis).value_or(-1);
  if (version < history.first_version()) return false;

  const OpenTable then{table.place, table.table, table.table->At(version, context.workers())};
  try {
    return HoldsValues(then, context) && Erasure(then, context).IsDue();
  } catch (const Error& error) {
    // An earlier VACUUM has taken the files of that version.
    if (error.error_class() != "PATH_NOT_FOUND") throw;
    return false;
  }
}

void ForgetErasedValues(const OpenTable& table, Context& context) {
  if (!HoldsValues(table, context)) return;
  Erasure erasure(table, context);
  if (erasure.IsDue()) erasure.Commit();
}

}  // namespace bayou::commands::cdc
