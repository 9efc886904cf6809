#include "parquet/read/footer_statistics.h"

#include <cmath>
#include <limits>
#include <numeric>

#include "parquet/format/fault.h"
#include "parquet/read/converter.h"

namespace bayou::parquet {
namespace {

struct Range {
  Value min;
  Value max;
};

bool IsNan(const Value& value) {
  const auto* number = std::get_if<double>(&value);
  return number != nullptr && std::isnan(*number);
}

Value ParseBound(std::string_view bytes, size_t width, const Converter& converter) {
  Expect(width == 0 || bytes.size() == width, "a bound has the wrong size");
  const uint32_t offsets[] = {0, static_cast<uint32_t>(bytes.size())};
  Column column(converter.type());
  converter.Append({1, width, AsBytes(bytes).data(), offsets}, column);
  column.AppendNullFlags(nullptr, 1);
  return column.ValueAt(0);
}

// Before version 4, parquet-cpp compared decimals in byte arrays wrongly (PARQUET-1655).
bool MisordersDecimals(std::string_view writer) {
  constexpr std::string_view kArrow = "parquet-cpp-arrow version ";
  if (!writer.starts_with(kArrow)) return writer.starts_with("parquet-cpp");
  const std::string_view version = writer.substr(kArrow.size());
  return version.find('.') == 1 && version[0] < '4';
}

// The bounds of the values that are not NaN. Either may be NaN itself, and then says nothing.
std::optional<Range> StoredRange(const SourceFile& file, const StoredStatistics& stored,
                                 const Node& leaf, const DataType& type) {
  const Footer& footer = file.footer();
  const Storage& storage = leaf.storage;
  const bool is_bytes = storage.type >= PhysicalType::kByteArray;
  const Converter converter(leaf, type, file.calendar());
  if (storage.type == PhysicalType::kInt96 || storage.annotation == Annotation::kOther ||
      converter.rebases() ||
      (is_bytes && type.id() == TypeId::kDecimal && MisordersDecimals(footer.created_by))) {
    return std::nullopt;
  }

  const bool is_ordered = stored.min && stored.max &&
                          leaf.first_leaf < footer.has_known_order.size() &&
                          footer.has_known_order[leaf.first_leaf];
  const auto& min = is_ordered ? stored.min : stored.signed_min;
  const auto& max = is_ordered ? stored.max : stored.signed_max;
  if (!min || !max || (!is_ordered && (is_bytes || !storage.is_signed))) return std::nullopt;
  try {
    Range range{ParseBound(*min, storage.width(), converter),
                ParseBound(*max, storage.width(), converter)};
    if (Compare(range.min, range.max) <= 0) return range;
  } catch (const FileFault&) {
    return std::nullopt;
  }
  return std::nullopt;
}

std::optional<int64_t> NullCount(const ChunkMetadata& chunk, const Node& leaf) {
  if (leaf.levels.definition == 0) return 0;
  const std::optional<int64_t> count = chunk.statistics.null_count;
  return count && *count >= 0 && *count <= chunk.shape.entry_count ? count : std::nullopt;
}

bool MayHoldNan(const StoredStatistics& stored, const Node& leaf) {
  const PhysicalType type = leaf.storage.type;
  return (type == PhysicalType::kFloat || type == PhysicalType::kDouble) && stored.nan_count != 0;
}

bool IsExactEnough(const Value& bound, bool is_exact) {
  return !IsNan(bound) && (is_exact || MayBeCut(bound));
}

}  // namespace

std::optional<LeafStatistics> ExactStatistics(const SourceFile& file, size_t row_group,
                                              const Node& leaf, const DataType& type) {
  const ChunkMetadata& chunk = file.Chunk(row_group, leaf);
  const StoredStatistics& stored = chunk.statistics;
  const std::optional<int64_t> null_count = NullCount(chunk, leaf);
  if (!null_count) return std::nullopt;
  if (null_count == chunk.shape.entry_count) return LeafStatistics{.null_count = *null_count};

  const std::optional<Range> range = StoredRange(file, stored, leaf, type);
  if (!range || MayHoldNan(stored, leaf) || !IsExactEnough(range->min, stored.is_min_exact) ||
      !IsExactEnough(range->max, stored.is_max_exact)) {
    return std::nullopt;
  }
  return LeafStatistics{.min = range->min,
                        .max = range->max,
                        .is_cut = !stored.is_min_exact || !stored.is_max_exact,
                        .null_count = *null_count};
}

std::optional<LeafStatistics> ExactLevelCounts(const SourceFile& file, size_t row_group,
                                               const Node& leaf) {
  const ChunkMetadata& chunk = file.Chunk(row_group, leaf);
  const std::vector<int64_t>& counts = chunk.statistics.definition_counts;
  if (counts.size() != leaf.levels.definition + 1U ||
      std::reduce(counts.begin(), counts.end()) != chunk.shape.entry_count) {
    return std::nullopt;
  }
  return LeafStatistics{.null_count = chunk.shape.entry_count - counts.back(),
                        .definition_counts = counts};
}

std::optional<ColumnStatistics> SafeBounds(const SourceFile& file, size_t row_group,
                                           const Node& leaf, const DataType& type) {
  const ChunkMetadata& chunk = file.Chunk(row_group, leaf);
  ColumnStatistics bounds{.null_count = NullCount(chunk, leaf)};
  if (bounds.null_count == chunk.shape.entry_count) return bounds;

  const std::optional<Range> range = StoredRange(file, chunk.statistics, leaf, type);
  if (!range || IsNan(range->min)) return std::nullopt;
  bounds.min = range->min;
  bounds.max = range->max;
  if (MayHoldNan(chunk.statistics, leaf)) bounds.max = std::numeric_limits<double>::quiet_NaN();
  return bounds;
}

}  // namespace bayou::parquet
