#include "parquet/column_cursor.h"

#include <utility>

#include "parquet/read/field_reader.h"

namespace bayou::parquet {

ColumnCursor::ColumnCursor(const SourceFile& file, size_t row_group, const Field& wanted)
    : file_(&file) {
  NamingFile(file.path(), [&] {
    if (const Node* node = file.Find(file.footer().root, wanted)) {
      reader_ = std::make_unique<FieldReader>(file, row_group, *node, wanted.type);
    }
  });
}

ColumnCursor::ColumnCursor(ColumnCursor&& other) noexcept = default;
ColumnCursor& ColumnCursor::operator=(ColumnCursor&& other) noexcept = default;
ColumnCursor::~ColumnCursor() = default;

void ColumnCursor::CatchUp() {
  if (skipped_ > 0) reader_->Skip(std::exchange(skipped_, 0));
}

void ColumnCursor::Read(size_t rows, Column& out) {
  if (rows == 0) return;
  if (!reader_) return out.AppendNulls(rows);
  NamingFile(file_->path(), [&] {
    CatchUp();
    const size_t size = out.size + rows;
    reader_->Read({.count = rows}, out);
    Expect(out.size == size, "the levels of a nested column are inconsistent");
  });
}

void ColumnCursor::ReadSelected(size_t rows, std::span<const uint32_t> chosen, Column& out) {
  if (chosen.size() == rows) return Read(rows, out);
  if (chosen.empty()) return Skip(rows);
  if (!reader_) return out.AppendNulls(chosen.size());
  NamingFile(file_->path(), [&] {
    CatchUp();
    const size_t size = out.size + chosen.size();
    reader_->Read({.chosen = chosen}, out);
    Expect(out.size == size, "the levels of a nested column are inconsistent");
  });
  Skip(rows - chosen.back() - 1);
}

bool ColumnCursor::ReadIndices(size_t rows, Buffer& indices) {
  if (!reader_ || reader_->leaf() == nullptr) return false;
  return NamingFile(file_->path(), [&] {
    CatchUp();
    return reader_->leaf()->ReadIndices(rows, indices);
  });
}

std::shared_ptr<const Column> ColumnCursor::dictionary() { return reader_->leaf()->dictionary(); }

}  // namespace bayou::parquet
