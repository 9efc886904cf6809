#pragma once

#include <cstdint>

#include "base/buffer.h"
#include "store/object_store.h"

namespace bayou::parquet {

// Puts the bytes of a Parquet file in order, and joins small or adjacent ones into few writes.
class FileAssembler {
 public:
  // `file` must be empty, and outlive this object.
  explicit FileAssembler(store::OutputFile& file);

  void Append(Bytes bytes);
  // `source` must be the same in every call, and stay open.
  void AppendFrom(const store::InputFile& source, int64_t offset, int64_t size);
  // Ends the file with its footer, and closes it.
  void Close(Bytes footer);

 private:
  void FlushBytes();
  void FlushRange();

  store::OutputFile& file_;
  // What waits is the bytes, and then the range.
  Buffer bytes_;
  const store::InputFile* source_ = nullptr;
  int64_t range_offset_ = 0;
  int64_t range_size_ = 0;
};

}  // namespace bayou::parquet
