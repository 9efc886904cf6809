// Text files in blocks of whole records, which threads decode side by side.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "engine/text/text_input.h"

namespace bayou::engine {

inline constexpr size_t kBlockBytes = size_t{1} << 20;
inline constexpr size_t kMaxRecordBytes = size_t{128} << 20;

// Lines end with LF, CRLF or CR. Both return `text.size()` or 0 if none does.
size_t FirstLineEnd(std::string_view text);
size_t AfterLastLine(std::string_view text);

// `text` in quotes for a message, cut if it is long or has several lines.
std::string ShowText(std::string_view text);

class Block {
 public:
  Block(Buffer bytes, int64_t first_line) : bytes_(std::move(bytes)), line_(first_line) {}

  // Buffer::kPadding bytes after it may be read.
  std::string_view text() const { return AsText(bytes_.bytes()); }
  bool IsUtf8() const;
  // Replaces what is not. It must come before the calls below.
  void RepairUtf8();
  // The line of a place in `text`, which is not before the place that was last asked for.
  int64_t LineAt(const char* place);

 private:
  Buffer bytes_;
  int64_t line_;
  size_t counted_ = 0;
};

// Where the records of one file end.
class RecordEnds {
 public:
  virtual ~RecordEnds() = default;

  // How many bytes at the start of `text` are whole records, whatever follows them.
  virtual size_t WholeRecords(std::string_view text) const = 0;
  // Sees the file's last block, and fails if the file was cut short.
  virtual void CheckEnd(std::string_view /*text*/) const {}
};

class BlockReader {
 public:
  BlockReader(std::unique_ptr<store::InputFile> file, const std::string& encoding);

  const TextInput& input() const { return input_; }
  bool at_end() const { return input_.at_end() && pending_.empty(); }

  // The first lines, without a byte order mark. The last of them may be cut off, unless `input` is
  // at its end. It is for use before Skip and Next.
  std::string_view head() const { return AsText(pending_.bytes()); }
  void Skip(size_t count);

  // The block may be empty.
  Block Next(const RecordEnds& ends);

 private:
  void ReadMore(size_t count);
  Block Cut(size_t count);

  TextInput input_;
  Buffer pending_;
  int64_t line_ = 1;
};

}  // namespace bayou::engine
