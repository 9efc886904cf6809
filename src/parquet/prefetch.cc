#include "parquet/prefetch.h"

#include "parquet/format/fault.h"
#include "parquet/read/source_file.h"

namespace bayou::parquet {
namespace {

void AddChunks(const SourceFile& file, size_t row_group, const Node& parent, const Schema& fields,
               std::vector<store::ByteRange>& ranges) {
  for (size_t i = 0; i < fields.size(); ++i) {
    const Node* node = file.Find(parent, fields[i], i);
    if (node == nullptr) continue;
    if (node->kind == Node::Kind::kLeaf) {
      const ChunkMetadata& chunk = file.Chunk(row_group, *node);
      ranges.push_back({chunk.offset, chunk.shape.compressed_size});
    } else {
      AddChunks(file, row_group, *node, fields[i].type.fields(), ranges);
    }
  }
}

std::vector<store::ByteRange> ChunksOf(const SourceFile& file, size_t row_group,
                                       const Schema& schema) {
  std::vector<store::ByteRange> ranges;
  NamingFile(file.path(), [&] { AddChunks(file, row_group, file.footer().root, schema, ranges); });
  return ranges;
}

}  // namespace

bool IsCostlyToRead(const FileReader& reader) {
  const store::InputFile& input = reader.source().input();
  return input.is_remote() && input.size() > SourceFile::kMaxWholeFetch;
}

store::Prefetched Prefetch(const FileReader& reader, size_t row_group, const Schema& schema) {
  if (!IsCostlyToRead(reader)) return nullptr;
  return reader.source().input().Prefetch(ChunksOf(reader.source(), row_group, schema));
}

std::vector<store::Prefetched> Prefetch(const FileReader& reader, const Schema& schema) {
  std::vector<store::Prefetched> prefetched(reader.row_groups().size());
  for (size_t row_group = 0; row_group < prefetched.size(); ++row_group) {
    prefetched[row_group] = Prefetch(reader, row_group, schema);
  }
  return prefetched;
}

int64_t StoredSize(const FileReader& reader, const Schema& schema) {
  int64_t size = 0;
  for (size_t row_group = 0; row_group < reader.row_groups().size(); ++row_group) {
    for (const store::ByteRange range : ChunksOf(reader.source(), row_group, schema)) {
      size += range.size;
    }
  }
  return size;
}

}  // namespace bayou::parquet
