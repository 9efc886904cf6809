#include "delta/vector_merger.h"

#include <utility>

#include "delta/changed_rows.h"
#include "delta/data_file.h"
#include "delta/deletion_vector.h"

namespace bayou::delta {
namespace {

// The rows that `after` has and `before` lacks. Nothing if `after` lacks any of `before`.
std::optional<RowSet> Growth(const RowSet& before, RowSet after) {
  const int64_t size = after.size();
  after.Remove(before);
  if (after.size() + before.size() != size) return std::nullopt;
  return after;
}

}  // namespace

VectorMerger::VectorMerger(const TableFolder& folder, Actions& ours) : folder_(folder) {
  std::unordered_map<std::string, DataFile*> removed;
  for (RemovedFile& remove : ours.removes) {
    removed[UriToPath(remove.file.path)] = &remove.file;
  }
  for (DataFile& file : ours.adds) {
    const auto before = removed.find(UriToPath(file.path));
    if (before != removed.end() && file.data_change && file.deletion_vector) {
      replacements_[before->first] = {.before = before->second, .after = &file};
    }
  }
}

std::unordered_set<std::string> VectorMerger::Merge(const Actions& winner) {
  std::unordered_set<std::string> merged;
  if (replacements_.empty()) return merged;
  for (const ChangedRows& change : DeletedBy(winner)) {
    const auto ours = replacements_.find(UriToPath(change.file.path));
    if (ours == replacements_.end() || !change.other) continue;
    if (IdentityOf(change.file) != IdentityOf(*ours->second.before)) continue;
    if (Merge(*change.other, ours->second)) merged.insert(ours->first);
  }
  return merged;
}

bool VectorMerger::Merge(const DataFile& theirs, Replacement& ours) const {
  const RowSet common = ReadDeletedRows(folder_, *ours.before);
  RowSet all = ours.unwritten ? *ours.unwritten : ReadDeletedRows(folder_, *ours.after);
  const std::optional<RowSet> our_rows = Growth(common, all);
  const std::optional<RowSet> their_rows = Growth(common, ReadDeletedRows(folder_, theirs));
  if (!our_rows || !their_rows || our_rows->Intersects(*their_rows)) return false;

  all.Add(*their_rows);
  ours.unwritten = std::move(all);
  *ours.before = theirs;
  ours.after->base_row_id = theirs.base_row_id;
  ours.after->default_row_commit_version = theirs.default_row_commit_version;
  return true;
}

void VectorMerger::Flush(store::Upload& upload) {
  DeletionVectorWriter writer(folder_, upload);
  for (auto& [path, replacement] : replacements_) {
    if (!replacement.unwritten) continue;
    replacement.after->deletion_vector = writer.Write(*replacement.unwritten);
    replacement.unwritten.reset();
  }
  writer.Close();
  upload.Sync();
}

}  // namespace bayou::delta
