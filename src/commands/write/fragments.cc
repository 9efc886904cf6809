#include "commands/write/fragments.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>

namespace bayou::commands {
namespace {

constexpr int64_t kMaxFragmentBytes = 64 << 10;
constexpr size_t kMinFragments = 8;
// A straggler is this many times smaller than the largest file, and so are all of them together
// than all files.
constexpr int64_t kStragglerRatio = 16;
constexpr int64_t kMaxStragglerBytes = 4 << 20;

delta::TextMap::value_type FragmentTag() { return {"BAYOU_FRAGMENT", "true"}; }

}  // namespace

void TagFragments(std::vector<delta::DataFile>& files) {
  for (delta::DataFile& file : files) {
    if (file.size <= kMaxFragmentBytes && !file.deletion_vector) file.tags.push_back(FragmentTag());
  }
}

std::vector<delta::DataFile> ChooseFragments(std::span<const delta::DataFile* const> unchanged) {
  std::map<delta::TextMap, std::vector<const delta::DataFile*>> by_partition;
  for (const delta::DataFile* file : unchanged) {
    if (std::ranges::count(file->tags, FragmentTag()) > 0)
      by_partition[file->partition_values].push_back(file);
  }
  std::vector<delta::DataFile> chosen;
  for (const auto& [partition, files] : by_partition) {
    if (files.size() < kMinFragments) continue;
    std::ranges::transform(files, std::back_inserter(chosen), [](auto* file) { return *file; });
  }
  return chosen;
}

std::set<const FileChanges*> ChooseStragglers(std::span<const FileChanges* const> changed) {
  std::map<delta::TextMap, std::vector<const FileChanges*>> by_partition;
  for (const FileChanges* file : changed) {
    by_partition[file->file().partition_values].push_back(file);
  }

  const auto size_of = [](const FileChanges* file) { return file->file().size; };
  std::set<const FileChanges*> chosen;
  for (auto& [partition, files] : by_partition) {
    std::ranges::sort(files, {}, size_of);
    const int64_t limit = std::min(size_of(files.back()) / kStragglerRatio, kMaxStragglerBytes);
    int64_t budget =
        std::transform_reduce(files.begin(), files.end(), int64_t{0}, std::plus(), size_of) /
        kStragglerRatio;
    auto end = files.begin();
    for (; size_of(*end) < std::min(limit, budget); ++end) {
      budget -= size_of(*end);
    }
    if (end - files.begin() > 1) chosen.insert(files.begin(), end);
  }
  return chosen;
}

int64_t RelocateRest(const StoredFile& file, const delta::RowSet& gone, Outputs& outputs) {
  int64_t count = 0;
  file.ForEachLivePiece([&](std::span<const int64_t> live) {
    std::vector<int64_t> positions;
    std::ranges::remove_copy_if(live, std::back_inserter(positions),
                                [&](int64_t row) { return gone.Contains(row); });
    if (positions.empty()) return;
    Batch rows = file.ReadRows(positions);
    std::ranges::move(file.ReadTracking(positions), std::back_inserter(rows.columns));
    Outputs::Lease(outputs).Relocate(rows);
    count += std::ssize(positions);
  });
  return count;
}

TaskResult Absorb(const std::vector<delta::DataFile>& fragments, Outputs& outputs) {
  TaskResult result{.removed = fragments};
  auto files = StoredFile::OpenEach(outputs.plan(), fragments);
  for (size_t i = 0; i < fragments.size(); ++i) {
    result.copied_rows += RelocateRest(*files.Take(i), {}, outputs);
  }
  return result;
}

}  // namespace bayou::commands
