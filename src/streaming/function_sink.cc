// foreachBatch. The ledger is kept beside a journal: a Delta table that never gets a row, and is
// there for its atomic commits. A batch is committed as planned before the function sees it, so
// that a retry, or a racing copy, gives the function the same rows under the same id.

#include <utility>

#include "base/calendar.h"
#include "base/error.h"
#include "base/text.h"
#include "streaming/entry_commit.h"
#include "streaming/sink.h"

namespace bayou::streaming {
namespace {

// Nobody else looks after the journal. The time of this file in it is that of its last VACUUM.
constexpr char kVacuumMark[] = "/_last_vacuum";
constexpr int64_t kMillisBetweenVacuums = int64_t{6} * 3600 * 1000;
constexpr char kRetention[] = "interval 1 day";

class FunctionSink final : public Sink {
 public:
  FunctionSink(SinkHost host, BatchFunction function, const std::optional<std::string>& folder)
      : host_(std::move(host)), function_(std::move(function)), is_temporary_(!folder) {
    const std::string root =
        folder ? *folder + "/journal"
               : Format("{}/bayou-journal-{}",
                        host_.session.resources().database->limits().spill_folder, RandomUuid());
    place_ = {.name = {"delta", root}, .root = root};
    CreateIfAbsent(host_, {.name = place_.name,
                           .columns = {{{"unused", TypeId::kBoolean}}},
                           .properties = {{"delta.logRetentionDuration", kRetention},
                                          {"delta.deletedFileRetentionDuration", kRetention}}});
  }

  ~FunctionSink() override {
    try {
      if (is_temporary_) host_.session.warehouse().store()->DeleteFolder(place_.root);
    } catch (const Error&) {
      return;  // It is litter in a temporary folder.
    }
  }

  const commands::TablePlace& place() const override { return place_; }

  Delivery Deliver(const MicroBatch& batch, Ledger& ledger) override {
    const int64_t batch_id = ledger.batch_id();
    if (!ledger.planned() && !Commit(Entry::Kind::kPlanned, batch, ledger, host_.workers)) {
      return {};
    }
    function_(commands::Execute(host_.session, {BatchQuery()}, {{kBatchView, batch.rows}}, 0),
              batch_id);

    // Work that is done is recorded even if the query has been stopped meanwhile.
    const bool is_ours = Commit(Entry::Kind::kDone, batch, ledger, std::make_shared<Workers>());
    if (is_ours) VacuumIfDue();
    return {.is_committed = is_ours};
  }

 private:
  void VacuumIfDue() {
    store::ObjectStore& store = *host_.session.warehouse().store();
    const std::string mark = place_.root + kVacuumMark;
    if (!vacuumed_millis_) {
      vacuumed_millis_ = store.Stat(mark).value_or(store::ObjectInfo()).modified_millis;
    }
    if (NowMillis() < *vacuumed_millis_ + kMillisBetweenVacuums) return;
    commands::Execute(host_.session, {ast::Vacuum{place_.name}}, {}, 0);
    store.Put(mark, {});
    vacuumed_millis_ = NowMillis();
  }

  bool Commit(Entry::Kind kind, const MicroBatch& batch, Ledger& ledger,
              const std::shared_ptr<Workers>& workers) {
    EntryCommit commit(host_, ledger, kind, batch.ranges);
    commands::CommitRecordAlone(host_.session, workers, place_.name, commit,
                                kind == Entry::Kind::kPlanned ? "PLAN BATCH" : "FINISH BATCH");
    return commit.delivery().is_committed;
  }

  const SinkHost host_;
  const BatchFunction function_;
  const bool is_temporary_;
  commands::TablePlace place_;
  std::optional<int64_t> vacuumed_millis_;
};

}  // namespace

std::unique_ptr<Sink> MakeFunctionSink(SinkHost host, BatchFunction function,
                                       const std::optional<std::string>& folder) {
  return std::make_unique<FunctionSink>(std::move(host), std::move(function), folder);
}

}  // namespace bayou::streaming
