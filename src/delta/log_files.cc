#include "delta/log_files.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/number_text.h"
#include "base/text_cursor.h"
#include "delta/json.h"

namespace bayou::delta {
namespace {

constexpr size_t kVersionDigits = 20;
constexpr size_t kPartDigits = 10;
constexpr size_t kUuidLength = 36;
// Leaves room for counting on from any version.
constexpr int64_t kMaxVersion = INT64_MAX / 2;

std::optional<int64_t> TakeVersion(TextCursor& name) {
  if (name.CountDigits(kVersionDigits + 1) != kVersionDigits) return std::nullopt;
  const std::optional<int64_t> version = ParseInteger(name.TakeDigits());
  return version <= kMaxVersion ? version : std::nullopt;
}

// `name` is what follows "<version>.checkpoint.". Returns the number of parts, or 0.
int64_t CheckpointPartCount(TextCursor name) {
  if (name.rest() == "parquet") return 1;
  const std::string_view after_uuid = name.rest().substr(std::min(kUuidLength, name.rest().size()));
  if (after_uuid == ".json" || after_uuid == ".parquet") return 1;

  const int64_t part = name.TakeNumber(kPartDigits, kPartDigits).value_or(0);
  const int64_t count = name.Take('.') ? name.TakeNumber(kPartDigits, kPartDigits).value_or(0) : 0;
  return part >= 1 && part <= count && name.rest() == ".parquet" ? count : 0;
}

}  // namespace

std::string CommitPath(const TableFolder& folder, int64_t version) {
  return Format("{}/{:020}.json", folder.log(), version);
}

std::string ChecksumPath(const TableFolder& folder, int64_t version) {
  return Format("{}/{:020}.crc", folder.log(), version);
}

std::string ClassicCheckpointPath(const TableFolder& folder, int64_t version) {
  return Format("{}/{:020}.checkpoint.parquet", folder.log(), version);
}

std::string CompactionPath(const TableFolder& folder, int64_t first, int64_t last) {
  return Format("{}/{:020}.{:020}.compacted.json", folder.log(), first, last);
}

std::string LastCheckpointPath(const TableFolder& folder) {
  return folder.log() + "/_last_checkpoint";
}

std::string SidecarFolder(const TableFolder& folder) { return folder.log() + "/_sidecars"; }

std::string QueueFolder(const TableFolder& folder) {
  return Format("{}/{}", store::IsUrl(folder.root()) ? folder.log() : folder.root(), kQueueFolder);
}

int64_t LogListing::LastVersion() const {
  return std::max(commit_times.empty() ? -1 : commit_times.rbegin()->first,
                  checkpoints.empty() ? -1 : checkpoints.back().version);
}

LogListing ListLog(const TableFolder& folder, int64_t first_version) {
  LogListing listing;
  // By version and number of parts.
  std::map<std::pair<int64_t, int64_t>, std::vector<store::ObjectInfo>> parts_found;

  for (store::ObjectInfo& file :
       folder.store().List(folder.log(), Format("{:020}", first_version))) {
    if (file.name == kQueueFolder) listing.has_queue = true;
    TextCursor name(file.name);
    const std::optional<int64_t> version = TakeVersion(name);
    if (!version || file.is_folder || !name.Take('.')) continue;
    listing.names.emplace_back(*version, file.name);

    if (name.rest() == "json") {
      listing.commit_times[*version] = file.modified_millis;
      if (!listing.first_commit) listing.first_commit = std::move(file);
    } else if (name.Take("checkpoint.")) {
      const int64_t count = CheckpointPartCount(name);
      if (count == 0 || file.size == 0) continue;
      std::vector<store::ObjectInfo>& parts = parts_found[{*version, count}];
      parts.push_back(std::move(file));
      if (parts.size() < count) continue;
      listing.checkpoints.push_back({*version, std::exchange(parts, {})});
    } else if (const auto last = TakeVersion(name); last && name.rest() == ".compacted.json") {
      if (*last > *version) listing.compactions[*version] = *last;
    }
  }
  return listing;
}

std::optional<int64_t> ReadCheckpointHint(const TableFolder& folder) {
  const std::optional<Buffer> text = folder.store().Read(LastCheckpointPath(folder));
  JsonParser parser;
  const Json* hint = text ? parser.TryParse(AsText(text->bytes())) : nullptr;
  const std::optional<int64_t> version = hint ? (*hint)["version"].IfInteger() : std::nullopt;
  return version > 0 ? version : std::nullopt;
}

}  // namespace bayou::delta
