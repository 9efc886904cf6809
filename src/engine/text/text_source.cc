#include "engine/text/text_source.h"

#include <algorithm>
#include <utility>

#include "base/skipping.h"
#include "engine/text/inference.h"
#include "engine/text/text_file.h"

namespace bayou::engine {
namespace {

void AppendConstant(const FileColumn& column, const ScanFile& file, Column& out) {
  if (column.kind == FileColumn::Kind::kConstant) {
    return out.Append(file.constants[column.constant]);
  }
  for (size_t i = 0; i < column.fields.size(); ++i) {
    AppendConstant(column.fields[i], file, out.children[i]);
  }
  out.AppendNullFlags(nullptr, 1);
}

class TextReader final : public PartReader {
 public:
  TextReader(const FileSet& files, size_t stored_count, std::span<const size_t> columns,
             TextParts::Part part)
      : files_(files),
        columns_(columns),
        part_(std::move(part)),
        decoder_(part_.text().MakeDecoder()),
        targets_(stored_count),
        current_(columns.size()) {
    for (size_t i = 0; i < columns.size(); ++i) {
      recycled_.emplace_back(files.schema[columns[i]].type);
      if (IsStored(i)) continue;
      current_[i] = recycled_[i].Recycle();
      AppendConstant(files.columns[columns[i]], part_.file(), *current_[i]);
    }
  }

  size_t Next() override {
    first_ += kWindowRows;
    while (first_ >= decoded_) {
      if (!Decode()) return 0;
    }
    return std::min(kWindowRows, decoded_ - first_);
  }

  WindowValues Read(size_t column, std::span<const uint32_t>) override {
    if (!IsStored(column)) return {current_[column], WindowValues::Layout::kConstant};
    return {.column = current_[column], .first = first_};
  }

 private:
  bool IsStored(size_t column) const {
    return files_.columns[columns_[column]].kind == FileColumn::Kind::kStored;
  }

  // False at the part's end.
  bool Decode() {
    if (!block_) {
      block_ = part_.NextBlock();
      if (!block_) return false;
      decoder_->Start(*block_);
    }
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (!IsStored(i)) continue;
      current_[i].reset();
      current_[i] = recycled_[i].Recycle();
      targets_[columns_[i]] = current_[i].get();
    }
    const std::optional<size_t> count = decoder_->Decode(targets_);
    if (!count) block_.reset();
    first_ = 0;
    decoded_ = count.value_or(0);
    return true;
  }

  const FileSet& files_;
  std::span<const size_t> columns_;
  TextParts::Part part_;
  std::optional<Block> block_;
  std::unique_ptr<BlockDecoder> decoder_;
  std::vector<Column*> targets_;  // One for each stored column of the source.
  // These have one entry for each column of the scan.
  std::vector<WindowColumn> recycled_;
  std::vector<std::shared_ptr<Column>> current_;
  size_t first_ = 0;
  size_t decoded_ = 0;
};

class TextScan final : public Scan {
 public:
  TextScan(const FileSet& files, const TextFormat& format, const Schema& stored,
           std::vector<size_t> columns, std::vector<ScanFile> selected)
      : files_(files),
        stored_count_(stored.size()),
        columns_(std::move(columns)),
        parts_(*files.store, std::move(selected), format, stored) {}

  size_t part_count() const override { return parts_.size(); }

  std::unique_ptr<PartReader> OpenPart(size_t part) override {
    return std::make_unique<TextReader>(files_, stored_count_, columns_, parts_.Take(part));
  }

 private:
  const FileSet& files_;
  size_t stored_count_;
  std::vector<size_t> columns_;
  TextParts parts_;
};

class TextSource final : public Source {
 public:
  TextSource(FileSet files, TextFormat format)
      : files_(std::move(files)), format_(std::move(format)) {
    for (const FileColumn& column : files_.columns) {
      if (!column.stored.name.empty()) stored_.push_back(column.stored);
    }
  }

  const Schema& schema() const override { return files_.schema; }
  int64_t EstimateRows() const override { return files_.estimated_rows; }

  std::unique_ptr<Scan> Open(std::vector<size_t> columns, const Predicate& predicate,
                             Workers& workers) const override {
    std::vector<ScanFile> selected = files_.select(predicate, workers);
    std::erase_if(selected, [&](const ScanFile& file) {
      return !MayMatch(predicate, [&](const ColumnPath& path) {
        const FileColumn& column = files_.columns[FindField(files_.schema, path[0]).value()];
        if (column.kind != FileColumn::Kind::kConstant) return ColumnRange();
        return ColumnRange::Constant(file.constants[column.constant]);
      });
    });
    return std::make_unique<TextScan>(files_, format_, stored_, std::move(columns),
                                      std::move(selected));
  }

 private:
  FileSet files_;
  TextFormat format_;
  Schema stored_;
};

}  // namespace

std::shared_ptr<const Source> MakeTextSource(FileSet files, TextFormat format) {
  return std::make_shared<TextSource>(std::move(files), std::move(format));
}

Schema InferTextSchema(const std::shared_ptr<store::ObjectStore>& store,
                       const std::vector<ScanFile>& files, const TextFormat& format,
                       const Schema& expected, Workers& workers) {
  const auto infer = format.kind == TextFormat::Kind::kCsv ? InferCsvSchema : InferJsonSchema;
  return infer(store, files, format, expected, workers);
}

}  // namespace bayou::engine
