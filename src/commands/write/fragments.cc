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

TaskResult Absorb(const std::vector<delta::DataFile>& fragments, Outputs& outputs) {
  TaskResult result{.removed = fragments};
  auto files = StoredFile::OpenEach(outputs.plan(), fragments);
  for (size_t i = 0; i < fragments.size(); ++i) {
    const std::unique_ptr<const StoredFile> file = files.Take(i);
    file->ForEachLivePiece([&](std::span<const int64_t> positions) {
      Batch rows = file->ReadRows(positions);
      std::ranges::move(file->ReadTracking(positions), std::back_inserter(rows.columns));
      Outputs::Lease(outputs).Relocate(rows);
      result.copied_rows += std::ssize(positions);
    });
  }
  return result;
}

}  // namespace bayou::commands
