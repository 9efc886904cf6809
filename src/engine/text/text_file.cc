#include "engine/text/text_file.h"

#include <utility>

namespace bayou::engine {
namespace {

// A part covers kBlockBytes of its file, which may inflate to many blocks. What is beyond this
// many waits for a later part, so that memory stays bounded.
constexpr size_t kMostBlocksInPart = 16;

// Many small files in a cloud arrive side by side.
constexpr int64_t kPrefetchedStartBytes = 4 << 20;

}  // namespace

std::optional<Block> TextParts::Part::NextBlock() {
  if (rest_) return rest_->at_end() ? std::nullopt : std::optional(rest_->Next(*text_));
  if (blocks_.empty()) return std::nullopt;
  Block block = std::move(blocks_.front());
  blocks_.pop_front();
  return block;
}

TextParts::TextParts(store::ObjectStore& store, std::vector<ScanFile> files,
                     const TextFormat& format, const Schema& schema)
    : format_(format),
      schema_(schema),
      inputs_(files.empty() ? "" : files[0].path, files.size(), [this, &store](size_t i) {
        const ScanFile& file = files_[i].file;
        Input input{store.Open(file.path, file.size)};
        const store::ByteRange start{0, std::min(file.size, kPrefetchedStartBytes)};
        input.start = input.file->Prefetch({&start, 1});
        return input;
      }) {
  for (ScanFile& file : files) {
    OpenFile& open = files_.emplace_back();
    open.part_count = (file.size + kBlockBytes - 1) / kBlockBytes;
    open.file = std::move(file);
    for (size_t part = 0; part < open.part_count; ++part) {
      parts_.emplace_back(files_.size() - 1, part);
    }
  }
}

TextParts::Part TextParts::Take(size_t part) {
  const auto [file, wanted] = parts_[part];
  OpenFile& open = files_[file];
  const std::lock_guard lock(open.mutex);
  if (open.failure) std::rethrow_exception(open.failure);
  try {
    for (; open.next_part <= wanted; ++open.next_part) {
      open.waiting.emplace(open.next_part, CutPart(file));
    }
  } catch (...) {
    open.failure = std::current_exception();
    throw;
  }
  return std::move(open.waiting.extract(wanted).mapped());
}

TextParts::Part TextParts::CutPart(size_t file) {
  OpenFile& open = files_[file];
  Part part;
  if (open.next_part == 0) {
    Input input = inputs_.Take(file);
    part.start_ = std::move(input.start);
    open.blocks = std::make_unique<BlockReader>(std::move(input.file), format_.encoding);
    const auto open_text = format_.kind == TextFormat::Kind::kCsv ? OpenCsv : OpenJson;
    open.text = open_text(*open.blocks, format_, schema_);
  }

  part.file_ = &open.file;
  if (open.next_part + 1 == open.part_count) {
    part.text_ = std::move(open.text);
    part.rest_ = std::move(open.blocks);
    return part;
  }
  part.text_ = open.text;
  const auto end = static_cast<int64_t>((open.next_part + 1) * kBlockBytes);
  while (open.blocks->input().position() < end && part.blocks_.size() < kMostBlocksInPart) {
    part.blocks_.push_back(open.blocks->Next(*open.text));
  }
  return part;
}

}  // namespace bayou::engine
