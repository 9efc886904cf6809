#include "engine/arrow_source.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "base/arrow_import.h"
#include "engine/arrow_stream.h"

namespace bayou::engine {
namespace {

constexpr int64_t kPartRows = 64 * kWindowRows;

struct Part {
  const ArrowArray* array;
  int64_t first;
  int64_t end;
};

class ArrowReader final : public PartReader {
 public:
  ArrowReader(const ArrowImporter& rows, Part part, std::span<const size_t> columns)
      : rows_(rows), part_(part), columns_(columns) {
    for (const size_t column : columns) {
      decoded_.emplace_back(rows.children()[column].field().type);
    }
  }

  size_t Next() override {
    part_.first += count_;
    count_ = std::min<int64_t>(kWindowRows, part_.end - part_.first);
    return count_;
  }

  WindowValues Read(size_t column, std::span<const uint32_t>) override {
    const std::shared_ptr<Column>& out = decoded_[column].Recycle();
    const size_t position = columns_[column];
    rows_.children()[position].Append(*part_.array->children[position],
                                      part_.array->offset + part_.first, count_, *out);
    return {.column = out};
  }

 private:
  const ArrowImporter& rows_;
  Part part_;
  std::span<const size_t> columns_;
  std::vector<WindowColumn> decoded_;
  int64_t count_ = 0;
};

class ArrowScan final : public Scan {
 public:
  ArrowScan(const ArrowImporter& rows, std::span<const Part> parts, std::vector<size_t> columns)
      : rows_(rows), parts_(parts), columns_(std::move(columns)) {}

  size_t part_count() const override { return parts_.size(); }

  std::unique_ptr<PartReader> OpenPart(size_t part) override {
    return std::make_unique<ArrowReader>(rows_, parts_[part], columns_);
  }

 private:
  const ArrowImporter& rows_;
  std::span<const Part> parts_;
  std::vector<size_t> columns_;
};

class ArrowSource final : public Source {
 public:
  explicit ArrowSource(ArrowStream& stream) : rows_(stream.importer()) {
    while (true) {
      ArrowArray& array = arrays_.emplace_back();
      if (!stream.Next(array)) break;
      for (int64_t first = 0; first < array.length; first += kPartRows) {
        parts_.push_back({&array, first, std::min(first + kPartRows, array.length)});
      }
      row_count_ += array.length;
    }
  }

  const Schema& schema() const override { return rows_.field().type.fields(); }
  int64_t EstimateRows() const override { return row_count_; }

  std::unique_ptr<Scan> Open(std::vector<size_t> columns, const Predicate&,
                             Workers&) const override {
    return std::make_unique<ArrowScan>(rows_, parts_, std::move(columns));
  }

 private:
  ArrowImporter rows_;
  std::deque<OwnedArrow<ArrowArray>> arrays_;
  std::vector<Part> parts_;
  int64_t row_count_ = 0;
};

}  // namespace

std::shared_ptr<const Source> MakeArrowSource(ArrowArrayStream& stream) {
  ArrowStream owned(stream);
  return std::make_shared<ArrowSource>(owned);
}

}  // namespace bayou::engine
