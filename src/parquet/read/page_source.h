#pragma once

#include <cstdint>
#include <optional>

#include "base/buffer.h"
#include "parquet/format/footer.h"
#include "parquet/format/page_header.h"
#include "store/object_store.h"

namespace bayou::parquet {

struct Page {
  int64_t body_offset() const { return offset + static_cast<int64_t>(header.size); }
  int64_t end() const { return body_offset() + static_cast<int64_t>(header.compressed_size); }

  int64_t offset = 0;
  PageHeader header;
};

// Fetches the pages of a column chunk in any order. Pages that are passed cost only their header.
class PageSource {
 public:
  // Keeps the memory of an earlier chunk.
  void Open(const store::InputFile& file, const ChunkMetadata& chunk);

  // The first data or dictionary page from `offset` on, which is where a page starts.
  Page PageFrom(int64_t offset);
  // Valid until the next call of Body.
  Bytes Body(const Page& page);

 private:
  struct Window {
    // What it has from `position` on.
    Bytes From(int64_t position) const;

    int64_t offset = 0;
    Buffer bytes;
  };

  void Fetch(int64_t offset, int64_t size, Window& window);
  void FetchAhead(int64_t offset, int64_t size);
  PageHeader HeaderAt(int64_t offset);

  const store::InputFile* file_ = nullptr;
  int64_t end_ = 0;
  size_t max_page_size_ = 0;
  store::ByteRange ahead_;
  store::Prefetched prefetched_;  // Holds `ahead_`.
  Window bodies_;
  Window headers_;
};

}  // namespace bayou::parquet
