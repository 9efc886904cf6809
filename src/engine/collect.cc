#include "engine/collect.h"

#include <map>
#include <mutex>
#include <utility>

namespace bayou::engine {
namespace {

constexpr size_t kBatchBytes = 4 << 20;

struct Collected {
  std::mutex mutex;
  std::multimap<size_t, store::SpooledBatch> batches;  // Equal sequences keep their order.
};

class CollectingSink final : public Sink {
 public:
  CollectingSink(store::Spool& spool, Collected& collected, const Schema& schema)
      : spool_(spool), collected_(collected), pending_(schema) {}

  void Add(Batch& rows, size_t sequence) override {
    if (sequence != sequence_ || pending_.ByteSize() >= kBatchBytes) Finish();
    sequence_ = sequence;
    pending_.AppendRange(rows, 0, rows.size);
  }

  void Finish() override {
    if (pending_.size == 0) return;
    store::SpooledBatch batch = spool_.Put(std::exchange(pending_, pending_.EmptyCopy()));
    const std::lock_guard lock(collected_.mutex);
    collected_.batches.emplace(sequence_, std::move(batch));
  }

 private:
  store::Spool& spool_;
  Collected& collected_;
  Batch pending_;
  size_t sequence_ = 0;
};

}  // namespace

std::vector<store::SpooledBatch> Collect(Database& database, const Query& query,
                                         store::Spool& spool, Workers& workers) {
  Collected collected;
  const auto make_sink = [&] {
    return std::make_unique<CollectingSink>(spool, collected, query.schema);
  };
  database.Run(query, RowOrder::kKept, make_sink, workers);

  std::vector<store::SpooledBatch> batches;
  for (auto& [sequence, batch] : collected.batches) {
    batches.push_back(std::move(batch));
  }
  return batches;
}

}  // namespace bayou::engine
