#include "parquet/row_group_copy.h"

#include <utility>

#include "parquet/change/column_rewrite.h"
#include "parquet/format/fault.h"
#include "parquet/prefetch.h"

namespace bayou::parquet {
namespace {

// From about here on, larger row groups neither compress nor scan any better.
constexpr int64_t kLargeRowGroupBytes = 16 << 20;

void CopyColumn(const ColumnEdits& unchanged, PagePatcher& patcher, EncodedRowGroup& out) {
  ColumnRewrite column(unchanged);
  column.Plan(patcher);
  Piece whole;
  for (size_t index = 0; index < column.piece_count(); ++index) {
    whole.Append(column.MakePiece(index, patcher));
  }
  column.Summarize(patcher);
  RewriteResult counts;
  column.Report(out.chunks, counts);

  for (Piece::Part& part : whole.parts) {
    if (part.bytes.empty()) {
      part.bytes.Resize(part.size);
      unchanged.file.input().ReadAt(part.offset, part.bytes.As<uint8_t>());
    }
    out.bytes.push_back(std::move(part.bytes));
  }
}

}  // namespace

bool IsWorthCopying(const FileReader& reader, const WriteOptions& options, size_t max_bytes) {
  const SourceFile& file = reader.source();
  for (const auto& row_group : file.footer().row_groups) {
    size_t bytes = 0;
    for (const ChunkMetadata& chunk : row_group.chunks) {
      if (chunk.shape.codec != options.codec) return false;
      bytes += chunk.shape.compressed_size;
    }
    if (bytes > max_bytes) return false;
  }
  return file.input().size() >= kLargeRowGroupBytes * std::ssize(reader.row_groups());
}

EncodedRowGroup CopyRowGroup(const FileReader& reader, size_t row_group, const Schema& schema,
                             const WriteOptions& options) {
  const SourceFile& file = reader.source();
  const store::Prefetched prefetched = Prefetch(reader, row_group, schema);
  return NamingFile(file.path(), [&] {
    const Layout layout(schema, &file, Layout::Form::kStandard);
    EncodedRowGroup copy;
    copy.row_count = reader.row_groups()[row_group].count;
    PagePatcher patcher;
    auto node = layout.root.children.begin();
    for (const Field& field : schema) {
      if (!IsStored(field)) continue;
      CopyColumn({file, row_group, options, field, *node, layout.LeavesOf(*node)}, patcher, copy);
      ++node;
    }
    return copy;
  });
}

}  // namespace bayou::parquet
