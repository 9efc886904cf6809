#include "commands/inspect/table_diff.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/suggestion.h"
#include "base/text.h"
#include "commands/inspect/change_feed.h"
#include "commands/inspect/rewritten_files.h"
#include "commands/write/column_rules.h"
#include "delta/changed_rows.h"
#include "delta/data_file.h"
#include "delta/type_widening.h"
#include "engine/aligned_rows.h"

namespace bayou::commands {
namespace {

using Kind = engine::FileColumn::Kind;

// How the files of `table` give column `index` of `later`. A renamed column keeps its physical
// name, and one of a replaced table only its logical name.
engine::FileColumn FindColumn(const delta::Definition& table, const engine::FileSet& files,
                              const delta::Definition& later, size_t index) {
  const Field& wanted = later.schema()[index];
  const Field& physical = later.physical_schema()[index];
  const std::optional<size_t> same = FindField(table.physical_schema(), physical.name);
  const std::optional<size_t> found = same ? same : FindField(table.schema(), wanted.name);
  if (!found) return {Kind::kStored, physical};

  const DataType& type = table.schema()[*found].type;
  const engine::FileColumn& column = files.columns[*found];
  const bool grew =
      type.is_nested() ? type.id() == wanted.type.id() : delta::CanWiden(type, wanted.type);
  if (type == wanted.type && (!same || column.kind == Kind::kConstant)) return column;
  if (same && column.kind == Kind::kStored && (type == wanted.type || grew)) {
    return {Kind::kStored, physical};
  }
  if (grew && wanted.type.is_integral() && column.kind == Kind::kConstant) return column;
  Fail("DELTA_DIFF_INCOMPATIBLE_SCHEMA",
       "The column {} changed from {} to {} between these versions, so their rows cannot be "
       "compared.",
       SpellName(wanted.name), type.ToString(), wanted.type.ToString());
}

// `changes`, which are rows of `snapshot`, in the columns of `later`.
engine::FileSet DescribeChanges(const std::vector<delta::ChangedRows>& changes,
                                const delta::Snapshot& snapshot, const delta::Definition& later,
                                Context& context) {
  const delta::Definition& table = snapshot.definition();
  engine::FileSet set = DescribeColumns(context.warehouse().store(), table);
  std::vector<engine::FileColumn> columns;
  for (size_t i = 0; i < later.schema().size(); ++i) {
    columns.push_back(FindColumn(table, set, later, i));
  }
  set.schema = later.schema();
  set.columns = std::move(columns);

  std::vector<engine::ScanFile> files;
  for (const delta::ChangedRows& change : changes) {
    files.push_back(ScanChangedRows(snapshot.folder(), table, change, *context.zone()));
    set.estimated_rows += change.file.size / kAssumedBytesPerRow;
  }
  set.select = [files = std::move(files)](const Predicate&, Workers&) { return files; };
  return set;
}

std::string ScanChanges(const std::vector<delta::ChangedRows>& changes,
                        const delta::Snapshot& snapshot, const delta::Definition& later,
                        Context& context) {
  return context.Scan(engine::MakeFileSource(DescribeChanges(changes, snapshot, later, context)));
}

// A query for the changed rows and their `side`, which is -1 for a row that went and 1 for one that
// came. Many rows that did both are left out already.
std::string ListSides(std::vector<delta::ChangedRows> deleted, const delta::Snapshot& from,
                      std::vector<delta::ChangedRows> inserted, const delta::Snapshot& to,
                      const delta::Definition& later, Context& context) {
  // A pair of files takes one thread, but about a third of the time that grouping its rows does.
  const size_t threads = context.workers().thread_count();
  RewrittenFiles rewritten;
  if (3 * std::min(deleted.size(), inserted.size()) >= threads) {
    rewritten = TakeRewrittenFiles(later, deleted, inserted);
  }

  const std::string gone = ScanChanges(deleted, from, later, context);
  const std::string come = ScanChanges(inserted, to, later, context);
  std::string rows =
      Format("SELECT *, -1 AS side FROM {} UNION ALL SELECT *, 1 FROM {}", gone, come);
  if (rewritten.before.empty()) return rows;
  const auto paired =
      engine::CancelAlignedRows(DescribeChanges(rewritten.before, from, later, context),
                                DescribeChanges(rewritten.after, to, later, context));
  return Format("{} UNION ALL SELECT * FROM {}", rows, context.Scan(paired));
}

// The one commit that would lead from `from` to `to`.
delta::Actions ActionsBetween(const delta::Snapshot& from, const delta::Snapshot& to) {
  const std::vector<delta::DataFile> before = from.Files();
  const std::vector<delta::DataFile> after = to.Files();
  delta::Actions actions;
  for (delta::DataFile& file : delta::Without(after, before)) {
    file.data_change = true;
    actions.adds.push_back(std::move(file));
  }
  for (delta::DataFile& file : delta::Without(before, after)) {
    file.data_change = true;
    actions.removes.push_back({.file = std::move(file)});
  }
  return actions;
}

std::string KeyColumns(std::span<const std::string> keys, const Schema& schema) {
  std::vector<std::string> columns;
  for (const std::string& key : keys) {
    const std::optional<size_t> position = FindField(schema, key);
    if (!position) {
      Fail("UNRESOLVED_COLUMN.WITH_SUGGESTION", "There is no column {}.{}", SpellName(key),
           SuggestField(key, schema));
    }
    columns.push_back(Format("c{}", *position));
  }
  return Join(columns, ", ");
}

// A query for the `columns` and `side` of those of `rows` that no equal row of the other side
// cancels.
std::string CancelEqualRows(const std::string& rows, const std::string& columns) {
  return Format(
      "SELECT {0}, sign(surplus) AS side, unnest(range(abs(surplus))) "
      "FROM (SELECT {0}, sum(side)::BIGINT AS surplus FROM ({1}) GROUP BY {0} HAVING surplus <> 0)",
      columns, rows);
}

std::string ChangeType(const std::string& keys) {
  std::string plain = "CASE side WHEN 1 THEN 'insert' ELSE 'delete' END";
  if (keys.empty()) return plain;
  return Format(
      "CASE WHEN count(*) OVER (PARTITION BY {0}) = 2 AND sum(side) OVER (PARTITION BY {0}) = 0 "
      "THEN CASE side WHEN 1 THEN 'update_postimage' ELSE 'update_preimage' END ELSE {1} END",
      keys, plain);
}

}  // namespace

sql::Source DiffVersions(const delta::Snapshot& from, const delta::Snapshot& to,
                         std::span<const std::string> keys, Context& context) {
  const delta::Definition& later = (from.version() > to.version() ? from : to).definition();
  const std::string key_columns = KeyColumns(keys, later.schema());
  const delta::Actions actions = ActionsBetween(from, to);
  const std::vector<delta::ChangedRows> deleted = delta::DeletedBy(actions);
  const std::vector<delta::ChangedRows> inserted = delta::InsertedBy(actions);

  Schema schema = {{"_change_type", TypeId::kString, false}};
  std::string renamed;
  for (const Field& field : later.schema()) {
    renamed += Format(", d.c{} AS c{}", schema.size() - 1, schema.size());
    schema.push_back({field.name, field.type});
  }

  const auto scan = [&](const auto& changes, const delta::Snapshot& snapshot) {
    return ScanChanges(changes, snapshot, later, context);
  };
  std::string rows;
  if (deleted.empty()) {
    rows = "SELECT 'insert' AS kind, * FROM " + scan(inserted, to);
  } else if (inserted.empty()) {
    rows = "SELECT 'delete' AS kind, * FROM " + scan(deleted, from);
  } else {
    const std::string all = ListColumns(later.schema().size());
    rows = Format("SELECT {} AS kind, {} FROM ({}) ORDER BY {}", ChangeType(key_columns), all,
                  CancelEqualRows(ListSides(deleted, from, inserted, to, later, context), all),
                  (keys.empty() ? "c0" : key_columns) + ", side, " + all);
  }
  return {Format("(SELECT kind AS c0{} FROM ({}) d)", renamed, rows), std::move(schema)};
}

sql::Source CallTableDiff(const OpenTable& table, std::span<const sql::Constant> arguments,
                          Context& context) {
  const auto is_name = [](const sql::Constant& key) {
    return key.type == TypeId::kString && !IsNull(key.value);
  };
  const auto key_arguments = arguments.subspan(std::min<size_t>(arguments.size(), 2));
  if (arguments.empty() || IsNull(arguments[0].value) ||
      !std::ranges::all_of(key_arguments, is_name)) {
    Fail("INCORRECT_NUMBER_OF_ARGUMENTS",
         "table_diff takes a table, a version or timestamp, maybe a second one, and maybe the "
         "names of key columns as strings.");
  }
  std::vector<std::string> keys;
  for (const sql::Constant& key : key_arguments) {
    keys.push_back(std::get<std::string>(key.value));
  }

  const auto version = [&](size_t i) {
    if (i >= arguments.size() || IsNull(arguments[i].value)) return table.snapshot;
    return context.SnapshotAt(table, ToAsOf(arguments[i], context));
  };
  const delta::SnapshotPtr to = version(1);
  // A write that reads the difference to the latest version depends on all of that version.
  if (to == table.snapshot) context.ScansOf(table.place)->Add({{}, to->Files()});
  return DiffVersions(*version(0), *to, keys, context);
}

}  // namespace bayou::commands
