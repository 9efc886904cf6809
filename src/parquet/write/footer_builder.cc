#include "parquet/write/footer_builder.h"

#include <bit>
#include <numeric>
#include <string>

#include "parquet/format/thrift.h"

namespace bayou::parquet {
namespace {

constexpr int kElement = ThriftWriter::kElement;
// Readers parse this as "NAME version X.Y.Z (build ...)" before they trust the bounds of strings.
constexpr std::string_view kCreatedBy = "bayou version " BAYOU_VERSION " (build release)";
// Without a version of 3.1 or later, Spark 3 cannot tell the calendar, and fails on ancient dates.
constexpr std::string_view kSparkVersion = "4.0.0";

// In PLAIN, without a length. A zero gets the sign that makes it a bound for both zeros.
std::string EncodeBound(const Value& bound, const Storage& storage, double zero) {
  if (const auto* text = std::get_if<std::string>(&bound)) return *text;

  Buffer bytes;
  if (const auto* number = std::get_if<double>(&bound)) {
    const double value = *number == 0 ? zero : *number;
    if (storage.type == PhysicalType::kFloat) bytes.AppendValue(static_cast<float>(value));
    if (storage.type == PhysicalType::kDouble) bytes.AppendValue(value);
  } else if (storage.type == PhysicalType::kFixedLenByteArray) {
    bytes.Resize(storage.width());
    StoreBigEndian(std::get<Int128>(bound), bytes.As<uint8_t>());
  } else {
    const auto* integer = std::get_if<int64_t>(&bound);
    bytes.AppendValue<Int128>(integer != nullptr ? *integer : std::get<Int128>(bound));
    bytes.Resize(storage.width());
  }
  return std::string(AsText(bytes.bytes()));
}

void WriteStatistics(const OutputLeaf& leaf, const LeafStatistics& statistics, ThriftWriter& out) {
  out.Int64(3, statistics.null_count);
  // A reader that ignores nan_count would take bounds to rule NaN out.
  if (!IsNull(statistics.min) && statistics.nan_count == 0) {
    out.Binary(5, EncodeBound(statistics.max, leaf.storage, 0.0));
    out.Binary(6, EncodeBound(statistics.min, leaf.storage, -0.0));
    out.Boolean(7, !statistics.is_cut || !MayBeCut(statistics.max));
    out.Boolean(8, !statistics.is_cut || !MayBeCut(statistics.min));
  }
  if (leaf.type.is_floating() && leaf.tracking == OutputLeaf::Tracking::kBounds) {
    out.Int64(9, statistics.nan_count);
  }
}

void WritePageCounts(const std::vector<PageCount>& page_counts, ThriftWriter& out) {
  out.List(13, ThriftType::kStruct, page_counts.size());
  for (const PageCount& pages : page_counts) {
    out.Struct(kElement, [&] {
      out.Int32(1, static_cast<int>(pages.type));
      out.Int32(2, static_cast<int>(pages.encoding));
      out.Int32(3, pages.count);
    });
  }
}

void WriteSizeStatistics(const std::vector<int64_t>& definition_counts, ThriftWriter& out) {
  out.List(3, ThriftType::kI64, definition_counts.size());
  for (const int64_t count : definition_counts) {
    out.Int64(kElement, count);
  }
}

void WriteColumnMetadata(const OutputLeaf& leaf, const ChunkSummary& chunk, int64_t offset,
                         ThriftWriter& out) {
  const ChunkShape& shape = chunk.shape;
  out.Int32(1, static_cast<int>(leaf.storage.type));
  out.List(2, ThriftType::kI32, std::popcount(shape.encodings));
  for (uint32_t rest = shape.encodings; rest != 0; rest &= rest - 1) {
    out.Int32(kElement, std::countr_zero(rest));
  }
  out.List(3, ThriftType::kBinary, leaf.path.size());
  for (const std::string& name : leaf.path) {
    out.Binary(kElement, name);
  }
  out.Int32(4, static_cast<int>(shape.codec));
  out.Int64(5, shape.entry_count);
  out.Int64(6, shape.uncompressed_size);
  out.Int64(7, shape.compressed_size);
  out.Int64(9, offset + shape.dictionary_size);
  if (shape.dictionary_size > 0) out.Int64(11, offset);

  if (leaf.tracking != OutputLeaf::Tracking::kNothing) {
    out.Struct(12, [&] { WriteStatistics(leaf, chunk.statistics, out); });
  }
  if (!shape.page_counts.empty()) WritePageCounts(shape.page_counts, out);
  if (leaf.tracking == OutputLeaf::Tracking::kLevels) {
    out.Struct(16, [&] { WriteSizeStatistics(chunk.statistics.definition_counts, out); });
  }
}

}  // namespace

FooterBuilder::FooterBuilder(const Layout& layout)
    : layout_(layout), offset_(kMagic.size()), totals_(layout.leaves.size()) {}

void FooterBuilder::AddRowGroup(int64_t row_count, std::vector<ChunkSummary> chunks) {
  const int64_t start = offset_;
  int64_t uncompressed_size = 0;
  ThriftWriter out(row_groups_);
  out.Struct(kElement, [&] {
    out.List(1, ThriftType::kStruct, chunks.size());
    for (size_t i = 0; i < chunks.size(); ++i) {
      chunks[i].statistics.CutBounds();
      totals_[i].Merge(chunks[i].statistics);
      out.Struct(kElement, [&] {
        out.Int64(2, 0);
        out.Struct(3, [&] { WriteColumnMetadata(layout_.leaves[i], chunks[i], offset_, out); });
      });
      offset_ += chunks[i].shape.compressed_size;
      uncompressed_size += chunks[i].shape.uncompressed_size;
    }
    out.Int64(2, uncompressed_size);
    out.Int64(3, row_count);
    out.Int64(5, start);
    out.Int64(6, offset_ - start);
  });
  row_count_ += row_count;
  ++row_group_count_;
}

Buffer FooterBuilder::Serialize() const {
  Buffer footer;
  footer.Reserve(row_groups_.size() + 64 * layout_.leaves.size() + 128);
  ThriftWriter out(footer);
  out.Struct(kElement, [&] {
    out.Int32(1, 1);
    WriteSchema(layout_.root, 2, out);
    out.Int64(3, row_count_);
    out.List(4, ThriftType::kStruct, row_group_count_);
    footer.Append(row_groups_.bytes());

    out.List(5, ThriftType::kStruct, 1);
    out.Struct(kElement, [&] {
      out.Binary(1, kSparkVersionKey);
      out.Binary(2, kSparkVersion);
    });
    out.Binary(6, kCreatedBy);
    out.List(7, ThriftType::kStruct, layout_.leaves.size());
    for (size_t i = 0; i < layout_.leaves.size(); ++i) {
      out.Struct(kElement, [&] { out.EmptyStruct(kTypeDefinedOrder); });
    }
  });
  return footer;
}

FileStatistics FooterBuilder::Statistics() const {
  FileStatistics statistics{.row_count = row_count_};
  for (size_t i = 0; i < totals_.size(); ++i) {
    const OutputLeaf& leaf = layout_.leaves[i];
    if (leaf.tracking == OutputLeaf::Tracking::kNothing) continue;
    const auto column_end = leaf.path.begin() + static_cast<ptrdiff_t>(leaf.column_depth);
    statistics.columns.push_back(totals_[i].ToColumn({leaf.path.begin(), column_end}));

    const std::vector<int64_t>& counts = totals_[i].definition_counts;
    if (counts.empty()) continue;
    statistics.columns.back().null_count =
        std::reduce(counts.begin(), counts.begin() + leaf.column_definition);
  }
  return statistics;
}

}  // namespace bayou::parquet
