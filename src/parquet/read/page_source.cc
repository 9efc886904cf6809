#include "parquet/read/page_source.h"

#include <algorithm>

#include "parquet/format/fault.h"

namespace bayou::parquet {
namespace {

// Small pages are fetched several at a time.
constexpr int64_t kMinFetch = 64 << 10;
// What a remote file is asked for at first, and at most.
constexpr int64_t kMinAhead = 1 << 20;
constexpr int64_t kMaxAhead = 16 << 20;
// Enough for a header, unless it has long statistics.
constexpr int64_t kHeaderGuess = 512;
// A larger page is believed only if the footer agrees. Not every writer gets that total right.
constexpr int64_t kPlausiblePageSize = 64 << 20;

}  // namespace

Bytes PageSource::Window::From(int64_t position) const {
  if (position < offset || position - offset > std::ssize(bytes)) return {};
  return bytes.bytes().subspan(position - offset);
}

void PageSource::Open(const store::InputFile& file, const ChunkMetadata& chunk) {
  file_ = &file;
  end_ = chunk.offset + chunk.shape.compressed_size;
  max_page_size_ = std::max(chunk.shape.uncompressed_size, kPlausiblePageSize);
  ahead_ = {};
  prefetched_.reset();
  bodies_.bytes.Clear();
  headers_.bytes.Clear();
  if (chunk.shape.compressed_size <= kMinFetch) Fetch(chunk.offset, kMinFetch, bodies_);
}

void PageSource::Fetch(int64_t offset, int64_t size, Window& window) {
  window.offset = offset;
  window.bytes.Resize(std::min(size, end_ - offset));
  if (file_->is_remote()) FetchAhead(offset, std::ssize(window.bytes));
  file_->ReadAt(offset, window.bytes.As<uint8_t>());
}

// A request for each header would be slow, and one for the whole chunk a waste if the reader stops
// early. So the steps grow.
void PageSource::FetchAhead(int64_t offset, int64_t size) {
  if (offset >= ahead_.offset && offset + size <= ahead_.end()) return;
  const int64_t step = std::max(size, std::clamp(4 * ahead_.size, kMinAhead, kMaxAhead));
  ahead_ = {offset, std::min(step, end_ - offset)};
  prefetched_ = file_->Prefetch({&ahead_, 1});
}

PageHeader PageSource::HeaderAt(int64_t offset) {
  Expect(offset < end_, "a column chunk ends too early");
  Bytes bytes = bodies_.From(offset);
  for (int64_t size = kHeaderGuess;; size *= 16) {
    if (std::ssize(bytes) < std::min(size, end_ - offset)) {
      Fetch(offset, size, headers_);
      bytes = headers_.bytes.bytes();
    }
    try {
      return PageHeader::Read(bytes);
    } catch (const FileFault&) {
      if (size >= end_ - offset) throw;
    }
  }
}

Page PageSource::PageFrom(int64_t offset) {
  while (true) {
    const Page page{offset, HeaderAt(offset)};
    Expect(page.end() <= end_, "a page lies outside its column chunk");
    Expect(page.header.uncompressed_size <= max_page_size_, "a page claims an impossible size");
    if (page.header.is_data() || page.header.type == PageType::kDictionary) return page;
    offset = page.end();
  }
}

Bytes PageSource::Body(const Page& page) {
  const size_t size = page.header.compressed_size;
  const int64_t offset = page.body_offset();
  if (bodies_.From(offset).size() < std::max<size_t>(size, 1)) {
    Fetch(offset, std::max(page.end() - offset + kHeaderGuess, kMinFetch), bodies_);
  }
  return bodies_.From(offset).first(size);
}

}  // namespace bayou::parquet
