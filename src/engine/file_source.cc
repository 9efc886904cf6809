#include "engine/file_source.h"

#include <algorithm>
#include <utility>

#include "base/skipping.h"
#include "engine/file_part_reader.h"
#include "engine/source_files.h"
#include "store/read_ahead.h"

namespace bayou::engine {
namespace {

// Files are split only until each thread has this many parts, as a part costs a footer, and maybe
// the dictionaries of a row group.
constexpr size_t kPartsPerThread = 8;
constexpr int64_t kMinPartBytes = 4 << 20;
constexpr int64_t kMinRemotePartBytes = 32 << 20;

// The `index`th of `count` shares of a file.
struct Part {
  size_t file = 0;
  int64_t index = 0;
  int64_t count = 1;
};

std::vector<Part> Split(const std::vector<ScanFile>& files, const Workers& workers) {
  const size_t wanted = workers.thread_count() == 1 ? 1 : kPartsPerThread * workers.thread_count();
  int64_t bytes = 0;
  for (const ScanFile& file : files) {
    // A log can claim any size.
    bytes += std::clamp<int64_t>(file.size, 0, INT64_MAX - bytes);
  }
  std::vector<Part> parts;
  for (size_t file = 0; file < files.size(); ++file) {
    const int64_t part_bytes = std::max<int64_t>(
        store::IsUrl(files[file].path) ? kMinRemotePartBytes : kMinPartBytes, bytes / wanted);
    const int64_t count = std::max<int64_t>(files[file].size / part_bytes, 1);
    for (int64_t index = 0; index < count; ++index) {
      parts.push_back({file, index, count});
    }
  }
  return parts;
}

// The rows of a part. Where a file has enough row groups, each goes whole to one part. So it
// does in a remote file, where each part would download the pages before its own.
std::vector<RowGroupSlice> SlicesOf(const parquet::FileReader& reader, const Part& part,
                                    bool is_remote) {
  const int64_t begin = reader.row_count() / part.count * part.index;
  const int64_t end =
      part.index + 1 == part.count ? reader.row_count() : begin + reader.row_count() / part.count;
  const std::vector<parquet::RowRange>& groups = reader.row_groups();
  std::vector<RowGroupSlice> slices;
  for (size_t i = 0; i < groups.size(); ++i) {
    const int64_t first = std::max(groups[i].first, begin);
    const int64_t count = std::min(groups[i].first + groups[i].count, end) - first;
    const int64_t middle = groups[i].first + groups[i].count / 2;
    if (std::ssize(groups) < part.count && !is_remote) {
      if (count > 0) slices.push_back({i, {first, count}});
    } else if (middle >= begin && middle < end) {
      slices.push_back({i, groups[i]});
    }
  }
  return slices;
}

class FileScan final : public Scan {
 public:
  FileScan(const FileSet& files, std::vector<size_t> columns, Predicate predicate, Workers& workers)
      : files_(files),
        columns_(std::move(columns)),
        predicate_(std::move(predicate)),
        selected_(files.select(predicate_, workers)),
        parts_(Split(selected_, workers)),
        opened_(selected_.empty() ? "" : selected_[0].path, parts_.size(),
                [this](size_t part) { return Open(parts_[part]); }) {}

  size_t part_count() const override { return parts_.size(); }

  std::unique_ptr<PartReader> OpenPart(size_t part) override { return opened_.Take(part); }

 private:
  std::unique_ptr<PartReader> Open(const Part& part) const {
    const ScanFile& file = selected_[part.file];
    parquet::FileReader reader(files_.store->Open(file.path, file.size), files_.matching);
    std::vector<RowGroupSlice> slices = SlicesOf(reader, part, store::IsUrl(file.path));
    std::erase_if(slices, [&](const RowGroupSlice& slice) {
      return !MayMatch(predicate_, [&](const ColumnPath& path) {
        return RangeOf(path, file, reader, slice.row_group);
      });
    });
    return ReadFilePart(files_, file, columns_, std::move(reader), std::move(slices));
  }

  ColumnRange RangeOf(const ColumnPath& path, const ScanFile& file,
                      const parquet::FileReader& reader, size_t row_group) const {
    const size_t position = FindField(files_.schema, path[0]).value();
    const FileColumn& column = files_.columns[position];
    if (column.kind == FileColumn::Kind::kConstant) {
      return ColumnRange::Constant(file.constants[column.constant]);
    }
    if (column.kind != FileColumn::Kind::kStored) return {};

    const Field* logical = &files_.schema[position];
    const Field* physical = &column.stored;
    ColumnPath physical_path = {physical->name};
    for (const std::string& name : std::span(path).subspan(1)) {
      const size_t child = FindField(logical->type.fields(), name).value();
      logical = &logical->type.fields()[child];
      physical = &physical->type.fields()[child];
      physical_path.push_back(physical->name);
    }
    if (physical->type.is_nested()) return {};

    const auto bounds = reader.Bounds(row_group, {column.stored}, physical_path);
    if (!bounds) return {};
    if (IsNull(bounds->min)) return ColumnRange::Constant({});
    return {.may_be_null = bounds->null_count != 0, .min = bounds->min, .max = bounds->max};
  }

  const FileSet& files_;
  std::vector<size_t> columns_;
  Predicate predicate_;
  std::vector<ScanFile> selected_;
  std::vector<Part> parts_;
  store::ReadAhead<std::unique_ptr<PartReader>> opened_;
};

class FileSource final : public Source {
 public:
  explicit FileSource(FileSet files) : files_(std::move(files)) {}

  const FileSet& files() const { return files_; }
  const Schema& schema() const override { return files_.schema; }
  int64_t EstimateRows() const override { return files_.estimated_rows; }

  std::unique_ptr<Scan> Open(std::vector<size_t> columns, const Predicate& predicate,
                             Workers& workers) const override {
    return std::make_unique<FileScan>(files_, std::move(columns), Both(predicate, files_.predicate),
                                      workers);
  }

 private:
  FileSet files_;
};

}  // namespace

std::shared_ptr<const Source> MakeFileSource(FileSet files) {
  return std::make_shared<FileSource>(std::move(files));
}

const FileSet* DirectFilesOf(const Source& source) {
  const auto* files = dynamic_cast<const FileSource*>(&source);
  return files != nullptr ? &files->files() : nullptr;
}

}  // namespace bayou::engine
