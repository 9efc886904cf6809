#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/buffer.h"
#include "parquet/write/file_assembler.h"
#include "store/object_store.h"

namespace bayou::parquet {

// A stretch of the new file.
struct Piece {
  // New bytes; or, if there are none, a range of the old file.
  struct Part {
    Buffer bytes;
    int64_t offset = 0;
    int64_t size = 0;
  };

  void Append(Piece next);

  std::vector<Part> parts;
  bool changes_rows = false;
};

// Takes pieces from several threads, and writes each as soon as those before it are written. The
// file is not created until a change is known.
class OrderedOutput {
 public:
  using CreateFile = std::function<std::unique_ptr<store::OutputFile>()>;

  // Both must outlive this object.
  OrderedOutput(const store::InputFile& old, const CreateFile& create)
      : old_(old), create_(create) {}

  // Pieces are numbered from 0, without gaps.
  void Put(size_t number, Piece piece);

  // The rest is for when no Put is running.
  void MarkChanged() { changed_ = true; }
  bool changed() const { return changed_; }
  // Returns the size of the file.
  int64_t Close(Bytes footer);

 private:
  void WriteReady(std::unique_lock<std::mutex>& lock);
  FileAssembler& Assembler();

  const store::InputFile& old_;
  const CreateFile& create_;

  std::mutex mutex_;
  std::map<size_t, Piece> waiting_;
  size_t next_ = 0;
  bool changed_ = false;
  bool is_writing_ = false;  // The thread that set it owns what follows.

  std::unique_ptr<store::OutputFile> file_;
  std::optional<FileAssembler> assembler_;
};

}  // namespace bayou::parquet
