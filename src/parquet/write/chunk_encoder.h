#pragma once

#include <cstddef>
#include <vector>

#include "parquet/format/entries.h"
#include "parquet/format/footer.h"
#include "parquet/format/leaf_statistics.h"
#include "parquet/options.h"
#include "parquet/write/dictionary.h"
#include "parquet/write/dictionary_trial.h"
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
// A chunk starts with a trial: its pages are held back until a dictionary would have paid for
// itself, or have grown too large. So a column of distinct values gets no dictionary, which would
// only slow down its writer, its readers and its next change.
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

  Mode FirstMode() const;
  size_t RowsThatFit(const Entries& entries) const;
  void AppendIndices(const Entries& entries);
  void EndPage();
  void WritePage(const Entries& entries);
  void EndTrial(Mode verdict);
  void EndDictionary();

  const OutputLeaf& leaf_;
  const WriteOptions& options_;
  PageEncoder& page_encoder_;

  Mode mode_;
  DictionaryTrial trial_;
  std::vector<EntryBuffer> trial_pages_;
  Dictionary dictionary_;
  Buffer indices_;

  EntryBuffer page_;
  size_t page_rows_ = 0;
  EncodedChunk chunk_;
  size_t chunk_size_ = 0;
};

}  // namespace bayou::parquet
