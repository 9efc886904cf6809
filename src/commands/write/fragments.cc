#include "commands/write/fragments.h"

#include <algorithm>
#include <iterator>
#include <map>

#include "commands/write/stored_file.h"

namespace bayou::commands {
namespace {

constexpr int64_t kMaxFragmentBytes = 64 << 10;
constexpr size_t kMinFragments = 8;

delta::TextMap::value_type FragmentTag() { return {"BAYOU_FRAGMENT", "true"}; }

}  // namespace

void TagFragments(std::vector<delta::DataFile>& files) {
  for (delta::DataFile& file : files) {
    if (file.size <= kMaxFragmentBytes && !file.deletion_vector) file.tags.push_back(FragmentTag());
  }
}

std::vector<const delta::DataFile*> ChooseFragments(
    std::span<const delta::DataFile* const> unchanged) {
  std::map<delta::TextMap, std::vector<const delta::DataFile*>> by_partition;
  for (const delta::DataFile* file : unchanged) {
    if (std::ranges::count(file->tags, FragmentTag()) > 0)
      by_partition[file->partition_values].push_back(file);
  }
  std::vector<const delta::DataFile*> chosen;
  for (const auto& [partition, files] : by_partition) {
    if (files.size() >= kMinFragments) chosen.insert(chosen.end(), files.begin(), files.end());
  }
  return chosen;
}

TaskResult Absorb(const delta::DataFile& fragment, Outputs& outputs) {
  const StoredFile file(outputs.plan(), fragment);
  TaskResult result{.removed = {fragment}};
  file.ForEachLivePiece([&](std::span<const int64_t> positions) {
    Batch rows = file.ReadRows(positions);
    std::ranges::move(file.ReadTracking(positions), std::back_inserter(rows.columns));
    Outputs::Lease(outputs).Relocate(rows);
    result.copied_rows += std::ssize(positions);
  });
  return result;
}

}  // namespace bayou::commands
