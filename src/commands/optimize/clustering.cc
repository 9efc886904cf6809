#include "commands/optimize/clustering.h"

#include <algorithm>
#include <deque>
#include <iterator>
#include <mutex>
#include <random>
#include <utility>

#include "commands/optimize/bin_file.h"
#include "commands/optimize/curve_range.h"
#include "commands/optimize/z_curve.h"
#include "commands/write/stored_file.h"
#include "delta/data_file.h"

namespace bayou::commands {
namespace {

constexpr int64_t kSampleRows = 1 << 16;
// Of the old files. Smaller row groups are skipped more precisely, but compress less.
constexpr int64_t kRangeBytes = 32 << 20;

// The field that `path` leads to inside its first step, `column`.
const Column* FieldAt(const Column* column, const FieldPath& path) {
  for (const size_t position : std::span(path).subspan(1)) {
    column = &column->children[position];
  }
  return column;
}

class Clustering {
 public:
  Clustering(const Bin& bin, std::span<const FieldPath> dimensions, int64_t file_bytes,
             Outputs& outputs, Context& context)
      : bin_(bin),
        dimensions_(dimensions),
        outputs_(outputs),
        plan_(outputs.plan()),
        workers_(context.workers()),
        bytes_(delta::TotalSize(bin)),
        file_count_(std::max<int64_t>(bytes_ / file_bytes, 1)),
        ranges_per_file_(bytes_ / file_count_ / kRangeBytes + 1) {
    for (int64_t i = 0; i < file_count_ * ranges_per_file_; ++i) {
      ranges_.emplace_back(plan_.format, *context.resources().spool_budget, *context.spool());
    }
  }

  std::vector<delta::DataFile> Run() {
    const Batch sample = Sample();
    if (sample.size == 0) return {};
    const ZCurve curve(sample);
    CutCurve(curve, sample);
    auto files = StoredFile::OpenEach(plan_, bin_);
    workers_.ForEach(bin_.size(), [&](size_t i) { Distribute(*files.Take(i), curve); });

    std::vector<delta::DataFile> written;
    workers_.ForEach(file_count_, [&](size_t i) {
      std::vector<delta::DataFile> files = WriteFile(i);
      const std::lock_guard lock(mutex_);
      std::ranges::move(files, std::back_inserter(written));
    });
    return written;
  }

 private:
  Batch Sample() {
    Batch sample;
    store::ForEachRequest(plan_.folder.root(), workers_, bin_.size(), [&](size_t i) {
      const StoredFile file(plan_, bin_[i]);
      const int64_t count = file.reader().row_count();
      const int64_t wanted = static_cast<int64_t>(Int128{kSampleRows} * bin_[i].size / bytes_) + 1;
      const int64_t step = std::max<int64_t>(count / wanted, 1);
      // A fixed stride could fall in step with a pattern in the data.
      std::minstd_rand random(i + 1);
      std::vector<int64_t> rows;
      for (int64_t first = 0; first + step <= count; first += step) {
        rows.push_back(first + static_cast<int64_t>(random() % step));
      }

      Batch part;
      part.size = rows.size();
      for (const FieldPath& path : dimensions_) {
        const Column column = file.ReadColumn(path[0], rows);
        part.columns.push_back(*FieldAt(&column, path));
      }
      const std::lock_guard lock(mutex_);
      if (sample.columns.empty()) sample = part.EmptyCopy();
      sample.AppendRange(part, 0, part.size);
    });
    return sample;
  }

  void CutCurve(const ZCurve& curve, const Batch& sample) {
    std::vector<const Column*> columns;
    for (const Column& column : sample.columns) {
      columns.push_back(&column);
    }
    std::vector<uint64_t> positions = curve.Positions(columns);
    std::ranges::sort(positions);
    for (size_t i = 1; i < ranges_.size(); ++i) {
      cuts_.push_back(positions[i * positions.size() / ranges_.size()]);
    }
  }

  void Distribute(const StoredFile& file, const ZCurve& curve) {
    const std::vector<size_t>& stored = plan_.format.stored_columns;
    file.ForEachLivePiece([&](std::span<const int64_t> rows) {
      workers_.CheckCancelled();
      const Batch batch = file.ReadForRewrite(rows);
      std::vector<const Column*> columns;
      for (const FieldPath& path : dimensions_) {
        const size_t position = std::ranges::find(stored, path[0]) - stored.begin();
        columns.push_back(FieldAt(&batch.columns[position], path));
      }

      std::vector<std::vector<uint32_t>> members(ranges_.size());
      const std::vector<uint64_t> positions = curve.Positions(columns);
      for (uint32_t row = 0; row < batch.size; ++row) {
        members[std::ranges::upper_bound(cuts_, positions[row]) - cuts_.begin()].push_back(row);
      }
      for (size_t range = 0; range < members.size(); ++range) {
        if (members[range].empty()) continue;
        Batch share = batch.EmptyCopy();
        share.AppendRows(batch, members[range]);
        ranges_[range].Add(std::move(share));
      }
    });
  }

  std::vector<delta::DataFile> WriteFile(size_t number) {
    BinFile target(outputs_, bin_[0]);
    workers_.ForEach(ranges_per_file_,
                     [&](size_t i) { ranges_[number * ranges_per_file_ + i].MoveTo(target); });
    return target.Finish();
  }

  const Bin& bin_;
  std::span<const FieldPath> dimensions_;
  Outputs& outputs_;
  const WritePlan& plan_;
  Workers& workers_;
  const int64_t bytes_;
  const int64_t file_count_;
  const int64_t ranges_per_file_;
  std::vector<uint64_t> cuts_;  // Where each range but the first begins.
  std::mutex mutex_;
  std::deque<CurveRange> ranges_;
};

}  // namespace

std::vector<delta::DataFile> Cluster(const Bin& bin, std::span<const FieldPath> dimensions,
                                     int64_t file_bytes, Outputs& outputs, Context& context) {
  return Clustering(bin, dimensions, file_bytes, outputs, context).Run();
}

}  // namespace bayou::commands
