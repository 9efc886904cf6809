#include "commands/write/outputs.h"

#include <utility>

#include "commands/write/dry_run.h"

namespace bayou::commands {

Outputs::Lease::Lease(Outputs& outputs)
    : plan_(outputs.plan_), dry_run_(outputs.dry_run_), data_(outputs.data_) {
  if (plan_.writes_change_files) changes_.emplace(outputs.changes_);
}

void Outputs::Lease::Insert(Batch& rows) {
  if (dry_run_ != nullptr) dry_run_->Insert(plan_.table->schema(), rows);
  RecordChange("insert", rows);
  for (const Field& column : plan_.format.tracking) {
    rows.columns.emplace_back(column.type).AppendNulls(rows.size);
  }
  data_.Add(rows);
  rows.columns.resize(plan_.table->schema().size());
}

void Outputs::Lease::RecordChange(std::string_view change_type, Batch& rows) {
  if (!changes_) return;
  rows.columns.push_back(Column::Repeat(TypeId::kString, std::string(change_type), rows.size));
  changes_->Add(rows);
  rows.columns.pop_back();
}

Outputs::Outputs(WritePlan plan, store::Upload& upload, store::Spool& spool, DryRun* dry_run)
    : plan_(std::move(plan)),
      upload_(upload),
      dry_run_(dry_run),
      data_({plan_, FileKind::kData, upload}, spool),
      changes_({plan_, FileKind::kChange, upload}, spool),
      vectors_(plan_.folder, upload) {}

TaskResult Outputs::Finish(Workers& workers) {
  vectors_.Close();
  return {.added = data_.Finish(workers), .change_files = changes_.Finish(workers)};
}

}  // namespace bayou::commands
