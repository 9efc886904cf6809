#include "parquet/rewrite.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "parquet/change/column_rewrite.h"
#include "parquet/change/ordered_output.h"
#include "parquet/prefetch.h"
#include "parquet/write/footer_builder.h"

namespace bayou::parquet {
namespace {

// Below this, the work on a row group costs less than starting threads for it.
constexpr int64_t kMinSharedSize = 256 << 10;

void CheckRows(const RowList& rows, RowRange range) {
  if (!rows.empty() && (rows.back() >= range.count ||
                        std::ranges::adjacent_find(rows, std::greater_equal()) != rows.end())) {
    FailInternally("edited rows must ascend within their row group");
  }
}

// One call of RewriteFile.
class FileRewrite {
 public:
  FileRewrite(const FileReader& reader, const RewriteRequest& request, Workers& workers)
      : file_(reader.source()),
        request_(request),
        workers_(workers),
        layout_(request.schema, &file_),
        footer_(layout_),
        output_(file_.input(), request.create_file),
        prefetched_(Prefetch(reader, request.schema)) {}

  RewriteResult Run() {
    if (request_.always_write) output_.MarkChanged();
    for (size_t row_group = 0; row_group < file_.row_groups().size(); ++row_group) {
      RewriteRowGroup(row_group);
      // The output may still be about to copy the end of the latest row group.
      if (row_group > 0) prefetched_[row_group - 1].reset();
    }
    if (!output_.changed()) return {.outcome = RewriteResult::Outcome::kUnchanged};
    if (footer_.row_count() == 0) return {.outcome = RewriteResult::Outcome::kEmpty};

    result_.outcome = RewriteResult::Outcome::kWritten;
    result_.file_size = output_.Close(footer_.Serialize().bytes());
    result_.statistics = footer_.Statistics();
    return std::move(result_);
  }

 private:
  void RewriteRowGroup(size_t row_group) {
    const RowRange range = file_.row_groups()[row_group];
    const Edits edits = request_.edits(range);
    CheckRows(edits.deleted, range);
    if (!edits.deleted.empty()) output_.MarkChanged();
    if (std::ssize(edits.deleted) == range.count) return;

    std::vector<ColumnRewrite> columns = ColumnsOf(row_group, edits);
    ForEach(row_group, columns.size(),
            [&](size_t i, PagePatcher& patcher) { columns[i].Plan(patcher); });
    std::vector<std::pair<ColumnRewrite*, size_t>> pieces;
    for (ColumnRewrite& column : columns) {
      for (size_t index = 0; index < column.piece_count(); ++index) {
        pieces.emplace_back(&column, index);
      }
    }
    ForEach(row_group, pieces.size(), [&](size_t i, PagePatcher& patcher) {
      output_.Put(piece_count_ + i, pieces[i].first->MakePiece(pieces[i].second, patcher));
    });
    piece_count_ += pieces.size();
    ForEach(row_group, columns.size(),
            [&](size_t i, PagePatcher& patcher) { columns[i].Summarize(patcher); });

    std::vector<ChunkSummary> chunks;
    for (ColumnRewrite& column : columns) {
      column.Report(chunks, result_);
    }
    footer_.AddRowGroup(range.count - std::ssize(edits.deleted), std::move(chunks));
  }

  std::vector<ColumnRewrite> ColumnsOf(size_t row_group, const Edits& edits) const {
    std::vector<ColumnRewrite> columns;
    columns.reserve(layout_.root.children.size());
    const RowList* checked = nullptr;
    for (size_t i = 0; i < layout_.schema.size(); ++i) {
      if (!IsStored(layout_.schema[i])) continue;
      const Node& node = layout_.root.children[columns.size()];
      const auto leaves = layout_.LeavesOf(node);
      ColumnEdits column{file_, row_group, request_.options, layout_.schema[i],
                         node,  leaves,    edits.deleted};

      if (!edits.replacements.empty() && edits.replacements.at(i)) {
        const auto& [rows, values] = *edits.replacements[i];
        if (values.size != rows->size()) FailInternally("each replaced row needs one value");
        if (std::exchange(checked, rows.get()) != rows.get()) {
          CheckRows(*rows, file_.row_groups()[row_group]);
        }
        column.replaced = *rows;
        column.values = &values;
      }
      columns.emplace_back(column);
    }
    return columns;
  }

  // Lends each task a patcher, so that their buffers are allocated once for the whole file.
  void ForEach(size_t row_group, size_t count,
               const std::function<void(size_t, PagePatcher&)>& task) {
    const auto run = [&](size_t index) {
      std::unique_lock lock(mutex_);
      if (patchers_.empty()) patchers_.push_back(std::make_unique<PagePatcher>());
      std::unique_ptr<PagePatcher> patcher = std::move(patchers_.back());
      patchers_.pop_back();
      lock.unlock();
      task(index, *patcher);
      lock.lock();
      patchers_.push_back(std::move(patcher));
    };

    int64_t size = 0;
    for (const ChunkMetadata& chunk : file_.footer().row_groups[row_group].chunks) {
      size += chunk.shape.uncompressed_size;
    }
    if (size >= kMinSharedSize) return workers_.ForEach(count, run);
    workers_.CheckCancelled();
    for (size_t index = 0; index < count; ++index) {
      run(index);
    }
  }

  const SourceFile& file_;
  const RewriteRequest& request_;
  Workers& workers_;
  const Layout layout_;
  FooterBuilder footer_;
  OrderedOutput output_;
  std::vector<store::Prefetched> prefetched_;  // By row group.
  size_t piece_count_ = 0;
  RewriteResult result_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<PagePatcher>> patchers_;  // The idle ones.
};

}  // namespace

RewriteResult RewriteFile(const FileReader& reader, const RewriteRequest& request,
                          Workers& workers) {
  return NamingFile(reader.source().path(),
                    [&] { return FileRewrite(reader, request, workers).Run(); });
}

}  // namespace bayou::parquet
