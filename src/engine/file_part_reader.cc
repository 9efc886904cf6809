#include "engine/file_part_reader.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "parquet/column_cursor.h"
#include "parquet/prefetch.h"

namespace bayou::engine {
namespace {

using Kind = FileColumn::Kind;
using Layout = WindowValues::Layout;

// The rows that a reader stands on.
struct Window {
  size_t row_group = 0;
  int64_t first = 0;
  size_t count = 0;
};

// Produces one FileColumn of one file. It touches the file only for the windows that are read.
class ColumnProducer {
 public:
  ColumnProducer(const FileColumn& column, const DataType& type, const ScanFile& file,
                 const parquet::FileReader& reader)
      : column_(column),
        file_(file),
        reader_(reader),
        decoded_(column.kind == Kind::kStored ? column.stored.type : type) {
    for (size_t i = 0; i < column.fields.size(); ++i) {
      fields_.emplace_back(column.fields[i], type.fields()[i].type, file, reader);
    }
  }

  WindowValues Read(const Window& window, std::span<const uint32_t> chosen) {
    const std::shared_ptr<Column>& out = decoded_.Recycle();
    if (column_.kind == Kind::kConstant) {
      out->Append(file_.constants[column_.constant]);
      return {out, Layout::kConstant};
    }
    if (column_.kind == Kind::kStored) return ReadStored(window, chosen, out);
    if (column_.kind == Kind::kRowIndex && !chosen.empty()) {
      std::ranges::transform(chosen, out->values.Extend<int64_t>(chosen.size()),
                             [&](uint32_t row) { return window.first + row; });
      out->AppendNullFlags(nullptr, chosen.size());
      return {out, Layout::kChosen};
    }
    Append(window, *out);
    return {out};
  }

 private:
  WindowValues ReadStored(const Window& window, std::span<const uint32_t> chosen,
                          const std::shared_ptr<Column>& out) {
    parquet::ColumnCursor& cursor = Seek(window);
    // Only strings gain from staying dictionary-coded, and only if enough of them are wanted.
    const bool wants_many = chosen.empty() || chosen.size() >= window.count / 16;
    if (out->type == TypeId::kString && wants_many && cursor.ReadIndices(window.count, indices_)) {
      return {cursor.dictionary(), Layout::kDictionary, 0, indices_.As<uint32_t>()};
    }
    if (chosen.empty()) {
      cursor.Read(window.count, *out);
      return {out};
    }
    cursor.ReadSelected(window.count, chosen, *out);
    return {out, Layout::kChosen};
  }

  void Append(const Window& window, Column& out) {
    switch (column_.kind) {
      case Kind::kStored:
        return Seek(window).Read(window.count, out);
      case Kind::kConstant:
        out = Column::Repeat(out.type, file_.constants[column_.constant], window.count);
        return;
      case Kind::kRowIndex: {
        auto* positions = out.values.Extend<int64_t>(window.count);
        std::iota(positions, positions + window.count, window.first);
        return out.AppendNullFlags(nullptr, window.count);
      }
      case Kind::kStoredOrConstant:
      case Kind::kStoredOrOffset:
        Seek(window).Read(window.count, out);
        return FillTracking(window, out);
      case Kind::kStruct:
        for (size_t i = 0; i < fields_.size(); ++i) {
          fields_[i].Append(window, out.children[i]);
        }
        return out.AppendNullFlags(nullptr, window.count);
    }
  }

  void FillTracking(const Window& window, Column& out) const {
    const auto* base = std::get_if<int64_t>(&file_.constants[column_.constant]);
    if (base == nullptr) return;
    const int64_t step = column_.kind == Kind::kStoredOrOffset ? 1 : 0;
    FillNulls(out, [&](size_t row) { return *base + step * (window.first + row); });
  }

