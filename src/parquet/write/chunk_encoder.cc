#include "parquet/write/chunk_encoder.h"

#include <algorithm>
#include <utility>

namespace bayou::parquet {

ChunkEncoder::ChunkEncoder(const OutputLeaf& leaf, const WriteOptions& options, PageEncoder& pages)
    : leaf_(leaf), options_(options), page_encoder_(pages), mode_(FirstMode()) {}

ChunkEncoder::Mode ChunkEncoder::FirstMode() const {
  const bool is_boolean = leaf_.storage.type == PhysicalType::kBoolean;
  return is_boolean || options_.dictionary_bytes == 0 ? Mode::kPlain : Mode::kTrial;
}

// It goes by the mean size of an entry, and so errs on long lists: those come in smaller steps.
size_t ChunkEncoder::RowsThatFit(const Entries& entries) const {
  const size_t room = options_.page_bytes - std::min(options_.page_bytes, page_.ValueBytes());
  const size_t entry_size = std::max<size_t>(entries.values.PlainSize() / entries.count, 1);
  const size_t rows = std::min(room / entry_size + 1, options_.page_rows - page_rows_);
  return entries.repetition != nullptr ? std::min<size_t>(rows, 64) : rows;
}

void ChunkEncoder::Append(const Entries& entries) {
  for (Position at; at.entry < entries.count;) {
    const Position from = at;
    page_rows_ += entries.Advance(at, RowsThatFit(entries));
    if (mode_ == Mode::kDictionary) {
      AppendIndices(entries.Slice(from, at));
    } else {
      page_.Append(entries.Slice(from, at));
    }

    if (mode_ == Mode::kDictionary && dictionary_.ByteSize() >= options_.dictionary_bytes) {
      EndDictionary();
    } else if (page_rows_ >= options_.page_rows || page_.ValueBytes() >= options_.page_bytes) {
      EndPage();
    }
  }
}

void ChunkEncoder::AppendIndices(const Entries& entries) {
  indices_.Resize(entries.values.count * sizeof(uint32_t));
  dictionary_.Encode(entries.values, indices_.As<uint32_t>().data());
  Entries coded = entries;
  coded.holds_indices = true;
  coded.values = Values::OfIndices(indices_.As<uint32_t>());
  page_.Append(coded);
}

void ChunkEncoder::EndPage() {
  page_rows_ = 0;
  if (page_.count() == 0) return;
  if (mode_ != Mode::kTrial) {
    WritePage(page_.view());
    return page_.Clear();
  }

  trial_.Add(page_.view());
  trial_pages_.push_back(std::exchange(page_, {}));
  if (trial_.Pays()) {
    EndTrial(Mode::kDictionary);
  } else if (trial_.DictionarySize() >= options_.dictionary_bytes) {
    EndTrial(Mode::kPlain);
  }
}

void ChunkEncoder::WritePage(const Entries& entries) {
  leaf_.Measure(entries, chunk_.summary.statistics);
  chunk_.pages.push_back(
      page_encoder_.EncodeData(leaf_, options_.codec, entries, dictionary_.size()));
  chunk_size_ += chunk_.pages.back().bytes.size();
}

void ChunkEncoder::EndTrial(Mode verdict) {
  mode_ = verdict;
  trial_ = {};
  if (verdict == Mode::kDictionary) dictionary_.Reset({.width = leaf_.storage.width()});
  for (const EntryBuffer& page : std::exchange(trial_pages_, {})) {
    if (verdict == Mode::kDictionary) {
      Append(page.view());
    } else {
      WritePage(page.view());
    }
  }
}

// Goes on in plain pages.
void ChunkEncoder::EndDictionary() {
  EndPage();
  leaf_.MeasureValues(dictionary_.values(), chunk_.summary.statistics);
  chunk_.pages.insert(chunk_.pages.begin(),
                      page_encoder_.EncodeDictionary(leaf_, options_.codec, dictionary_.values()));
  chunk_size_ += chunk_.pages.front().bytes.size();
  dictionary_ = {};
  mode_ = Mode::kPlain;
}

EncodedChunk ChunkEncoder::Finish() {
  if (mode_ == Mode::kTrial) EndPage();
  if (mode_ == Mode::kTrial) EndTrial(Mode::kPlain);
  if (mode_ == Mode::kDictionary) EndDictionary();
  EndPage();

  chunk_.summary.shape.codec = options_.codec;
  for (const EncodedPage& page : chunk_.pages) {
    chunk_.summary.shape.Add(page.header);
  }
  mode_ = FirstMode();
  chunk_size_ = 0;
  return std::exchange(chunk_, {});
}

size_t ChunkEncoder::MemoryUsed() const {
  size_t bytes = chunk_size_ + page_.MemoryUsed() + dictionary_.MemoryUsed() + indices_.capacity();
  for (const EntryBuffer& page : trial_pages_) {
    bytes += page.MemoryUsed();
  }
  return bytes;
}

}  // namespace bayou::parquet
