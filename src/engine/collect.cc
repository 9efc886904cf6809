#include "engine/collect.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "base/heap.h"

namespace bayou::engine {
namespace {

// A thread's batches grow with the rows that it has seen: small results stay small and in many
// parts, and large ones get buffers that need not grow.
constexpr size_t kFirstBatchBytes = 1 << 20;
constexpr size_t kMaxBatchBytes = 64 << 20;
constexpr size_t kBatchGrowth = 8;

// Makes room in `column` for `factor` times what `sample` holds.
void ReserveLike(const Column& sample, size_t factor, Column& column) {
  // Strings vary, and a buffer that has to grow is copied.
  const size_t slack = HasOffsets(sample.type) ? factor / 8 : 0;
  column.values.Reserve(sample.values.size() * (factor + slack));
  if (HasOffsets(sample.type)) column.offsets.Reserve(sample.offsets.size() * factor);
  for (size_t i = 0; i < sample.children.size(); ++i) {
    ReserveLike(sample.children[i], factor + slack, column.children[i]);
  }
}

void PrepareToAppend(const Column& rows, Column& column) {
  MapAhead(column.values, column.values.size() + rows.values.size());
  MapAhead(column.offsets, column.offsets.size() + rows.offsets.size());
  for (size_t i = 0; i < rows.children.size(); ++i) {
    PrepareToAppend(rows.children[i], column.children[i]);
  }
}

struct Collected {
  std::mutex mutex;
  std::multimap<size_t, store::SpooledBatch> batches;  // Equal sequences keep their order.
};

class CollectingSink final : public Sink {
 public:
  CollectingSink(store::Spool& spool, Collected& collected, const Schema& schema, size_t max_bytes)
      : spool_(spool), collected_(collected), max_bytes_(max_bytes), pending_(schema) {}

  void Add(Batch& rows, size_t sequence) override {
    const size_t bytes = rows.ByteSize() + 1;
    if (sequence != sequence_ || pending_bytes_ + bytes > batch_bytes_) Finish();
    if (pending_.size == 0 && batch_bytes_ > kFirstBatchBytes) {
      for (size_t i = 0; i < rows.columns.size(); ++i) {
        ReserveLike(rows.columns[i], batch_bytes_ / bytes + 1, pending_.columns[i]);
      }
    }
    for (size_t i = 0; i < rows.columns.size(); ++i) {
      PrepareToAppend(rows.columns[i], pending_.columns[i]);
    }
    sequence_ = sequence;
    pending_.AppendRange(rows, 0, rows.size);
    pending_bytes_ += bytes;
  }

  void Finish() override {
    if (pending_.size == 0) return;
    batch_bytes_ =
        std::clamp(std::exchange(pending_bytes_, 0) * kBatchGrowth, kFirstBatchBytes, max_bytes_);
    store::SpooledBatch batch = spool_.Put(std::exchange(pending_, pending_.EmptyCopy()));
    const std::lock_guard lock(collected_.mutex);
    collected_.batches.emplace(sequence_, std::move(batch));
  }

 private:
  store::Spool& spool_;
  Collected& collected_;
  const size_t max_bytes_;
  size_t batch_bytes_ = kFirstBatchBytes;
  Batch pending_;
  size_t pending_bytes_ = 0;
  size_t sequence_ = 0;
};

}  // namespace

std::vector<store::SpooledBatch> Collect(Database& database, const Query& query,
                                         store::Spool& spool, Workers& workers) {
  const DatabaseLimits& limits = database.limits();
  const size_t max_bytes =
      std::clamp(limits.memory_bytes / 32 / limits.threads, kFirstBatchBytes, kMaxBatchBytes);
  Collected collected;
  const auto make_sink = [&] {
    return std::make_unique<CollectingSink>(spool, collected, query.schema, max_bytes);
  };
  database.Run(query, RowOrder::kKept, make_sink, workers);

  std::vector<store::SpooledBatch> batches;
  for (auto& [sequence, batch] : collected.batches) {
    batches.push_back(std::move(batch));
  }
  return batches;
}

}  // namespace bayou::engine
