#include "engine/composed_source.h"

#include <utility>

#include "base/skipping.h"
#include "engine/source_files.h"

namespace bayou::engine {
namespace {

class PickedSource final : public Source {
 public:
  PickedSource(SourcePtr source, std::vector<size_t> columns)
      : source_(std::move(source)), columns_(std::move(columns)) {
    for (const size_t column : columns_) {
      schema_.push_back(source_->schema()[column]);
    }
  }

  const Schema& schema() const override { return schema_; }
  int64_t EstimateRows() const override { return source_->EstimateRows(); }

  std::unique_ptr<Scan> Open(std::vector<size_t> columns, const Predicate& predicate,
                             Workers& workers) const override {
    for (size_t& column : columns) {
      column = columns_[column];
    }
    return source_->Open(std::move(columns), predicate, workers);
  }

  std::optional<FileSet> PickFiles() const {
    const std::optional<FileSet> whole = FilesOf(*source_);
    if (!whole) return std::nullopt;
    FileSet files{whole->store, schema_, {}, whole->matching, whole->estimated_rows};
    for (const size_t column : columns_) {
      files.columns.push_back(whole->columns[column]);
    }
    // The predicate of the whole may name columns that are not picked.
    files.select = [whole](const Predicate& wanted, Workers& workers) {
      return whole->select(Both(wanted, whole->predicate), workers);
    };
    return files;
  }

 private:
  SourcePtr source_;
  std::vector<size_t> columns_;
  Schema schema_;
};

class ConcatenatedScan final : public Scan {
 public:
  void Append(std::unique_ptr<Scan> scan) {
    for (size_t part = 0; part < scan->part_count(); ++part) {
      parts_.emplace_back(scan.get(), part);
    }
    scans_.push_back(std::move(scan));
  }

  size_t part_count() const override { return parts_.size(); }

  std::unique_ptr<PartReader> OpenPart(size_t part) override {
    return parts_[part].first->OpenPart(parts_[part].second);
  }

 private:
  std::vector<std::unique_ptr<Scan>> scans_;
  std::vector<std::pair<Scan*, size_t>> parts_;
};

class ConcatenatedSource final : public Source {
 public:
  explicit ConcatenatedSource(std::vector<SourcePtr> sources) : sources_(std::move(sources)) {}

  const Schema& schema() const override { return sources_[0]->schema(); }

  int64_t EstimateRows() const override {
    int64_t rows = 0;
    for (const SourcePtr& source : sources_) {
      rows += source->EstimateRows();
    }
    return rows;
  }

  std::unique_ptr<Scan> Open(std::vector<size_t> columns, const Predicate& predicate,
                             Workers& workers) const override {
    auto scan = std::make_unique<ConcatenatedScan>();
    for (const SourcePtr& source : sources_) {
      scan->Append(source->Open(columns, predicate, workers));
    }
    return scan;
  }

 private:
  std::vector<SourcePtr> sources_;
};

}  // namespace

SourcePtr PickColumns(SourcePtr source, std::vector<size_t> columns) {
  return std::make_shared<PickedSource>(std::move(source), std::move(columns));
}

SourcePtr Concatenate(std::vector<SourcePtr> sources) {
  return std::make_shared<ConcatenatedSource>(std::move(sources));
}

std::optional<FileSet> FilesOf(const Source& source) {
  if (const FileSet* files = DirectFilesOf(source)) return *files;
  const auto* picked = dynamic_cast<const PickedSource*>(&source);
  return picked != nullptr ? picked->PickFiles() : std::nullopt;
}

}  // namespace bayou::engine
