#include "parquet/file_reader.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "parquet/format/fault.h"
#include "parquet/read/footer_statistics.h"
#include "parquet/read/inference.h"
#include "parquet/read/source_file.h"

namespace bayou::parquet {
namespace {

// `leaf` is null for a column that the file lacks.
std::optional<LeafStatistics> StatisticsOfFile(const SourceFile& file, const Node* leaf,
                                               const DataType& type) {
  LeafStatistics total;
  for (size_t group = 0; group < file.row_groups().size(); ++group) {
    const std::optional<LeafStatistics> chunk =
        leaf != nullptr ? ExactStatistics(file, group, *leaf, type)
                        : LeafStatistics{.null_count = file.row_groups()[group].count};
    if (!chunk) return std::nullopt;
    total.Merge(*chunk);
  }
  return total;
}

void AddStatistics(const SourceFile& file, const Node* parent, const Schema& fields,
                   const ColumnPath& prefix, FileStatistics& out) {
  for (const Field& field : fields) {
    const Node* node = parent != nullptr ? file.Find(*parent, field) : nullptr;
    ColumnPath path = prefix;
    path.push_back(field.name);
    if (field.type.id() == TypeId::kStruct) {
      AddStatistics(file, node, field.type.fields(), path, out);
    } else if (!field.type.is_nested()) {
      const std::optional<LeafStatistics> leaf = StatisticsOfFile(file, node, field.type);
      if (leaf) out.columns.push_back(leaf->ToColumn(std::move(path)));
    }
  }
}

}  // namespace

FileReader::FileReader(std::unique_ptr<store::InputFile> file, ColumnMatching matching)
    : source_(std::make_unique<SourceFile>(std::move(file), matching)) {}

FileReader::FileReader(FileReader&& other) noexcept = default;
FileReader& FileReader::operator=(FileReader&& other) noexcept = default;
FileReader::~FileReader() = default;

int64_t FileReader::row_count() const {
  return row_groups().empty() ? 0 : row_groups().back().first + row_groups().back().count;
}

const std::vector<RowRange>& FileReader::row_groups() const { return source_->row_groups(); }

Schema FileReader::InferSchema() const {
  return NamingFile(source_->path(), [&] { return InferFields(source_->footer().root); });
}

FileStatistics FileReader::FooterStatistics(const Schema& schema) const {
  FileStatistics statistics{.row_count = row_count()};
  NamingFile(source_->path(),
             [&] { AddStatistics(*source_, &source_->footer().root, schema, {}, statistics); });
  return statistics;
}

Batch FileReader::Read(const Schema& schema, RowRange rows) const {
  Batch batch(schema);
  for (size_t group = 0; group < row_groups().size(); ++group) {
    const RowRange& range = row_groups()[group];
    const int64_t first = std::max(rows.first, range.first);
    const int64_t end = std::min(rows.first + rows.count, range.first + range.count);
    if (first >= end) continue;
    for (size_t i = 0; i < schema.size(); ++i) {
      ColumnCursor cursor = OpenColumn(group, schema[i]);
      cursor.Skip(first - range.first);
      cursor.Read(end - first, batch.columns[i]);
    }
    batch.size += end - first;
  }
  if (batch.size != rows.count) FailInternally("rows outside a Parquet file were asked for");
  return batch;
}

Batch FileReader::Read(const Schema& schema, std::span<const int64_t> rows) const {
  Batch batch(schema);
  std::vector<uint32_t> chosen;
  for (size_t group = 0; group < row_groups().size(); ++group) {
    const RowRange& range = row_groups()[group];
    chosen.clear();
    for (; batch.size < rows.size() && rows[batch.size] < range.first + range.count; ++batch.size) {
      chosen.push_back(rows[batch.size] - range.first);
    }
    for (size_t i = 0; i < schema.size() && !chosen.empty(); ++i) {
      OpenColumn(group, schema[i]).ReadSelected(range.count, chosen, batch.columns[i]);
    }
  }
  if (batch.size != rows.size()) FailInternally("rows outside a Parquet file were asked for");
  return batch;
}

ColumnCursor FileReader::OpenColumn(size_t row_group, const Field& wanted) const {
  return {*source_, row_group, wanted};
}

std::optional<ColumnStatistics> FileReader::Bounds(size_t row_group, const Schema& schema,
                                                   const ColumnPath& path) const {
  return NamingFile(source_->path(), [&]() -> std::optional<ColumnStatistics> {
    const Node* node = &source_->footer().root;
    const Schema* fields = &schema;
    const DataType* type = nullptr;
    for (const std::string& name : path) {
      const auto field = std::ranges::find(*fields, name, &Field::name);
      if (field == fields->end() || (type && type->id() != TypeId::kStruct)) return std::nullopt;
      if (node != nullptr) node = source_->Find(*node, *field);
      type = &field->type;
      fields = &type->fields();
    }
    if (type == nullptr || type->is_nested()) return std::nullopt;

    std::optional<ColumnStatistics> bounds =
        node != nullptr ? SafeBounds(*source_, row_group, *node, *type)
                        : ColumnStatistics{.null_count = row_groups()[row_group].count};
    if (bounds) bounds->path = path;
    return bounds;
  });
}

}  // namespace bayou::parquet
