#include "commands/write/row_writer.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "commands/write/partitioning.h"

namespace bayou::commands {
namespace {

// A thread gathers this much before it starts a file of its own, or sorts its rows by partition.
constexpr size_t kUnpartitionedStagingBytes = 4 << 20;
constexpr size_t kPartitionedStagingBytes = 16 << 20;
// Beyond this, a partition's file ends with its row group, to stay clear of the limit on open
// files.
constexpr int kMaxOpenPartitions = 256;
// In a cloud, an open file also holds the part that it is filling.
constexpr size_t kRemoteFileBytes = 8 << 20;

int MaxOpenPartitions(const WritePlan& plan) {
  if (!store::IsUrl(plan.folder.root())) return kMaxOpenPartitions;
  return static_cast<int>(
      std::min<size_t>(plan.format.thread_memory / kRemoteFileBytes, kMaxOpenPartitions));
}

}  // namespace

class RowWriter::Lane {
 public:
  explicit Lane(RowWriter& writer)
      : writer_(writer),
        staged_(writer.layout_.row_schema),
        series_(writer.layout_, {}, writer.layout_.plan.format.target_bytes) {}

  void Add(const Batch& rows) {
    if (encoder_) return Encode(rows);

    const FileLayout& layout = writer_.layout_;
    staged_.AppendRange(rows, 0, rows.size);
    if (!layout.plan.table->partition_columns().empty()) {
      if (staged_.ByteSize() < kPartitionedStagingBytes) return;
      writer_.Distribute(staged_);
      staged_.Clear();
    } else if (staged_.ByteSize() >= kUnpartitionedStagingBytes) {
      encoder_.emplace(layout.file_schema, layout.plan.format.options);
      Encode(std::exchange(staged_, {}));
    }
  }

  void Finish() {
    if (!encoder_) return writer_.Distribute(std::exchange(staged_, {}));
    series_.Append(encoder_->Finish());
    series_.Close();
    encoder_.reset();
  }

  FileSeries& series() { return series_; }

 private:
  void Encode(const Batch& rows) {
    encoder_->Append(rows);
    if (writer_.layout_.plan.format.IsFull(*encoder_)) series_.Append(encoder_->Finish());
  }

  RowWriter& writer_;
  Batch staged_;
  std::optional<parquet::RowGroupEncoder> encoder_;
  FileSeries series_;
};

struct RowWriter::Partition {
  Partition(const FileLayout& layout, std::vector<Value> values)
      : series(layout, std::move(values), layout.plan.format.target_bytes) {}

  std::mutex mutex;
  std::vector<store::SpooledBatch> waiting;
  size_t waiting_bytes = 0;
  FileSeries series;
};

RowWriter::Lease::Lease(RowWriter& writer) : writer_(writer), lane_(writer.TakeLane()) {}

RowWriter::Lease::~Lease() {
  const std::lock_guard lock(writer_.mutex_);
  writer_.idle_lanes_.push_back(&lane_);
}

void RowWriter::Lease::Add(const Batch& rows) { lane_.Add(rows); }

RowWriter::RowWriter(FileLayout layout, store::Spool& spool)
    : layout_(std::move(layout)), spool_(spool) {}

RowWriter::~RowWriter() = default;

RowWriter::Lane& RowWriter::TakeLane() {
  const std::lock_guard lock(mutex_);
  if (idle_lanes_.empty()) return *lanes_.emplace_back(std::make_unique<Lane>(*this));
  Lane& lane = *idle_lanes_.back();
  idle_lanes_.pop_back();
  return lane;
}

void RowWriter::Distribute(const Batch& rows) {
  for (auto& [key, group] : GroupByPartition(rows, layout_.plan.table->partition_columns())) {
    Batch stored;
    stored.size = group.rows.size();
    for (const size_t column : layout_.stored_columns) {
      stored.columns.emplace_back(rows.columns[column].type)
          .AppendRows(rows.columns[column], group.rows);
    }
    const size_t bytes = stored.ByteSize();
    store::SpooledBatch spooled = spool_.Put(std::move(stored));

    Partition& partition = FindPartition(key, std::move(group.values));
    std::unique_lock lock(partition.mutex);
    partition.waiting.push_back(std::move(spooled));
    partition.waiting_bytes += bytes;
    if (partition.waiting_bytes < layout_.plan.format.row_group_bytes / 2) continue;

    partition.waiting_bytes = 0;
    std::vector<store::SpooledBatch> batches = std::exchange(partition.waiting, {});
    lock.unlock();
    Encode(partition, std::move(batches));
  }
}

RowWriter::Partition& RowWriter::FindPartition(const std::string& key, std::vector<Value> values) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Partition>& partition = partitions_[key];
  if (!partition) partition = std::make_unique<Partition>(layout_, std::move(values));
  return *partition;
}

void RowWriter::Encode(Partition& partition, std::vector<store::SpooledBatch> batches) {
  parquet::RowGroupEncoder encoder(layout_.file_schema, layout_.plan.format.options);
  for (store::SpooledBatch& batch : batches) {
    encoder.Append(*std::exchange(batch, {}).Load());
  }
  parquet::EncodedRowGroup row_group = encoder.Finish();

  const std::lock_guard lock(partition.mutex);
  FileSeries& series = partition.series;
  if (series.is_open()) --open_partitions_;
  series.Append(std::move(row_group));
  if (open_partitions_ >= MaxOpenPartitions(layout_.plan)) series.Close();
  if (series.is_open()) ++open_partitions_;
}

std::vector<delta::DataFile> RowWriter::Finish(Workers& workers) {
  workers.ForEach(lanes_.size(), [&](size_t i) { lanes_[i]->Finish(); });

  std::vector<Partition*> partitions;
  for (const auto& [key, partition] : partitions_) {
    partitions.push_back(partition.get());
  }
  workers.ForEach(partitions.size(), [&](size_t i) {
    Encode(*partitions[i], std::move(partitions[i]->waiting));
    partitions[i]->series.Close();
  });

  std::vector<delta::DataFile> files;
  for (const std::unique_ptr<Lane>& lane : lanes_) {
    std::ranges::move(lane->series().files(), std::back_inserter(files));
  }
  for (Partition* partition : partitions) {
    std::ranges::move(partition->series.files(), std::back_inserter(files));
  }
  return files;
}

}  // namespace bayou::commands
