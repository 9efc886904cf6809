// What bayou reads of Parquet's FileMetaData. The strings point into the footer's bytes.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/buffer.h"
#include "parquet/format/page_header.h"
#include "parquet/format/schema.h"
#include "parquet/options.h"

namespace bayou::parquet {

inline constexpr std::string_view kMagic = "PAR1";

// Spark tells from this key whether a file's ancient dates are in the Julian calendar.
inline constexpr std::string_view kSparkVersionKey = "org.apache.spark.version";

// The fields of Parquet's ColumnOrder.
inline constexpr int kTypeDefinedOrder = 1;
inline constexpr int kIeee754TotalOrder = 2;

struct PageCount {
  PageType type;
  Encoding encoding;
  int32_t count;
};

// The part of a column chunk's metadata that stays true wherever its bytes are.
struct ChunkShape {
  // Accounts for one more page. A dictionary page must be the first.
  void Add(const PageHeader& page);

  Codec codec = Codec::kUncompressed;
  int64_t entry_count = 0;
  int64_t compressed_size = 0;  // Both sizes include the page headers.
  int64_t uncompressed_size = 0;
  int64_t dictionary_size = 0;         // How far the first data page is from the start, if known.
  uint32_t encodings = 0;              // A bit for each.
  std::vector<PageCount> page_counts;  // Empty if unknown.
};

// As the writer gave them: any part may be missing, and the bounds may be cut.
struct StoredStatistics {
  std::optional<std::string_view> min;
  std::optional<std::string_view> max;
  // The deprecated pair, which is in signed order whatever the type.
  std::optional<std::string_view> signed_min;
  std::optional<std::string_view> signed_max;
  bool is_min_exact = true;
  bool is_max_exact = true;
  std::optional<int64_t> null_count;
  std::optional<int64_t> nan_count;
  std::vector<int64_t> definition_counts;  // The entries at each level.
};

struct ChunkMetadata {
  int64_t offset = 0;
  ChunkShape shape;
  StoredStatistics statistics;
};

struct RowGroupMetadata {
  int64_t row_count = 0;
  std::vector<ChunkMetadata> chunks;  // One for each leaf.
};

struct Footer {
  // Checks that every chunk lies within the first `data_size` bytes of the file.
  static Footer Read(Bytes bytes, int64_t data_size);

  std::optional<std::string_view> Property(std::string_view key) const;

  Node root;
  std::vector<RowGroupMetadata> row_groups;  // Without the empty ones.
  std::vector<std::pair<std::string_view, std::string_view>> properties;
  std::string_view created_by;
  // For each leaf, whether its `min` and `max` follow an order that we know. It may be empty.
  std::vector<bool> has_known_order;
};

}  // namespace bayou::parquet
