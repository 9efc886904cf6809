#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "delta/actions.h"
#include "delta/row_set.h"
#include "delta/table_folder.h"
#include "store/object_store.h"

namespace bayou::delta {

// Lets two transactions delete different rows of one file. The later one replaces the winner's
// deletion vector, and not the one that it read, with the union of both.
class VectorMerger {
 public:
  // `ours` is changed in place, and must outlive this object.
  VectorMerger(const TableFolder& folder, Actions& ours);

  // Returns the paths that `winner` and we both changed, and on which we now build on its vector.
  std::unordered_set<std::string> Merge(const Actions& winner);

  // Writes and syncs the vectors that Merge has grown.
  void Flush(store::Upload& upload);

 private:
  // A file of which we only replace the deletion vector.
  struct Replacement {
    DataFile* before = nullptr;
    DataFile* after = nullptr;
    std::optional<RowSet> unwritten;  // What `after` is to get.
  };

  bool Merge(const DataFile& theirs, Replacement& ours) const;

  const TableFolder& folder_;
  std::unordered_map<std::string, Replacement> replacements_;
};

}  // namespace bayou::delta
