#include "streaming/batch_rows.h"

#include <utility>

namespace bayou::streaming {
namespace {

using commands::View;
using Count = std::atomic<int64_t>;

struct ScanCount {
  void Add(int64_t rows) {
    const int64_t total = own += rows;
    int64_t known = *most;
    while (known < total && !most->compare_exchange_weak(known, total)) {
    }
  }

  std::shared_ptr<Count> most;  // Of all scans.
  Count own = 0;
};

class CountingReader final : public engine::PartReader {
 public:
  CountingReader(std::unique_ptr<PartReader> rows, ScanCount& count)
      : rows_(std::move(rows)), count_(count) {}

  size_t Next() override {
    const size_t size = rows_->Next();
    hidden_ = size > 0 ? rows_->Hidden() : std::span<const uint32_t>();
    count_.Add(static_cast<int64_t>(size - hidden_.size()));
    return size;
  }

  std::span<const uint32_t> Hidden() override { return hidden_; }

  engine::WindowValues Read(size_t column, std::span<const uint32_t> chosen) override {
    return rows_->Read(column, chosen);
  }

 private:
  std::unique_ptr<PartReader> rows_;
  ScanCount& count_;
  std::span<const uint32_t> hidden_;
};

class CountingScan final : public engine::Scan {
 public:
  CountingScan(std::unique_ptr<Scan> rows, std::shared_ptr<Count> most)
      : rows_(std::move(rows)), count_{std::move(most)} {}

  size_t part_count() const override { return rows_->part_count(); }

  std::unique_ptr<engine::PartReader> OpenPart(size_t part) override {
    return std::make_unique<CountingReader>(rows_->OpenPart(part), count_);
  }

 private:
  std::unique_ptr<Scan> rows_;
  ScanCount count_;
};

class CountingSource final : public engine::Source {
 public:
  CountingSource(std::shared_ptr<const Source> rows, std::shared_ptr<Count> most)
      : rows_(std::move(rows)), most_(std::move(most)) {}

  const Schema& schema() const override { return rows_->schema(); }
  int64_t EstimateRows() const override { return rows_->EstimateRows(); }

  std::unique_ptr<engine::Scan> Open(std::vector<size_t> columns, const Predicate& predicate,
                                     Workers& workers) const override {
    return std::make_unique<CountingScan>(rows_->Open(std::move(columns), predicate, workers),
                                          most_);
  }

 private:
  std::shared_ptr<const Source> rows_;
  std::shared_ptr<Count> most_;
};

}  // namespace

BatchRows::BatchRows(const Input& input, const Slice& slice)
    : count_(std::make_shared<Count>(0)),
      view_(std::make_shared<View>(
          View{.source = std::make_shared<CountingSource>(slice.rows, count_),
               .hidden_columns = input.hidden_columns()})) {}

}  // namespace bayou::streaming
