#include "parquet/file_writer.h"

#include <utility>

#include "parquet/write/chunk_encoder.h"
#include "parquet/write/file_assembler.h"
#include "parquet/write/footer_builder.h"
#include "parquet/write/shredder.h"

namespace bayou::parquet {

EncodedRowGroup::EncodedRowGroup() = default;
EncodedRowGroup::EncodedRowGroup(EncodedRowGroup&& other) noexcept = default;
EncodedRowGroup& EncodedRowGroup::operator=(EncodedRowGroup&& other) noexcept = default;
EncodedRowGroup::~EncodedRowGroup() = default;

struct RowGroupEncoder::State {
  Layout layout;
  WriteOptions options;
  Shredder shredder;
  PageEncoder pages;
  std::vector<ChunkEncoder> chunks;
  int64_t row_count = 0;
};

RowGroupEncoder::RowGroupEncoder(const Schema& schema, const WriteOptions& options)
    : state_(std::make_unique<State>(State{Layout(schema), options})) {
  state_->chunks.reserve(state_->layout.leaves.size());
  for (const OutputLeaf& leaf : state_->layout.leaves) {
    state_->chunks.emplace_back(leaf, state_->options, state_->pages);
  }
}

RowGroupEncoder::RowGroupEncoder(RowGroupEncoder&& other) noexcept = default;
RowGroupEncoder& RowGroupEncoder::operator=(RowGroupEncoder&& other) noexcept = default;
RowGroupEncoder::~RowGroupEncoder() = default;

void RowGroupEncoder::Append(const Batch& batch) {
  const Shredder::Visit encode = [this](size_t leaf, const Entries& entries) {
    state_->chunks[leaf].Append(entries);
  };
  const Layout& layout = state_->layout;
  auto node = layout.root.children.begin();
  for (size_t i = 0; i < layout.schema.size(); ++i) {
    if (IsStored(layout.schema[i])) state_->shredder.Shred(*node++, batch.columns[i], encode);
  }
  state_->row_count += static_cast<int64_t>(batch.size);
}

int64_t RowGroupEncoder::row_count() const { return state_->row_count; }

size_t RowGroupEncoder::MemoryUsed() const {
  size_t bytes = state_->pages.MemoryUsed();
  for (const ChunkEncoder& chunk : state_->chunks) {
    bytes += chunk.MemoryUsed();
  }
  return bytes;
}

EncodedRowGroup RowGroupEncoder::Finish() {
  EncodedRowGroup row_group;
  row_group.row_count = std::exchange(state_->row_count, 0);
  for (ChunkEncoder& encoder : state_->chunks) {
    EncodedChunk chunk = encoder.Finish();
    row_group.chunks.push_back(std::move(chunk.summary));
    for (EncodedPage& page : chunk.pages) {
      row_group.bytes.push_back(std::move(page.bytes));
    }
  }
  return row_group;
}

struct FileWriter::State {
  State(store::OutputFile& file, const Schema& schema)
      : layout(schema), footer(layout), assembler(file) {}

  Layout layout;
  FooterBuilder footer;
  FileAssembler assembler;
};

FileWriter::FileWriter(store::OutputFile& file, const Schema& schema)
    : state_(std::make_unique<State>(file, schema)) {}

FileWriter::FileWriter(FileWriter&& other) noexcept = default;
FileWriter& FileWriter::operator=(FileWriter&& other) noexcept = default;
FileWriter::~FileWriter() = default;

void FileWriter::Append(EncodedRowGroup row_group) {
  if (row_group.row_count == 0) return;
  for (const Buffer& bytes : row_group.bytes) {
    state_->assembler.Append(bytes.bytes());
  }
  state_->footer.AddRowGroup(row_group.row_count, std::move(row_group.chunks));
}

FileStatistics FileWriter::Finish() {
  state_->assembler.Close(state_->footer.Serialize().bytes());
  return state_->footer.Statistics();
}

}  // namespace bayou::parquet
