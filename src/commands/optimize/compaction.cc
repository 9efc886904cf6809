#include "commands/optimize/compaction.h"

#include <algorithm>
#include <utility>

#include "commands/optimize/bin_file.h"
#include "commands/write/stored_file.h"
#include "delta/data_file.h"
#include "parquet/row_group_copy.h"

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

bool CanCopy(const StoredFile& file, const FileFormat& format) {
  return file.dead_rows().empty() && format.tracking.empty() &&
         parquet::IsWorthCopying(file.reader(), format.options, 2 * format.row_group_bytes);
}

void AppendFiles(const Bin& share, const WritePlan& plan, BinFile& target, Workers& workers) {
  const FileFormat& format = plan.format;
  parquet::RowGroupEncoder encoder(format.schema, format.options);
  auto files = StoredFile::OpenEach(plan, share);
  for (size_t next = 0; next < share.size(); ++next) {
    const std::unique_ptr<const StoredFile> file = files.Take(next);
    if (CanCopy(*file, format)) {
      for (size_t i = 0; i < file->reader().row_groups().size(); ++i) {
        workers.CheckCancelled();
        target.Append(parquet::CopyRowGroup(file->reader(), i, format.schema, format.options));
      }
      continue;
    }
    file->ForEachLivePiece([&](std::span<const int64_t> rows) {
      workers.CheckCancelled();
      encoder.Append(file->ReadForRewrite(rows));
      if (format.IsFull(encoder)) target.Append(encoder.Finish());
    });
  }
  target.Append(encoder.Finish());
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
  const int64_t bytes = delta::TotalSize(bin);
  const std::vector<Bin> shares =
      Split(bin, std::clamp(bytes / workers.thread_count() + 1, kMinShareBytes, kMaxShareBytes));
  BinFile target(outputs, bin[0]);
  workers.ForEach(shares.size(),
                  [&](size_t i) { AppendFiles(shares[i], outputs.plan(), target, workers); });
  return target.Finish();
}

}  // namespace bayou::commands
