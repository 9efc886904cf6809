#include "delta/file_set.h"

#include <algorithm>
#include <deque>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "delta/data_file.h"
#include "delta/table_folder.h"

namespace bayou::delta {
namespace {

constexpr uint32_t kRowsPerTask = 8192;
constexpr size_t kRowsPerBlock = 32768;
// Past this many commits without a checkpoint, they are reconciled in memory.
constexpr size_t kMaxCommitBlocks = 1024;
constexpr size_t kHeavyCommitRows = 5000;

// What the commits after some block say about paths.
class LaterActions {
 public:
  // Returns false if a later action has replaced or removed this `add`.
  bool NoteAdd(const Column& adds, size_t row) {
    Mentions& mentions = paths_[Key(PathAt(adds, row), keys_.emplace_back())];
    const bool is_live = !mentions.Cancel(adds, row);
    mentions.is_added = true;
    return is_live;
  }

  void NoteRemove(const Column& removes, size_t row) {
    paths_[Key(PathAt(removes, row), keys_.emplace_back())].removes.emplace_back(&removes, row);
  }

  bool Cancel(const Column& adds, size_t row) const {
    std::string decoded;
    const auto entry = paths_.find(Key(PathAt(adds, row), decoded));
    return entry != paths_.end() && entry->second.Cancel(adds, row);
  }

  bool empty() const { return paths_.empty(); }

 private:
  struct Mentions {
    bool Cancel(const Column& adds, size_t row) const {
      return is_added || std::ranges::any_of(removes, [&](const auto& remove) {
               return IdentityOf(IdentityAt(*remove.first, remove.second)) ==
                      IdentityOf(IdentityAt(adds, row));
             });
    }

    bool is_added = false;
    std::vector<std::pair<const Column*, size_t>> removes;
  };

  // Writers differ in what they escape. The key may lie in `decoded`.
  static std::string_view Key(std::string_view uri, std::string& decoded) {
    if (uri.find('%') == std::string_view::npos && !uri.starts_with("file:")) return uri;
    return decoded = UriToPath(uri);
  }

