// What CSV and JSON each provide, and the parts into which a scan divides their files.

#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "engine/file_source.h"
#include "engine/text/blocks.h"
#include "engine/text/text_format.h"
#include "store/read_ahead.h"

namespace bayou::engine {

// Turns blocks into rows, on one thread.
class BlockDecoder {
 public:
  virtual ~BlockDecoder() = default;

  // `block` must last until the next call.
  virtual void Start(Block& block) = 0;
  // Appends the block's next rows, to the columns that are not null. Returns how many there were,
  // which may be none, or nothing at the block's end.
  virtual std::optional<size_t> Decode(std::span<Column* const> columns) = 0;
};

// One file, as its first lines show it to be. Several threads may use it at once.
class TextFile : public RecordEnds {
 public:
  // The decoder must not outlive this object.
  virtual std::unique_ptr<BlockDecoder> MakeDecoder() const = 0;
};

// Both look at the head of `blocks`, and skip what comes before the first record. `format` and
// `schema` must outlive the result.
std::unique_ptr<TextFile> OpenCsv(BlockReader& blocks, const TextFormat& format,
                                  const Schema& schema);
std::unique_ptr<TextFile> OpenJson(BlockReader& blocks, const TextFormat& format,
                                   const Schema& schema);

// Only one thread at a time reads a file, since a record's start depends on all that came before.
// It cuts off the blocks of a part, and then decodes them while the next thread reads.
class TextParts {
 public:
  class Part {
   public:
    const ScanFile& file() const { return *file_; }
    const TextFile& text() const { return *text_; }
    std::optional<Block> NextBlock();

   private:
    friend class TextParts;

    const ScanFile* file_ = nullptr;
    std::shared_ptr<const TextFile> text_;
    std::deque<Block> blocks_;
    std::unique_ptr<BlockReader> rest_;  // Of a file's last part.
    store::Prefetched start_;            // Of its first.
  };

  // All but `files` must outlive this object.
  TextParts(store::ObjectStore& store, std::vector<ScanFile> files, const TextFormat& format,
            const Schema& schema);

  size_t size() const { return parts_.size(); }
  // Each part once, from any thread, and roughly in order.
  Part Take(size_t part);

 private:
  struct OpenFile {
    ScanFile file;
    size_t part_count = 0;
    std::mutex mutex;
    std::unique_ptr<BlockReader> blocks;
    std::shared_ptr<const TextFile> text;
    std::exception_ptr failure;
    size_t next_part = 0;
    std::map<size_t, Part> waiting;
  };

  struct Input {
    std::unique_ptr<store::InputFile> file;
    store::Prefetched start;
  };

  Part CutPart(size_t file);

  const TextFormat& format_;
  const Schema& schema_;
  std::deque<OpenFile> files_;
  std::vector<std::pair<size_t, size_t>> parts_;  // A file, and a part of it.
  store::ReadAhead<Input> inputs_;
};

}  // namespace bayou::engine
