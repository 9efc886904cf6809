#include "commands/rerun/script_run.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "commands/rerun/script_marks.h"
#include "commands/write/table_write.h"

namespace bayou::commands {

// One statement of the script that changes a table.
class ScriptRun::Change final : public Job {
 public:
  Change(const ScriptRun& run, const ScriptStep& step) : run_(run), step_(step) {}

  bool IsDone(const OpenTable& table, delta::Transaction& transaction, Context&) override {
    return IsCoveredBy(ReadScriptRecord(table.snapshot.get(), run_.id_.app_id, &transaction));
  }

  void Record(TableWrite& write, delta::Operation&) override {
    ScriptRecord record;
    if (step_.is_last_for_table) record.version = run_.id_.version;
    const auto is_change = [](const ScriptStep& step) { return step.place.has_value(); };
    // A lone change cannot be half run.
    if (step_.changes_left > 0 || std::ranges::count_if(run_.steps_, is_change) > 1) {
      record.mark = {run_.id_.version, run_.fingerprint_, step_.changes_left};
    }
    WriteScriptRecord(record, run_.id_.app_id, write.transaction());
  }

  bool IsCoveredBy(const ScriptRecord& record) const {
    const int64_t version = run_.id_.version;
    if (record.version >= version) return true;
    if (!record.mark || record.mark->version != version) {
      return record.mark && record.mark->version > version;
    }
    if (record.mark->fingerprint != run_.fingerprint_) FailAsEdited(run_.id_, *step_.place);
    return record.mark->changes_left <= step_.changes_left;
  }

  // Whether the table says so now. One that lacks its name still needs the statement to give that.
  bool HasRun() const {
    Context context(run_.session_);
    const OpenTable table = context.FindTable(context.Locate(*TargetOf(step_.statement)));
    return IsCoveredBy(ReadScriptRecord(table.snapshot.get(), run_.id_.app_id, nullptr));
  }

  [[noreturn]] static void FailAsEdited(const TransactionId& id, const TablePlace& place) {
    Fail("SCRIPT_CHANGED",
         "A script with other statements or parameters has begun version {} of '{}' on {}. Finish "
         "it as it was, or run what is left to do under a higher version.",
         id.version, id.app_id, place.ToString());
  }

 private:
  const ScriptRun& run_;
  const ScriptStep& step_;
};

ScriptRun::ScriptRun(SessionState& session, std::vector<ScriptStep> steps, Views bound,
                     TransactionId id, int64_t fingerprint)
    : session_(session),
      steps_(std::move(steps)),
      bound_(std::move(bound)),
      id_(std::move(id)),
      fingerprint_(fingerprint) {
  Survey();
}

void ScriptRun::Survey() {
  Context context(session_);
  const TablePlace* begun_by_other = nullptr;
  bool has_other_finished = false;
  bool has_work = false;
  for (size_t i = 0; i < steps_.size(); ++i) {
    if (!steps_[i].place) continue;
    const TablePlace& place = *steps_[i].place;
    const ScriptRecord record =
        ReadScriptRecord(context.FindTable(place).snapshot.get(), id_.app_id, nullptr);
    const bool is_marked = record.mark && record.mark->version == id_.version;
    if (is_marked && record.mark->fingerprint != fingerprint_) {
      begun_by_other = &place;
      has_other_finished |= record.mark->changes_left == 0;
    }

    // A run that was killed just after it made a table at a LOCATION has yet to name it.
    const bool is_done = context.warehouse().Locate(place.name, {}).root == place.root &&
                         Change(*this, steps_[i]).IsCoveredBy(record);
    has_work |= !is_done;
    is_finished_ = !has_work;
    if (is_done && is_marked && !has_work) resume_at_ = i + 1;
  }
  if (begun_by_other != nullptr && !(has_other_finished && is_finished_)) {
    Change::FailAsEdited(id_, *begun_by_other);
  }
}

Outcome ScriptRun::Run(size_t index, const Invocation& invocation) {
  const ScriptStep& step = steps_.at(index);
  if (index < resume_at_ && !step.sets_up_session) return Skipped();
  if (step.place) return RunChange(step, invocation);
  return Execute(session_, step.statement, bound_, 0, invocation);
}

Outcome ScriptRun::RunChange(const ScriptStep& step, Invocation invocation) {
  const auto variables = session_.variables();
  if (variables->settings.Find(kTxnAppId) || variables->settings.Find(kTxnVersion)) {
    Fail("DELTA_INVALID_IDEMPOTENT_WRITES_OPTIONS",
         "The script has a transaction id, so the settings {} and {} must not be set.", kTxnAppId,
         kTxnVersion);
  }

  Change change(*this, step);
  if (change.HasRun()) return Skipped();
  invocation.job = &change;
  Outcome outcome;
  try {
    outcome = Execute(session_, step.statement, bound_, 0, invocation);
  } catch (const Error& error) {
    // A racing copy may have got there first, and made the table or the column.
    if (error.error_class() != "OPERATION_CANCELED" && change.HasRun()) return Skipped();
    throw;
  }
  // Some statements, such as VACUUM, make no commit that could carry the record.
  if (step.is_last_for_table && !invocation.dry_run) {
    CommitRecordAlone(session_, invocation.workers, *TargetOf(step.statement), change,
                      "SET TRANSACTION");
  }
  return outcome;
}

Outcome ScriptRun::Skipped() { return OutcomeOf(TableWrite::Skipped({})); }

}  // namespace bayou::commands
