#include "engine/spooled_source.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace bayou::engine {
namespace {

class BatchReader final : public PartReader {
 public:
  BatchReader(std::shared_ptr<const Batch> batch, std::span<const size_t> columns)
      : batch_(std::move(batch)), columns_(columns) {}

  size_t Next() override {
    first_ += count_;
    count_ = std::min(kWindowRows, batch_->size - first_);
    return count_;
  }

  WindowValues Read(size_t column, std::span<const uint32_t>) override {
    return {.column = {batch_, &batch_->columns[columns_[column]]}, .first = first_};
  }

 private:
  std::shared_ptr<const Batch> batch_;
  std::span<const size_t> columns_;
  size_t first_ = 0;
  size_t count_ = 0;
};

class SpooledScan final : public Scan {
 public:
  SpooledScan(std::span<const store::SpooledBatch> batches, std::vector<size_t> columns)
      : batches_(batches), columns_(std::move(columns)) {}

  size_t part_count() const override { return batches_.size(); }

  std::unique_ptr<PartReader> OpenPart(size_t part) override {
    return std::make_unique<BatchReader>(batches_[part].Load(), columns_);
  }

 private:
  std::span<const store::SpooledBatch> batches_;
  std::vector<size_t> columns_;
};

class SpooledSource final : public Source {
 public:
  SpooledSource(Schema schema, std::shared_ptr<store::Spool> spool,
                std::vector<store::SpooledBatch> batches)
      : schema_(std::move(schema)), spool_(std::move(spool)), batches_(std::move(batches)) {}

  const Schema& schema() const override { return schema_; }

  int64_t EstimateRows() const override {
    size_t rows = 0;
    for (const store::SpooledBatch& batch : batches_) {
      rows += batch.size();
    }
    return static_cast<int64_t>(rows);
  }

  std::unique_ptr<Scan> Open(std::vector<size_t> columns, const Predicate&,
                             Workers&) const override {
    return std::make_unique<SpooledScan>(batches_, std::move(columns));
  }

 private:
  Schema schema_;
  std::shared_ptr<store::Spool> spool_;
  std::vector<store::SpooledBatch> batches_;
};

}  // namespace

std::shared_ptr<const Source> MakeSpooledSource(Schema schema, std::shared_ptr<store::Spool> spool,
                                                std::vector<store::SpooledBatch> batches) {
  return std::make_shared<SpooledSource>(std::move(schema), std::move(spool), std::move(batches));
}

std::shared_ptr<const Source> MakeBatchSource(Schema schema, Batch batch) {
  auto unlimited = std::make_shared<MemoryBudget>(std::numeric_limits<size_t>::max());
  auto spool = std::make_shared<store::Spool>(std::move(unlimited), "");
  return MakeSpooledSource(std::move(schema), spool, {spool->Put(std::move(batch))});
}

}  // namespace bayou::engine
