#include "commands/write/file_series.h"

#include <utility>

#include "delta/data_file.h"

namespace bayou::commands {

FileLayout::FileLayout(const WritePlan& write_plan, FileKind file_kind, store::Upload& target)
    : plan(write_plan),
      kind(file_kind),
      upload(target),
      row_schema(plan.table->schema()),
      stored_columns(plan.format.stored_columns),
      file_schema(plan.format.schema) {
  file_schema.resize(stored_columns.size());
  const Schema change_type = {{"_change_type", TypeId::kString}};
  for (const Field& extra : kind == FileKind::kData ? plan.format.tracking : change_type) {
    stored_columns.push_back(row_schema.size());
    row_schema.push_back(extra);
    file_schema.push_back(extra);
  }
}

FileSeries::FileSeries(const FileLayout& layout, std::vector<Value> partition, int64_t target_bytes)
    : layout_(layout), partition_(std::move(partition)), target_bytes_(target_bytes) {}

void FileSeries::Append(parquet::EncodedRowGroup row_group) {
  if (row_group.row_count == 0) return;
  const WritePlan& plan = layout_.plan;
  if (!is_open()) {
    path_ = layout_.kind == FileKind::kData ? delta::NewDataFilePath(*plan.table, partition_)
                                            : delta::NewChangeFilePath(*plan.table, partition_);
    file_ = layout_.upload.Create(plan.folder.root() + "/" + path_);
    writer_.emplace(*file_, layout_.file_schema);
  }
  writer_->Append(std::move(row_group));
  if (file_->size() >= target_bytes_) Close();
}

void FileSeries::Close() {
  if (!is_open()) return;
  const FileStatistics statistics = writer_->Finish();
  const delta::Definition& table = *layout_.plan.table;
  files_.push_back(layout_.kind == FileKind::kData
                       ? delta::MakeDataFile(table, path_, file_->size(), partition_, statistics)
                       : delta::MakeChangeFile(table, path_, file_->size(), partition_));
  writer_.reset();
  file_.reset();
}

}  // namespace bayou::commands
