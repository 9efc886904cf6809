#include "commands/optimize/compaction.h"

#include <algorithm>
#include <limits>
#include <mutex>
#include <utility>

#include "commands/write/stored_file.h"
#include "delta/data_file.h"

namespace bayou::commands {
namespace {

// Spark's maxDeletedRowsRatio of 0.05.
constexpr int64_t kRowsPerDeadRow = 20;
// The input of one thread's turn. Less would make the row groups small.
constexpr int64_t kMinShareBytes = 8 << 20;
constexpr int64_t kMaxShareBytes = 48 << 20;

bool HasManyDeadRows(const delta::DataFile& file) {
  return delta::DeletedRowCount(file) * kRowsPerDeadRow > delta::RowCount(file).value_or(0);
}

// Splits `files` into runs of at most `max_bytes`, or of one file.
std::vector<Bin> Split(const std::vector<delta::DataFile>& files, int64_t max_bytes) {
  std::vector<Bin> runs;
  int64_t bytes = 0;
  for (const delta::DataFile& file : files) {
    if (runs.empty() || bytes + file.size > max_bytes) {
      runs.emplace_back();
      bytes = 0;
    }
    runs.back().push_back(file);
    bytes += file.size;
  }
  return runs;
}

}  // namespace

std::vector<Bin> PackBins(const std::vector<delta::DataFile>& files, int64_t max_bytes) {
  // Small files first, so that a large one between them does not keep them apart.
  std::vector<delta::DataFile> ordered = files;
  std::ranges::stable_partition(ordered,
                                [&](const auto& file) { return file.size < max_bytes / 2; });
  std::vector<Bin> bins = Split(ordered, max_bytes);
  std::erase_if(bins, [](const Bin& bin) { return bin.size() == 1 && !HasManyDeadRows(bin[0]); });
  return bins;
}

std::vector<delta::DataFile> Compact(const Bin& bin, Outputs& outputs, Workers& workers) {
  const WritePlan& plan = outputs.plan();
  const FileLayout layout(plan, FileKind::kData, outputs.upload());
  FileSeries series(layout, delta::PartitionOf(*plan.table, bin[0], *plan.zone),
                    std::numeric_limits<int64_t>::max());
  std::mutex mutex;

  int64_t bytes = 0;
  for (const delta::DataFile& file : bin) {
    bytes += file.size;
  }
  const std::vector<Bin> shares =
      Split(bin, std::clamp(bytes / workers.thread_count() + 1, kMinShareBytes, kMaxShareBytes));
  workers.ForEach(shares.size(), [&](size_t i) {
    parquet::RowGroupEncoder encoder(plan.format.schema, plan.format.options);
    const auto flush = [&] {
      parquet::EncodedRowGroup row_group = encoder.Finish();
      const std::lock_guard lock(mutex);
      series.Append(std::move(row_group));
    };
    auto files = StoredFile::OpenEach(plan, shares[i]);
    for (size_t next = 0; next < shares[i].size(); ++next) {
      const std::unique_ptr<const StoredFile> file = files.Take(next);
      file->ForEachLivePiece([&](std::span<const int64_t> rows) {
        workers.CheckCancelled();
        encoder.Append(file->ReadForRewrite(rows));
        if (plan.format.IsFull(encoder)) flush();
      });
    }
    flush();
  });
  series.Close();
  return std::move(series.files());
}

}  // namespace bayou::commands
