#include "parquet/foreign_file.h"

#include <algorithm>

#include "parquet/memory_file.h"
#include "parquet/write/file_assembler.h"
#include "parquet/write/footer_builder.h"
#include "parquet/write/shredder.h"

namespace bayou::testing {
namespace {

// Writes one row group without statistics.
class ForeignWriter {
 public:
  explicit ForeignWriter(parquet::Layout layout) : layout_(std::move(layout)) {
    for (parquet::OutputLeaf& leaf : layout_.leaves) {
      leaf.tracking = parquet::OutputLeaf::Tracking::kNothing;
    }
  }

  const parquet::Layout& layout() const { return layout_; }

  void AddChunk(const parquet::Entries& entries, size_t page_entries) {
    const parquet::OutputLeaf& leaf = layout_.leaves[chunks_.size()];
    parquet::ChunkShape& shape = chunks_.emplace_back().shape;
    for (parquet::Position to; to.entry < entries.count;) {
      const parquet::Position from = to;
      for (; to.entry < std::min(entries.count, from.entry + page_entries); ++to.entry) {
        to.value += entries.DefinitionAt(to.entry) == entries.max_definition;
      }
      parquet::EntryBuffer slice;
      slice.Append(entries.Slice(from, to));
      const auto page = parquet::PageEncoder().EncodeData(leaf, shape.codec, slice.view(), 0);
      shape.Add(page.header);
      assembler_.Append(page.bytes.bytes());
    }
  }

  std::string Finish(size_t row_count) {
    parquet::FooterBuilder footer(layout_);
    footer.AddRowGroup(static_cast<int64_t>(row_count), chunks_);
    assembler_.Close(footer.Serialize().bytes());
    return bytes_;
  }

 private:
  parquet::Layout layout_;
  std::string bytes_;
  MemoryOutput output_{bytes_};
  parquet::FileAssembler assembler_{output_};
  std::vector<parquet::ChunkSummary> chunks_;
};

}  // namespace

std::string FileOfValues(const parquet::Storage& storage, const std::vector<std::string>& values) {
  parquet::Layout layout({{"x", TypeId::kBinary, false}});
  layout.root.children[0].storage = storage;
  layout.leaves[0].storage = storage;

  parquet::ValueBuffer buffer;
  buffer.Reset(storage.width());
  for (const std::string& value : values) {
    Buffer padded;
    padded.Append(AsBytes(value));
    buffer.AppendOne(padded.bytes());
  }
  ForeignWriter writer(std::move(layout));
  writer.AddChunk({.count = values.size(), .values = buffer.view()}, values.size());
  return writer.Finish(values.size());
}

std::string FileOfSplitRows(const Schema& schema, const Batch& rows, size_t page_entries) {
  ForeignWriter writer{parquet::Layout(schema)};
  auto node = writer.layout().root.children.begin();
  for (size_t i = 0; i < schema.size(); ++i) {
    if (!parquet::IsStored(schema[i])) continue;
    parquet::Shredder().Shred(
        *node++, rows.columns[i],
        [&](size_t, const parquet::Entries& entries) { writer.AddChunk(entries, page_entries); });
  }
  return writer.Finish(rows.size);
}

}  // namespace bayou::testing
