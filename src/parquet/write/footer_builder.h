#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "base/statistics.h"
#include "parquet/write/chunk_encoder.h"
#include "parquet/write/layout.h"

namespace bayou::parquet {

// Describes a new file whose chunks follow each other without gaps.
class FooterBuilder {
 public:
  // `layout` must outlive this object.
  explicit FooterBuilder(const Layout& layout);

  // Takes one summary for each leaf.
  void AddRowGroup(int64_t row_count, std::vector<ChunkSummary> chunks);

  int64_t row_count() const { return row_count_; }
  Buffer Serialize() const;
  FileStatistics Statistics() const;

 private:
  const Layout& layout_;
  int64_t row_count_ = 0;
  int64_t offset_;
  size_t row_group_count_ = 0;
  Buffer row_groups_;  // Serialized.
  std::vector<LeafStatistics> totals_;
};

}  // namespace bayou::parquet
