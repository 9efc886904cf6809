#include "parquet/write/file_assembler.h"

#include <utility>

#include "parquet/format/footer.h"

namespace bayou::parquet {
namespace {

// Below this, a copy through memory costs less than a write of its own.
constexpr int64_t kSmallWrite = 32 << 10;
constexpr int64_t kJoinedWrite = 256 << 10;
// A longer range is copied in steps, so that the disk can start on the first.
constexpr int64_t kCopyStep = 4 << 20;

}  // namespace

FileAssembler::FileAssembler(store::OutputFile& file) : file_(file) { Append(AsBytes(kMagic)); }

void FileAssembler::FlushBytes() {
  if (!bytes_.empty()) file_.Append(bytes_.bytes());
  bytes_.Clear();
}

void FileAssembler::FlushRange() {
  const int64_t size = std::exchange(range_size_, 0);
  if (size >= kSmallWrite) {
    FlushBytes();
    file_.AppendFrom(*source_, range_offset_, size);
  } else if (size > 0) {
    source_->ReadAt(range_offset_, {bytes_.Extend(size), static_cast<size_t>(size)});
  }
  if (bytes_.size() >= kJoinedWrite) FlushBytes();
}

void FileAssembler::Append(Bytes bytes) {
  FlushRange();
  if (bytes.size() < kSmallWrite) return bytes_.Append(bytes);
  FlushBytes();
  file_.Append(bytes);
}

void FileAssembler::AppendFrom(const store::InputFile& source, int64_t offset, int64_t size) {
  source_ = &source;
  if (range_size_ == 0 || offset != range_offset_ + range_size_) {
    FlushRange();
    range_offset_ = offset;
  }
  range_size_ += size;
  for (; range_size_ >= kCopyStep; range_size_ -= kCopyStep, range_offset_ += kCopyStep) {
    FlushBytes();
    file_.AppendFrom(source, range_offset_, kCopyStep);
  }
}

void FileAssembler::Close(Bytes footer) {
  Append(footer);
  bytes_.AppendValue(static_cast<uint32_t>(footer.size()));
  bytes_.Append(AsBytes(kMagic));
  FlushBytes();
  file_.Close();
}

}  // namespace bayou::parquet