  // The cursor at the window's first row. The caller must move it past the window.
  parquet::ColumnCursor& Seek(const Window& window) {
    if (!cursor_ || row_group_ != window.row_group) {
      cursor_ = reader_.OpenColumn(window.row_group, column_.stored);
      row_group_ = window.row_group;
      position_ = reader_.row_groups()[row_group_].first;
    }
    cursor_->Skip(window.first - position_);
    position_ = window.first + static_cast<int64_t>(window.count);
    return *cursor_;
  }

  const FileColumn& column_;
  const ScanFile& file_;
  const parquet::FileReader& reader_;
  std::vector<ColumnProducer> fields_;
  WindowColumn decoded_;
  Buffer indices_;
  std::optional<parquet::ColumnCursor> cursor_;
  size_t row_group_ = 0;
  int64_t position_ = 0;
};

void AddStoredFields(const FileColumn& column, Schema& stored) {
  if (!column.stored.name.empty()) stored.push_back(column.stored);
  for (const FileColumn& field : column.fields) {
    AddStoredFields(field, stored);
  }
}

class FilePartReader final : public PartReader {
 public:
  FilePartReader(const FileSet& files, const ScanFile& file, std::span<const size_t> columns,
                 parquet::FileReader reader, std::vector<RowGroupSlice> slices)
      : reader_(std::move(reader)), slices_(std::move(slices)) {
    for (const size_t column : columns) {
      producers_.emplace_back(files.columns[column], files.schema[column].type, file, reader_);
    }
    if (parquet::IsCostlyToRead(reader_)) Prefetch(files, columns);
    if (file.hidden_rows && !slices_.empty()) {
      const int64_t first = slices_.front().rows.first;
      const parquet::RowRange& last = slices_.back().rows;
      hidden_rows_ = file.hidden_rows({first, last.first + last.count - first});
    }
  }

  size_t Next() override {
    if (slice_ < slices_.size() && slices_[slice_].rows.count == 0) {
      if (!prefetched_.empty()) prefetched_[slice_].reset();
      ++slice_;
    }
    if (slice_ == slices_.size()) return 0;

    parquet::RowRange& rest = slices_[slice_].rows;
    const int64_t count = std::min<int64_t>(rest.count, kWindowRows);
    window_ = {slices_[slice_].row_group, rest.first, static_cast<size_t>(count)};
    rest = {rest.first + count, rest.count - count};
    return count;
  }

  std::span<const uint32_t> Hidden() override {
    hidden_.clear();
    auto row = std::ranges::lower_bound(hidden_rows_, window_.first);
    for (; row != hidden_rows_.end() && *row - window_.first < window_.count; ++row) {
      hidden_.push_back(*row - window_.first);
    }
    return hidden_;
  }

  WindowValues Read(size_t column, std::span<const uint32_t> chosen) override {
    return producers_[column].Read(window_, chosen);
  }

 private:
  void Prefetch(const FileSet& files, std::span<const size_t> columns) {
    Schema stored;
    for (const size_t column : columns) {
      AddStoredFields(files.columns[column], stored);
    }
    for (const RowGroupSlice& slice : slices_) {
      prefetched_.push_back(parquet::Prefetch(reader_, slice.row_group, stored));
    }
  }

  parquet::FileReader reader_;
  std::vector<RowGroupSlice> slices_;          // The current one shrinks to what is left of it.
  std::vector<store::Prefetched> prefetched_;  // By slice, or empty.
  size_t slice_ = 0;
  Window window_;
  std::vector<ColumnProducer> producers_;
  std::vector<int64_t> hidden_rows_;
  std::vector<uint32_t> hidden_;
};

}  // namespace

std::unique_ptr<PartReader> ReadFilePart(const FileSet& files, const ScanFile& file,
                                         std::span<const size_t> columns,
                                         parquet::FileReader reader,
                                         std::vector<RowGroupSlice> slices) {
  return std::make_unique<FilePartReader>(files, file, columns, std::move(reader),
                                          std::move(slices));
}

}  // namespace bayou::engine
