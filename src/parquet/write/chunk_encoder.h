#pragma once

#include <cstddef>
#include <vector>

#include "parquet/format/entries.h"
#include "parquet/format/footer.h"
#include "parquet/format/leaf_statistics.h"
#include "parquet/options.h"
#include "parquet/write/dictionary.h"
#include "parquet/write/layout.h"
#include "parquet/write/page_encoder.h"

namespace bayou::parquet {

// What the footer needs to know about a chunk of a new file.
struct ChunkSummary {
  ChunkShape shape;
  LeafStatistics statistics;
};

struct EncodedChunk {
  ChunkSummary summary;
  std::vector<EncodedPage> pages;
};

// Makes the chunks of one leaf. Every page starts with a row.
//
// A dictionary is on trial at first: its pages are held back until it has paid for itself, and
// written plain if it never does. So a column of distinct values has no dictionary to slow down
// its readers and its next change.
class ChunkEncoder {
 public:
  // All three must outlive this object. Encoders on one thread may share `pages`.
  ChunkEncoder(const OutputLeaf& leaf, const WriteOptions& options, PageEncoder& pages);

  // Takes whole rows.
  void Append(const Entries& entries);
  // Starts the next chunk.
  EncodedChunk Finish();

  size_t MemoryUsed() const;

 private:
  enum class Mode { kTrial, kDictionary, kPlain };

  void Start();
  size_t RowsThatFit(const Entries& entries) const;
  void AppendIndices(const Entries& entries);
  bool DictionaryPays() const;
  void EndPage();
  void WritePage(const Entries& entries);
  void EndTrial(bool keeps_dictionary);
  void EndDictionary();

  const OutputLeaf& leaf_;
  const WriteOptions& options_;
  PageEncoder& page_encoder_;

  Mode mode_ = Mode::kPlain;
  Dictionary dictionary_;
  Buffer indices_;
  std::vector<EntryBuffer> trial_pages_;
  // Of what has gone through the dictionary.
  size_t coded_entries_ = 0;
  size_t coded_values_ = 0;
  size_t coded_plain_size_ = 0;

  EntryBuffer page_;
  size_t page_rows_ = 0;
  EncodedChunk chunk_;
  size_t chunk_size_ = 0;
};

}  // namespace bayou::parquet
