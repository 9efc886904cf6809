#include "parquet/change/ordered_output.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace bayou::parquet {

void Piece::Append(Piece next) {
  std::ranges::move(next.parts, std::back_inserter(parts));
  changes_rows |= next.changes_rows;
}

void OrderedOutput::Put(size_t number, Piece piece) {
  std::unique_lock lock(mutex_);
  changed_ |= piece.changes_rows;
  waiting_.emplace(number, std::move(piece));
  if (changed_ && !is_writing_) WriteReady(lock);
}

// After a failure `is_writing_` stays set, so that no other thread touches the file.
void OrderedOutput::WriteReady(std::unique_lock<std::mutex>& lock) {
  is_writing_ = true;
  while (auto ready = waiting_.extract(next_)) {
    ++next_;
    lock.unlock();
    for (const Piece::Part& part : std::exchange(ready.mapped().parts, {})) {
      if (part.bytes.empty()) {
        Assembler().AppendFrom(old_, part.offset, part.size);
      } else {
        Assembler().Append(part.bytes.bytes());
      }
    }
    lock.lock();
  }
  is_writing_ = false;
}

FileAssembler& OrderedOutput::Assembler() {
  if (!assembler_) {
    file_ = create_();
    assembler_.emplace(*file_);
  }
  return *assembler_;
}

int64_t OrderedOutput::Close(Bytes footer) {
  std::unique_lock lock(mutex_);
  WriteReady(lock);
  Assembler().Close(footer);
  return file_->size();
}

}  // namespace bayou::parquet
