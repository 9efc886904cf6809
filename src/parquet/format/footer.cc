#include "parquet/format/footer.h"

#include <algorithm>
#include <limits>

#include "parquet/format/thrift.h"

namespace bayou::parquet {
namespace {

// Rows of a row group are numbered in 32 bits.
constexpr int64_t kMaxRowGroupRows = std::numeric_limits<int32_t>::max();
// Far above any real count or size, and low enough that sums of them cannot overflow.
constexpr int64_t kMaxChunkTotal = int64_t{1} << 40;

uint32_t BitOf(Encoding encoding) {
  const auto number = static_cast<uint32_t>(encoding);
  return number < 32 ? 1U << number : 0;
}

int64_t ReadTotal(ThriftReader& in) {
  const int64_t total = in.Count();
  Expect(total <= kMaxChunkTotal, "a column chunk is impossibly large");
  return total;
}

void ReadStatistics(ThriftReader& in, StoredStatistics& statistics) {
  in.Struct([&](int id) {
    if (id == 1) statistics.signed_max = in.Binary();
    if (id == 2) statistics.signed_min = in.Binary();
    if (id == 3) statistics.null_count = in.Integer();
    if (id == 5) statistics.max = in.Binary();
    if (id == 6) statistics.min = in.Binary();
    if (id == 7) statistics.is_max_exact = in.Boolean();
    if (id == 8) statistics.is_min_exact = in.Boolean();
    if (id == 9) statistics.nan_count = in.Integer();
  });
}

void ReadSizeStatistics(ThriftReader& in, StoredStatistics& statistics) {
  in.Struct([&](int id) {
    if (id == 3) in.List([&] { statistics.definition_counts.push_back(ReadTotal(in)); });
  });
}

PageCount ReadPageCount(ThriftReader& in) {
  PageCount pages{};
  in.Struct([&](int id) {
    if (id == 1) pages.type = PageType{in.Int32()};
    if (id == 2) pages.encoding = Encoding{in.Int32()};
    if (id == 3) pages.count = in.Int32();
  });
  return pages;
}

Codec ReadCodec(ThriftReader& in) {
  const int64_t number = in.Count();
  if (number > static_cast<int>(Codec::kLz4Raw)) FailUnsupported("an unknown compression codec");
  return static_cast<Codec>(number);
}

ChunkMetadata ReadColumnMetadata(ThriftReader& in) {
  ChunkMetadata chunk;
  ChunkShape& shape = chunk.shape;
  std::optional<int64_t> data_offset;
  int64_t dictionary_offset = 0;
  in.Struct([&](int id) {
    if (id == 2) in.List([&] { shape.encodings |= BitOf(Encoding{in.Int32()}); });
    if (id == 4) shape.codec = ReadCodec(in);
    if (id == 5) shape.entry_count = ReadTotal(in);
    if (id == 6) shape.uncompressed_size = ReadTotal(in);
    if (id == 7) shape.compressed_size = ReadTotal(in);
    if (id == 9) data_offset = in.Count();
    if (id == 11) dictionary_offset = in.Integer();
    if (id == 12) ReadStatistics(in, chunk.statistics);
    if (id == 13) in.List([&] { shape.page_counts.push_back(ReadPageCount(in)); });
    if (id == 16) ReadSizeStatistics(in, chunk.statistics);
  });

  // Some writers give 0 for no dictionary, and some point data_page_offset at the dictionary.
  Expect(data_offset.has_value(), "a column chunk has no offset");
  const bool has_dictionary = dictionary_offset > 0 && dictionary_offset < *data_offset;
  chunk.offset = has_dictionary ? dictionary_offset : *data_offset;
  shape.dictionary_size = *data_offset - chunk.offset;
  return chunk;
}

ChunkMetadata ReadChunk(ThriftReader& in) {
  std::optional<ChunkMetadata> chunk;
  in.Struct([&](int id) {
    if (id == 1 && !in.Binary().empty()) FailUnsupported("column chunks in other files");
    if (id == 3) chunk = ReadColumnMetadata(in);
    if (id == 8) FailUnsupported("encryption");
  });
  Expect(chunk.has_value(), "a column chunk has no metadata");
  return std::move(*chunk);
}

void ReadRowGroup(ThriftReader& in, std::vector<RowGroupMetadata>& row_groups) {
  RowGroupMetadata group;
  in.Struct([&](int id) {
    if (id == 1) in.List([&] { group.chunks.push_back(ReadChunk(in)); });
    if (id == 3) group.row_count = in.Count();
  });
  if (group.row_count > kMaxRowGroupRows) FailUnsupported("a row group of 2^31 rows or more");
  if (group.row_count > 0) row_groups.push_back(std::move(group));
}

std::pair<std::string_view, std::string_view> ReadProperty(ThriftReader& in) {
  std::pair<std::string_view, std::string_view> property;
  in.Struct([&](int id) {
    if (id == 1) property.first = in.Binary();
    if (id == 2) property.second = in.Binary();
  });
  return property;
}

void CheckChunks(const Footer& footer, int64_t data_size) {
  const std::vector<const Node*> leaves = LeavesOf(footer.root);
  int64_t total_size = 0;
  for (const RowGroupMetadata& group : footer.row_groups) {
    Expect(group.chunks.size() == leaves.size(), "a row group does not match the schema");
    for (size_t i = 0; i < leaves.size(); ++i) {
      const int64_t offset = group.chunks[i].offset;
      const ChunkShape& shape = group.chunks[i].shape;
      total_size += shape.compressed_size;
      Expect(offset >= std::ssize(kMagic) && offset <= data_size - shape.compressed_size &&
                 shape.dictionary_size < shape.compressed_size && total_size <= data_size,
             "a column chunk lies outside the file");
      Expect(leaves[i]->levels.repetition > 0 ? shape.entry_count >= group.row_count
                                              : shape.entry_count == group.row_count,
             "a column chunk does not have the rows of its row group");
    }
  }
}

}  // namespace

void ChunkShape::Add(const PageHeader& page) {
  compressed_size += static_cast<int64_t>(page.size + page.compressed_size);
  uncompressed_size += static_cast<int64_t>(page.size + page.uncompressed_size);
  if (page.type == PageType::kDictionary) dictionary_size = compressed_size;
  if (page.is_data()) entry_count += static_cast<int64_t>(page.entry_count);
  encodings |= BitOf(page.encoding) | BitOf(Encoding::kRle);

  const auto known = std::ranges::find_if(page_counts, [&](const PageCount& pages) {
    return pages.type == page.type && pages.encoding == page.encoding;
  });
  if (known == page_counts.end()) {
    page_counts.push_back({page.type, page.encoding, 1});
  } else {
    ++known->count;
  }
}

Footer Footer::Read(Bytes bytes, int64_t data_size) {
  Footer footer;
  ThriftReader in(bytes);
  int64_t missing_rows = 0;
  const auto read_order = [&] {
    const int order = in.UnionId();
    footer.has_known_order.push_back(order == kTypeDefinedOrder || order == kIeee754TotalOrder);
  };
  in.Struct([&](int id) {
    if (id == 2) footer.root = ReadSchema(in);
    if (id == 3) missing_rows = in.Count();
    if (id == 4) in.List([&] { ReadRowGroup(in, footer.row_groups); });
    if (id == 5) in.List([&] { footer.properties.push_back(ReadProperty(in)); });
    if (id == 6) footer.created_by = in.Binary();
    if (id == 7) in.List(read_order);
    if (id == 8) FailUnsupported("encryption");
  });

  Expect(footer.root.kind == Node::Kind::kStruct, "it has no schema");
  for (const RowGroupMetadata& group : footer.row_groups) {
    missing_rows -= group.row_count;
  }
  // Early versions of parquet-rs left the file's count at 0.
  Expect(missing_rows <= 0, "its row groups have fewer rows than the file");
  CheckChunks(footer, data_size);
  return footer;
}

std::optional<std::string_view> Footer::Property(std::string_view key) const {
  for (const auto& [name, value] : properties) {
    if (name == key) return value;
  }
  return std::nullopt;
}

}  // namespace bayou::parquet
