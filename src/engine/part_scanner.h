#pragma once

#include <memory>
#include <vector>

#include <duckdb/planner/table_filter_state.hpp>

#include "engine/duckdb.h"
#include "engine/source.h"

namespace bayou::engine {

// What all threads of one scan share.
struct ScanLayout {
  duckdb::vector<duckdb::LogicalType> types;  // Of the columns that the Scan was opened with.
  std::vector<size_t> outputs;                // Which of those make the output chunk.
  duckdb::optional_ptr<duckdb::TableFilterSet> filters;
};

// Turns a part's windows into filtered chunks, on one thread. It reads the filters' columns first,
// and of the others only the rows that are left.
class PartScanner {
 public:
  PartScanner(duckdb::ClientContext& context, const ScanLayout& layout);

  // Fills `output` from the next window of `reader`, maybe with no rows. False at the part's end.
  bool ScanWindow(PartReader& reader, duckdb::DataChunk& output);

 private:
  struct Filter {
    size_t column;
    duckdb::unique_ptr<duckdb::TableFilterState> state;
    // For a dictionary-coded column: the dictionary, and whether each of its entries passes.
    std::shared_ptr<const Column> judged;
    std::vector<uint8_t> passes;
  };

  // The dictionary that a column last used, in both forms.
  struct Dictionary {
    std::shared_ptr<const Column> column;
    duckdb::buffer_ptr<duckdb::DictionaryEntry> entry;
  };

  enum class Loaded { kNo, kWindow, kDictionary, kChosen };

  void SelectVisible(std::span<const uint32_t> hidden, size_t count);
  void ApplyFilter(Filter& filter, size_t count);
  void JudgeDictionary(Filter& filter);
  void Load(PartReader& reader, size_t column, size_t count, std::span<const uint32_t> chosen);
  void LoadDictionary(size_t column, const WindowValues& values, size_t count);

  const ScanLayout& layout_;
  std::vector<Filter> filters_;
  duckdb::DataChunk window_;
  std::vector<Loaded> loaded_;
  std::vector<Dictionary> dictionaries_;
  duckdb::SelectionVector selection_;
  duckdb::idx_t selected_ = 0;
};

}  // namespace bayou::engine
