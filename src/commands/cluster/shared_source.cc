#include "commands/cluster/shared_source.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/skipping.h"
#include "commands/session/deleted_rows.h"
#include "engine/spooled_source.h"

namespace bayou::commands::cluster {
namespace {

class SparseSource final : public engine::Source {
 public:
  SparseSource(Schema schema, std::vector<size_t> columns, engine::SourcePtr rows)
      : schema_(std::move(schema)), columns_(std::move(columns)), rows_(std::move(rows)) {}

  const Schema& schema() const override { return schema_; }
  int64_t EstimateRows() const override { return rows_->EstimateRows(); }

  std::unique_ptr<engine::Scan> Open(std::vector<size_t> columns, const Predicate&,
                                     Workers& workers) const override {
    for (size_t& column : columns) {
      column = std::ranges::find(columns_, column) - columns_.begin();
      if (column == columns_.size()) FailInternally("A task reads a column that it was not sent");
    }
    return rows_->Open(std::move(columns), {}, workers);
  }

 private:
  Schema schema_;
  std::vector<size_t> columns_;
  engine::SourcePtr rows_;
};

}  // namespace

std::optional<SharedSource> Share(const engine::FileSet& files, const Predicate& wanted,
                                  Workers& workers) {
  SharedSource source{files.schema, files.columns, files.matching, files.estimated_rows,
                      files.predicate};
  for (engine::ScanFile& file : files.select(Both(wanted, files.predicate), workers)) {
    source.files.push_back({std::move(file.path), file.size, std::move(file.constants)});
    if (!file.hidden_rows) continue;
    const auto* deleted = file.hidden_rows.target<DeletedRows>();
    if (deleted == nullptr) return std::nullopt;
    source.table_root = deleted->folder.root();
    source.files.back().action = deleted->file;
  }
  return source;
}

engine::SourcePtr Open(const SharedSource& source, const SharedFiles& files, Context& context) {
  std::vector<engine::ScanFile> all;
  for (const SharedFile& file : files) {
    all.push_back({file.path, file.size, file.constants});
    if (!file.action || !file.action->deletion_vector) continue;
    all.back().hidden_rows =
        DeletedRows{context.warehouse().Open(source.table_root)->folder(), *file.action};
  }
  return engine::MakeFileSource(
      {context.warehouse().store(), source.schema, source.columns, source.matching,
       source.estimated_rows, source.predicate,
       [all = std::move(all)](const Predicate&, Workers&) { return all; }});
}

engine::SourcePtr OpenColumns(Schema schema, std::vector<size_t> columns,
                              std::vector<store::SpooledBatch> batches, Context& context) {
  auto rows =
      engine::MakeSpooledSource(PickFields(schema, columns), context.spool(), std::move(batches));
  return std::make_shared<SparseSource>(std::move(schema), std::move(columns), std::move(rows));
}

int64_t TotalSize(const SharedFiles& files) {
  int64_t bytes = 0;
  for (const SharedFile& file : files) {
    bytes += std::clamp<int64_t>(file.size, 0, INT64_MAX / 8 - bytes);  // A log can claim any size.
  }
  return bytes;
}

Schema PickFields(const Schema& schema, std::span<const size_t> columns) {
  Schema picked;
  for (const size_t column : columns) {
    picked.push_back(schema[column]);
  }
  return picked;
}

}  // namespace bayou::commands::cluster
