#include "delta/commit_file.h"

#include <exception>
#include <optional>
#include <string>

#include "base/error.h"
#include "delta/log_files.h"

namespace bayou::delta {
namespace {

constexpr int kMaxTries = 4;

}  // namespace

bool ClaimVersion(const TableFolder& folder, int64_t version, std::string_view text) {
  store::ObjectStore& store = folder.store();
  const std::string path = CommitPath(folder, version);
  if (store.PutIfAbsent(path, AsBytes(text)) == store::PutOutcome::kCreated) return true;

  // Even "exists" may be our own commit, if the store's client sent the request twice.
  std::string reason = "The store neither takes it nor shows it.";
  for (int tries = 0; tries < kMaxTries; ++tries) {
    try {
      if (const std::optional<Buffer> found = store.Read(path))
        return AsText(found->bytes()) == text;
      if (store.PutIfAbsent(path, AsBytes(text)) == store::PutOutcome::kCreated) return true;
    } catch (const std::exception& error) {
      reason = error.what();
    }
  }
  Fail("DELTA_COMMIT_OUTCOME_UNKNOWN",
       "The commit {} may or may not have landed. Check the table's history before you run the "
       "statement again. {}",
       path, reason);
}

}  // namespace bayou::delta
