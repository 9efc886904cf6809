#include "engine/aligned_rows.h"

#include <utility>

#include "engine/direct_scan.h"

namespace bayou::engine {
namespace {

// How many rows in a run may be missing on one side, before the two sides lose their alignment.
constexpr size_t kLookahead = 32;

// The files of a set, each as a source of its own.
class SingleFiles {
 public:
  SingleFiles(FileSet set, Workers& workers)
      : set_(std::move(set)), files_(set_.select({}, workers)) {
    set_.select = nullptr;  // It holds all files, and would be copied for each.
  }

  size_t size() const { return files_.size(); }

  std::shared_ptr<const Source> SourceOf(size_t index) const {
    FileSet single = set_;
    single.select = [file = files_[index]](const Predicate&, Workers&) {
      return std::vector{file};
    };
    return MakeFileSource(std::move(single));
  }

 private:
  FileSet set_;
  std::vector<ScanFile> files_;
};

// Moves through the rows of one source, and notes which of a window's rows to keep.
class Side {
 public:
  Side(std::shared_ptr<const Source> source, int64_t sign, Workers& workers)
      : source_(std::move(source)),
        sign_(std::make_shared<Column>(Column::Repeat(TypeId::kInteger, sign, 1))),
        window_(source_->schema()) {
    scan_ = source_->Open(FirstColumns(source_->schema().size()), {}, workers);
  }

  const std::shared_ptr<const Column>& sign() const { return sign_; }
  bool ended() const { return ended_; }
  // The rows of the window that were neither kept nor dropped yet.
  size_t remaining() const { return window_.size - next_; }

  // Whether the row that is `ahead` rows on is identical to the next one of `other`.
  bool Matches(size_t ahead, const Side& other) const {
    if (ahead >= remaining()) return false;
    for (size_t i = 0; i < window_.columns.size(); ++i) {
      if (!Identical(window_.columns[i], next_ + ahead, other.window_.columns[i], other.next_)) {
        return false;
      }
    }
    return true;
  }

  void Drop() { ++next_; }

  void Keep(size_t count) {
    for (size_t i = 0; i < count; ++i) {
      kept_.push_back(next_++);
    }
  }

  // Moves to the next window, and returns the rows that were kept of this one.
  Batch Advance() {
    Batch kept = window_.EmptyCopy();
    if (!kept_.empty()) kept.AppendRows(window_, kept_);
    kept_.clear();
    next_ = 0;
    window_.Clear();
    while (!ended_ && !(reader_ && ReadWindow(*reader_, window_))) {
      ended_ = next_part_ == scan_->part_count();
      reader_ = ended_ ? nullptr : scan_->OpenPart(next_part_++);
    }
    return kept;
  }

 private:
  std::shared_ptr<const Source> source_;
  std::shared_ptr<const Column> sign_;
  std::unique_ptr<Scan> scan_;
  size_t next_part_ = 0;
  std::unique_ptr<PartReader> reader_;
  bool ended_ = false;
  Batch window_;
  uint32_t next_ = 0;
  std::vector<uint32_t> kept_;
};

class PairReader final : public PartReader {
 public:
  PairReader(std::shared_ptr<const Source> before, std::shared_ptr<const Source> after,
             std::span<const size_t> columns, Workers& workers)
      : columns_(columns),
        workers_(workers),
        before_(std::move(before), -1, workers),
        after_(std::move(after), 1, workers) {}

  size_t Next() override {
    while (!before_.ended() || !after_.ended()) {
      workers_.CheckCancelled();
      while (before_.remaining() > 0 && after_.remaining() > 0) {
        Step();
      }
      if (before_.ended()) after_.Keep(after_.remaining());
      if (after_.ended()) before_.Keep(before_.remaining());

      Side& side = before_.remaining() == 0 && !before_.ended() ? before_ : after_;
      rows_ = std::make_shared<Batch>(side.Advance());
      sign_ = side.sign();
      if (rows_->size > 0) return rows_->size;
    }
    return 0;
  }

  WindowValues Read(size_t column, std::span<const uint32_t>) override {
    const size_t position = columns_[column];
    if (position == rows_->columns.size()) return {sign_, WindowValues::Layout::kConstant};
    return {.column = {rows_, &rows_->columns[position]}};
  }

 private:
  void Step() {
    if (before_.Matches(0, after_)) {
      before_.Drop();
      after_.Drop();
      misses_ = 0;
      return;
    }
    // Where all rows differ, looking ahead would only cost time.
    const size_t reach = misses_++ < kLookahead ? kLookahead : 0;
    for (size_t ahead = 1; ahead <= reach; ++ahead) {
      if (before_.Matches(ahead, after_)) return before_.Keep(ahead);
      if (after_.Matches(ahead, before_)) return after_.Keep(ahead);
    }
    before_.Keep(1);
    after_.Keep(1);
  }

  std::span<const size_t> columns_;
  Workers& workers_;
  Side before_;
  Side after_;
  size_t misses_ = 0;  // Since the last match.
  std::shared_ptr<const Batch> rows_;
  std::shared_ptr<const Column> sign_;
};

class PairScan final : public Scan {
 public:
  PairScan(const FileSet& before, const FileSet& after, std::vector<size_t> columns,
           Workers& workers)
      : before_(before, workers),
        after_(after, workers),
        columns_(std::move(columns)),
        workers_(workers) {}

  size_t part_count() const override { return before_.size(); }

  std::unique_ptr<PartReader> OpenPart(size_t part) override {
    return std::make_unique<PairReader>(before_.SourceOf(part), after_.SourceOf(part), columns_,
                                        workers_);
  }

 private:
  SingleFiles before_;
  SingleFiles after_;
  std::vector<size_t> columns_;
  Workers& workers_;
};

class PairSource final : public Source {
 public:
  PairSource(FileSet before, FileSet after)
      : before_(std::move(before)), after_(std::move(after)), schema_(before_.schema) {
    schema_.push_back({"side", TypeId::kInteger, false});
  }

  const Schema& schema() const override { return schema_; }
  int64_t EstimateRows() const override { return after_.estimated_rows; }

  std::unique_ptr<Scan> Open(std::vector<size_t> columns, const Predicate&,
                             Workers& workers) const override {
    return std::make_unique<PairScan>(before_, after_, std::move(columns), workers);
  }

 private:
  FileSet before_;
  FileSet after_;
  Schema schema_;
};

}  // namespace

std::shared_ptr<const Source> CancelAlignedRows(FileSet before, FileSet after) {
  return std::make_shared<PairSource>(std::move(before), std::move(after));
}

}  // namespace bayou::engine