  std::unordered_map<std::string_view, Mentions> paths_;
  std::deque<std::string> keys_;
};

uint64_t SumSizes(const Column& files) {
  uint64_t bytes = 0;
  for (size_t row = 0; row < files.size; ++row) {
    bytes += SizeAt(files, row);
  }
  return bytes;
}

// Appends `rows` of `source` to the column `files` of the last blocks, keeping them small.
void AppendToBlocks(const Column& source, std::span<const uint32_t> rows, Column FileBlock::* files,
                    std::vector<FileBlock>& blocks) {
  while (!rows.empty()) {
    if (blocks.empty() || (blocks.back().*files).size == kRowsPerBlock) blocks.emplace_back();
    Column& target = blocks.back().*files;
    const size_t count = std::min(rows.size(), kRowsPerBlock - target.size);
    target.AppendRows(source, rows.first(count));
    rows = rows.subspan(count);
  }
}

}  // namespace

FileSet::FileSet(std::vector<FileBlock> checkpoint) : checkpoint_blocks_(checkpoint.size()) {
  for (FileBlock& block : checkpoint) {
    estimated_bytes_ += SumSizes(block.adds);
    blocks_.push_back(std::make_shared<FileBlock>(std::move(block)));
  }
}

void FileSet::Apply(const Actions& commit) {
  if (commit.adds.empty() && commit.removes.empty()) return;
  blocks_.push_back(std::make_shared<FileBlock>(MakeFileBlock(commit)));
  estimated_bytes_ += SumSizes(blocks_.back()->adds) - SumSizes(blocks_.back()->removes);
  if (blocks_.size() - checkpoint_blocks_ > kMaxCommitBlocks) *this = FileSet(Reconcile(INT64_MIN));
}

bool FileSet::HasHeavyCommits() const {
  size_t checkpoint_rows = 0;
  size_t commit_rows = 0;
  for (size_t block = 0; block < blocks_.size(); ++block) {
    (block < checkpoint_blocks_ ? checkpoint_rows : commit_rows) +=
        blocks_[block]->adds.size + blocks_[block]->removes.size;
  }
  return commit_rows > kHeavyCommitRows + checkpoint_rows / 4;
}

void FileSet::VisitLive(const RowVisitor& visit) const {
  Visit(KeepLive(AllRows(&FileBlock::adds)), &FileBlock::adds, visit);
}

void FileSet::VisitLive(const RowChooser& choose, Workers& workers, const RowVisitor& visit) const {
  struct Slice {
    size_t block;
    uint32_t first;
    std::vector<uint32_t> chosen;
  };
  std::vector<Slice> slices;
  size_t row_count = 0;
  for (size_t block = 0; block < blocks_.size(); ++block) {
    row_count += blocks_[block]->adds.size;
    for (uint32_t first = 0; first < blocks_[block]->adds.size; first += kRowsPerTask) {
      slices.push_back({block, first});
    }
  }

  Workers one_thread;
  (row_count < kRowsPerTask ? one_thread : workers).ForEach(slices.size(), [&](size_t i) {
    Slice& slice = slices[i];
    const Column& adds = blocks_[slice.block]->adds;
    slice.chosen =
        choose(adds, slice.first, std::min<size_t>(slice.first + kRowsPerTask, adds.size));
  });

  Rows rows(blocks_.size());
  for (const Slice& slice : slices) {
    rows[slice.block].insert(rows[slice.block].end(), slice.chosen.begin(), slice.chosen.end());
  }
  Visit(KeepLive(std::move(rows)), &FileBlock::adds, visit);
}

void FileSet::VisitTombstones(const RowVisitor& visit) const {
  Visit(KeepTombstones(), &FileBlock::removes, visit);
}

std::vector<FileBlock> FileSet::Reconcile(int64_t oldest_deletion) const {
  std::vector<FileBlock> reconciled;
  const Rows live = KeepLive(AllRows(&FileBlock::adds));
  for (size_t block = 0; block < blocks_.size(); ++block) {
    AppendToBlocks(blocks_[block]->adds, live[block], &FileBlock::adds, reconciled);
  }

  Rows tombstones = KeepTombstones();
  for (size_t block = 0; block < blocks_.size(); ++block) {
    const Column& removes = blocks_[block]->removes;
    const Column& times = removes.children[kDeletionTimestamp];
    std::erase_if(tombstones[block], [&](uint32_t row) {
      return (times.IsNull(row) ? 0 : times.values.As<int64_t>()[row]) < oldest_deletion;
    });
    AppendToBlocks(removes, tombstones[block], &FileBlock::removes, reconciled);
  }
  return reconciled;
}

FileSet::Rows FileSet::AllRows(Column FileBlock::* files) const {
  Rows rows(blocks_.size());
  for (size_t block = 0; block < blocks_.size(); ++block) {
    const Column& column = (*blocks_[block]).*files;
    for (uint32_t row = 0; row < column.size; ++row) {
      if (HoldsFile(column, row)) rows[block].push_back(row);
    }
  }
  return rows;
}

FileSet::Rows FileSet::KeepLive(Rows adds) const {
  LaterActions later;
  std::vector<bool> is_live;
  for (size_t block = blocks_.size(); block-- > checkpoint_blocks_;) {
    const FileBlock& commit = *blocks_[block];
    is_live.resize(commit.adds.size);
    for (size_t row = commit.adds.size; row-- > 0;) {
      is_live[row] = later.NoteAdd(commit.adds, row);
    }
    for (size_t row = 0; row < commit.removes.size; ++row) {
      later.NoteRemove(commit.removes, row);
    }
    std::erase_if(adds[block], [&](uint32_t row) { return !is_live[row]; });
  }

  for (size_t block = 0; block < checkpoint_blocks_ && !later.empty(); ++block) {
    const Column& column = blocks_[block]->adds;
    std::erase_if(adds[block], [&](uint32_t row) { return later.Cancel(column, row); });
  }
  return adds;
}

FileSet::Rows FileSet::KeepTombstones() const {
  Rows removes = AllRows(&FileBlock::removes);
  std::unordered_set<std::string> later;
  for (size_t block = blocks_.size(); block-- > 0;) {
    const FileBlock& actions = *blocks_[block];
    const bool is_commit = block >= checkpoint_blocks_;
    for (size_t row = 0; is_commit && row < actions.adds.size; ++row) {
      later.insert(IdentityOf(IdentityAt(actions.adds, row)));
    }
    std::erase_if(removes[block], [&](uint32_t row) {
      std::string identity = IdentityOf(IdentityAt(actions.removes, row));
      return is_commit ? !later.insert(std::move(identity)).second : later.contains(identity);
    });
  }
  return removes;
}

void FileSet::Visit(const Rows& rows, Column FileBlock::* files, const RowVisitor& visit) const {
  for (size_t block = 0; block < blocks_.size(); ++block) {
    for (const uint32_t row : rows[block]) {
      visit((*blocks_[block]).*files, row);
    }
  }
}

FileBlock MakeFileBlock(const Actions& actions) {
  FileBlock block;
  for (const DataFile& file : actions.adds) {
    AppendAdd(file, block.adds);
  }
  for (const RemovedFile& removed : actions.removes) {
    AppendRemove(removed, block.removes);
  }
  return block;
}

}  // namespace bayou::delta
