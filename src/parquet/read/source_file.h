#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "base/type.h"
#include "parquet/file_reader.h"
#include "parquet/format/footer.h"
#include "store/object_store.h"

namespace bayou::parquet {

// Spark 2, and later versions in LEGACY mode, count ancient days in the Julian calendar.
struct LegacyCalendar {
  bool in_dates_and_int64 = false;
  bool in_int96 = false;
  std::string zone;  // The writer's, or empty for UTC.
};

// An open file and its footer. Several threads may use it at once.
class SourceFile {
 public:
  // A remote file up to this size comes whole with its footer.
  static constexpr int64_t kMaxWholeFetch = 256 << 10;

  SourceFile(std::unique_ptr<store::InputFile> input, ColumnMatching matching);
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;

  const store::InputFile& input() const { return *input_; }
  const std::string& path() const { return input_->path(); }
  const Footer& footer() const { return footer_; }
  const std::vector<RowRange>& row_groups() const { return row_groups_; }
  const LegacyCalendar& calendar() const { return calendar_; }

  const ChunkMetadata& Chunk(size_t row_group, const Node& leaf) const {
    return footer_.row_groups[row_group].chunks[leaf.first_leaf];
  }

  // The child of `parent` that holds `field`, or null if the field is NULL throughout. `position`
  // is that of the field in its own parent, which is what counts in a list or a map. Fails if the
  // child is of another kind.
  const Node* Find(const Node& parent, const Field& field, size_t position = 0) const;

 private:
  void ReadFooter();
  const Node* FindInStruct(const Node& parent, const Field& field) const;

  std::unique_ptr<store::InputFile> input_;
  ColumnMatching matching_;
  store::Prefetched tail_;
  Buffer footer_bytes_;
  Footer footer_;
  std::vector<RowRange> row_groups_;
  LegacyCalendar calendar_;
};

Node::Kind KindOf(const DataType& type);

}  // namespace bayou::parquet
