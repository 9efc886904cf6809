// Writing new Parquet files: threads each fill a RowGroupEncoder, and hand what it makes to a
// FileWriter. Both get the same schema, with physical names. Void fields are left out of the file.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/column.h"
#include "base/statistics.h"
#include "base/type.h"
#include "parquet/options.h"
#include "store/object_store.h"

namespace bayou::parquet {

struct ChunkSummary;

// The compressed pages of one row group, in memory.
struct EncodedRowGroup {
  EncodedRowGroup();
  EncodedRowGroup(EncodedRowGroup&& other) noexcept;
  EncodedRowGroup& operator=(EncodedRowGroup&& other) noexcept;
  ~EncodedRowGroup();

  int64_t row_count = 0;
  std::vector<ChunkSummary> chunks;
  std::vector<Buffer> bytes;  // Of all chunks, in order.
};

// For one thread at a time. It compresses each page as it fills, and starts with almost no memory.
class RowGroupEncoder {
 public:
  explicit RowGroupEncoder(const Schema& schema, const WriteOptions& options = {});
  RowGroupEncoder(RowGroupEncoder&& other) noexcept;
  RowGroupEncoder& operator=(RowGroupEncoder&& other) noexcept;
  ~RowGroupEncoder();

  // `batch` has one column for each field, of exactly its type. A NULL in a field that is not
  // nullable is DELTA_NOT_NULL_CONSTRAINT_VIOLATED; after any failure, discard the encoder.
  void Append(const Batch& batch);

  int64_t row_count() const;
  // The bytes that it holds now: finished pages, and working memory.
  size_t MemoryUsed() const;

  // Ends the row group. The encoder is then empty, and reuses its working memory for the next one.
  EncodedRowGroup Finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// For one thread at a time.
class FileWriter {
 public:
  // `file` must be empty, and outlive this object.
  FileWriter(store::OutputFile& file, const Schema& schema);
  FileWriter(FileWriter&& other) noexcept;
  FileWriter& operator=(FileWriter&& other) noexcept;
  ~FileWriter();

  // A row group without rows is ignored.
  void Append(EncodedRowGroup row_group);

  // Writes the footer and closes the file, whose size() is then final. The statistics have an
  // entry for each field that is neither a struct nor void, in schema order.
  FileStatistics Finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bayou::parquet
