#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "base/column.h"
#include "base/workers.h"
#include "delta/actions.h"
#include "delta/file_columns.h"

namespace bayou::delta {

// The file actions of one commit, or of a part of a checkpoint.
struct FileBlock {
  Column adds{AddType()};
  Column removes{RemoveType()};
};

// The files of one version: those of a checkpoint, and the commits since. Versions share their
// blocks, so neither a copy nor a commit costs anything for each file. The actions are reconciled
// (PROTOCOL.md, "Action Reconciliation") only when they are asked for.
class FileSet {
 public:
  using RowVisitor = std::function<void(const Column& files, size_t row)>;
  // Returns those of the rows from `first` to `end` that are wanted, in order.
  using RowChooser =
      std::function<std::vector<uint32_t>(const Column& adds, uint32_t first, uint32_t end)>;

  FileSet() = default;
  // From blocks that are reconciled with each other already.
  explicit FileSet(std::vector<FileBlock> checkpoint);

  void Apply(const Actions& commit);

  // The size of the live files, unless commits have added some again or removed some without a
  // size.
  int64_t estimated_bytes() const { return estimated_bytes_; }
  // Whether replaying the commits costs a reader more than writing a checkpoint would.
  bool HasHeavyCommits() const;

  // Oldest first.
  void VisitLive(const RowVisitor& visit) const;
  // `choose` runs on several threads, and also sees rows that are not live.
  void VisitLive(const RowChooser& choose, Workers& workers, const RowVisitor& visit) const;
  void VisitTombstones(const RowVisitor& visit) const;

  // The same files in few blocks, without the tombstones from before `oldest_deletion`.
  std::vector<FileBlock> Reconcile(int64_t oldest_deletion) const;

 private:
  using Rows = std::vector<std::vector<uint32_t>>;  // For each block.

  Rows AllRows(Column FileBlock::* files) const;
  Rows KeepLive(Rows adds) const;
  Rows KeepTombstones() const;
  void Visit(const Rows& rows, Column FileBlock::* files, const RowVisitor& visit) const;

  std::vector<std::shared_ptr<const FileBlock>> blocks_;
  size_t checkpoint_blocks_ = 0;  // The first ones.
  uint64_t estimated_bytes_ = 0;
};

FileBlock MakeFileBlock(const Actions& actions);

}  // namespace bayou::delta
