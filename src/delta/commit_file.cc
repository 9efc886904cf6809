#include "delta/commit_file.h"

#include <exception>
#include <optional>
#include <string>

#include "base/error.h"
#include "delta/log_files.h"

namespace bayou::delta {
namespace {

constexpr int kMaxTries = 4;

[[noreturn]] void FailUnknown(const std::string& path, std::string_view reason) {
  Fail("DELTA_COMMIT_OUTCOME_UNKNOWN",
       "The commit {} may or may not have landed. Check the table's history before you run the "
       "statement again. {}",
       path, reason);
}

// Whether the commit at `path` is `text`, or nothing if there is no commit.
std::optional<bool> IsOurs(store::ObjectStore& store, const std::string& path,
                           std::string_view text) {
  for (int tries = 1;; ++tries) {
    try {
      const std::optional<Buffer> found = store.Read(path);
      return found ? std::optional(AsText(found->bytes()) == text) : std::nullopt;
    } catch (const std::exception& error) {
      if (tries == kMaxTries) FailUnknown(path, error.what());
    }
  }
}

}  // namespace

bool ClaimVersion(const TableFolder& folder, int64_t version, std::string_view text) {
  store::ObjectStore& store = folder.store();
  const std::string path = CommitPath(folder, version);
  for (int tries = 1; tries <= kMaxTries; ++tries) {
    try {
      if (store.PutIfAbsent(path, AsBytes(text)) == store::PutOutcome::kCreated) return true;
    } catch (const std::exception& error) {
      // A commit that shows although its put failed is not known to be on the disk. One that does
      // not show may still arrive, if an earlier request is on its way.
      const std::optional<bool> is_ours = IsOurs(store, path, text);
      if (is_ours.value_or(tries > 1)) FailUnknown(path, error.what());
      throw;
    }
    // Even "exists" may be our own commit, if the store's client sent the request twice.
    if (const std::optional<bool> is_ours = IsOurs(store, path, text)) return *is_ours;
  }
  FailUnknown(path, "The store neither takes it nor shows it.");
}

}  // namespace bayou::delta
