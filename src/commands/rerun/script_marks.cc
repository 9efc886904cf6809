#include "commands/rerun/script_marks.h"

namespace bayou::commands {
namespace {

// A log keeps every id for good, so the ids are the same in each run and only their numbers change.
constexpr char kVersionPrefix[] = "bayou.script.v1.version/";
constexpr char kFingerprintPrefix[] = "bayou.script.v1.text/";
constexpr char kChangesLeftPrefix[] = "bayou.script.v1.left/";

}  // namespace

ScriptRecord ReadScriptRecord(const delta::Snapshot* snapshot, const std::string& app_id,
                              delta::Transaction* transaction) {
  const auto read = [&](const std::string& id) -> std::optional<int64_t> {
    if (transaction != nullptr) return transaction->ReadTransactionVersion(id);
    const auto found = snapshot != nullptr ? snapshot->FindTransaction(id) : std::nullopt;
    return found ? std::optional(found->version) : std::nullopt;
  };
  const std::optional<int64_t> version = read(kVersionPrefix + app_id);
  const std::optional<int64_t> fingerprint = read(kFingerprintPrefix + app_id);
  const std::optional<int64_t> changes_left = read(kChangesLeftPrefix + app_id);

  ScriptRecord record{.version = read(app_id)};
  if (version && fingerprint && changes_left) record.mark = {*version, *fingerprint, *changes_left};
  return record;
}

void WriteScriptRecord(const ScriptRecord& record, const std::string& app_id,
                       delta::Transaction& transaction) {
  if (record.version) transaction.SetTransactionVersion(app_id, *record.version);
  if (!record.mark) return;
  transaction.SetTransactionVersion(kVersionPrefix + app_id, record.mark->version);
  transaction.SetTransactionVersion(kFingerprintPrefix + app_id, record.mark->fingerprint);
  transaction.SetTransactionVersion(kChangesLeftPrefix + app_id, record.mark->changes_left);
}

}  // namespace bayou::commands
