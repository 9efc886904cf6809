#include "delta/history.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/datetime_text.h"
#include "base/error.h"
#include "delta/actions_json.h"
#include "delta/log_files.h"
#include "delta/properties.h"

namespace bayou::delta {
namespace {

std::string SpellUtc(int64_t millis) {
  return SpellTimestamp(std::clamp(millis, INT64_MIN / 1000, INT64_MAX / 1000) * 1000) + " UTC";
}

Buffer ReadCommitText(const TableFolder& folder, int64_t version) {
  const std::string path = CommitPath(folder, version);
  std::optional<Buffer> text = folder.store().Read(path);
  if (!text) Fail("DELTA_VERSION_NOT_FOUND", "The commit {} is not in the log.", path);
  return *std::move(text);
}

}  // namespace

Actions ReadCommit(const TableFolder& folder, int64_t version) {
  return ParseActions(AsText(ReadCommitText(folder, version).bytes()), CommitPath(folder, version));
}

CommitInfo ReadCommitInfo(const TableFolder& folder, int64_t version) {
  const Buffer commit = ReadCommitText(folder, version);
  const std::string_view text = AsText(commit.bytes());
  const size_t found = text.find("\"commitInfo\"");
  if (found == std::string_view::npos) return {};

  // The line that was found is nearly always the one, which spares parsing the files.
  const std::string path = CommitPath(folder, version);
  const size_t start = text.rfind('\n', found) + 1;
  Actions actions = ParseActions(text.substr(start, text.find('\n', found) - start), path);
  if (!actions.commit_info) actions = ParseActions(text, path);
  return actions.commit_info.value_or(CommitInfo());
}

History::History(SnapshotPtr latest) : latest_(std::move(latest)) {
  const LogListing listing = ListLog(latest_->folder());
  first_commit_ = last_version() + 1;
  while (listing.commit_times.contains(first_commit_ - 1)) {
    --first_commit_;
  }
  for (int64_t version = first_commit_; version <= last_version(); ++version) {
    const int64_t time = listing.commit_times.at(version);
    file_times_.push_back(file_times_.empty() ? time : std::max(time, file_times_.back() + 1));
  }

  const auto usable = std::ranges::find_if(listing.checkpoints, [&](const Checkpoint& checkpoint) {
    return checkpoint.version + 1 >= first_commit_;
  });
  if (first_commit_ > 0) {
    first_version_ = usable == listing.checkpoints.end() ? last_version() : usable->version;
  }

  const Definition& table = latest_->definition();
  first_with_timestamp_ =
      table.has_in_commit_timestamps()
          ? IntegerProperty(table.metadata().configuration, property::kTimestampsSinceVersion)
                .value_or(0)
          : INT64_MAX;
}

int64_t History::TimeOf(int64_t version) const {
  if (version < first_with_timestamp_) return file_times_.at(version - first_commit_);
  const std::optional<int64_t> time =
      ReadCommitInfo(latest_->folder(), version).in_commit_timestamp;
  if (!time) {
    Fail("DELTA_MISSING_COMMIT_TIMESTAMP", "The table has in-commit timestamps, but {} has none.",
         CommitPath(latest_->folder(), version));
  }
  return *time;
}

std::optional<int64_t> History::LastCommitAt(int64_t millis) const {
  // Times ascend on each side of the first in-commit timestamp, but a copy of the table has file
  // times that are later than all of those.
  int64_t first = first_commit_;
  int64_t end = last_version() + 1;
  if (first_with_timestamp_ > first && first_with_timestamp_ < end) {
    (TimeOf(first_with_timestamp_) <= millis ? first : end) = first_with_timestamp_;
  }
  while (first < end) {
    const int64_t middle = first + (end - first) / 2;
    if (TimeOf(middle) <= millis) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first > first_commit_ ? std::optional(first - 1) : std::nullopt;
}

int64_t History::VersionAt(int64_t millis) const {
  const std::string& root = latest_->folder().root();
  if (first_commit_ > last_version()) {
    Fail("DELTA_NO_COMMITS_FOUND", "The log of {} has no commit, so it has no times.", root);
  }

  const std::optional<int64_t> version = LastCommitAt(millis);
  if (version < first_version_) {
    Fail("DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION",
         "{} is before the first version that {} still has, of {}.", SpellUtc(millis), root,
         SpellUtc(TimeOf(std::max(first_version_, first_commit_))));
  }
  if (version == last_version() && TimeOf(*version) < millis) {
    Fail("DELTA_TIMESTAMP_GREATER_THAN_COMMIT",
         "{} is after the latest version of {}, of {}. Use VERSION AS OF {}, or neither.",
         SpellUtc(millis), root, SpellUtc(TimeOf(*version)), *version);
  }
  return *version;
}

}  // namespace bayou::delta
