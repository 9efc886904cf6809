#include "commands/write/frame_write.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "commands/write/table_write.h"

namespace bayou::commands {
namespace {

bool IsStoredAlike(const DataType& table, const DataType& data) {
  const bool both_int32 = table.is_integral() && data.is_integral() && table.id() != TypeId::kLong;
  return table == data || data.id() == TypeId::kVoid || (both_int32 && data.id() < table.id());
}

void CheckFields(const Schema& table, const Schema& data, const std::string& parent) {
  for (const Field& field : data) {
    const std::optional<size_t> position = FindField(table, field.name);
    if (!position) continue;

    const DataType& wanted = table[*position].type;
    const std::string name = parent + SpellName(field.name);
    if (wanted.is_nested() && wanted.id() == field.type.id()) {
      CheckFields(wanted.fields(), field.type.fields(), name + ".");
    } else if (!IsStoredAlike(wanted, field.type)) {
      Fail("DELTA_FAILED_TO_MERGE_FIELDS",
           "{} is {} in the table and {} in the DataFrame. Cast it, or replace the table with the "
           "option overwriteSchema.",
           name, wanted.ToString(), field.type.ToString());
    }
  }
}

}  // namespace

void CheckSavedTypes(const Schema& table, const Schema& data) { CheckFields(table, data, ""); }

void CheckSavedPartitioning(std::span<const std::string> table,
                            std::span<const std::string> given) {
  if (given.empty() || std::ranges::equal(table, given, SameName)) return;
  Fail("DELTA_METADATA_MISMATCH",
       "The table is partitioned by ({}), not by ({}). To change that, overwrite it with the "
       "option overwriteSchema.",
       Join(table, ", "), Join(given, ", "));
}

void MarkAsRearranged(TableWrite& write, int64_t inserted_rows) {
  const TaskResult& files = write.FinishFiles();
  const int64_t removed_rows = CountLiveRows(write.transaction().folder(), files.removed);
  if (&write.definition() != &write.table().definition() || !files.change_files.empty() ||
      removed_rows != inserted_rows) {
    Fail("DELTA_DATA_CHANGE_FALSE",
         "With dataChange = false, a write must replace whole partitions by the same rows, in the "
         "same columns. This one writes {} rows in place of files with {}. OPTIMIZE compacts a "
         "table safely.",
         inserted_rows, removed_rows);
  }
  write.transaction().OnlyRearrangeRows();
}

}  // namespace bayou::commands
