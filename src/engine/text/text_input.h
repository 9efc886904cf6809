#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>

#include "base/buffer.h"
#include "store/object_store.h"

namespace bayou::engine {

// The text of a file from its start to its end: inflated if it is gzip, and turned into UTF-8 if
// it has another encoding.
class TextInput {
 public:
  // `encoding` is empty for UTF-8, which is not checked here.
  TextInput(std::unique_ptr<store::InputFile> file, const std::string& encoding);
  ~TextInput();

  const std::string& path() const { return file_->path(); }
  // How many of the file's own bytes are used up.
  int64_t position() const;
  bool at_end() const { return at_end_; }

  // Appends the next `count` bytes or so.
  void Read(size_t count, Buffer& text);

 private:
  class Inflater;
  class Decoder;

  void Prefetch();
  void ReadStored(size_t count, Buffer& bytes);
  void ReadInflated(size_t count, Buffer& bytes);

  std::unique_ptr<store::InputFile> file_;
  int64_t position_ = 0;
  bool at_end_ = false;
  // The stretch of a remote file that is being read, and the next.
  std::array<store::Prefetched, 2> prefetched_;
  int64_t prefetched_end_ = 0;
  std::unique_ptr<Inflater> inflater_;
  std::unique_ptr<Decoder> decoder_;
};

}  // namespace bayou::engine
