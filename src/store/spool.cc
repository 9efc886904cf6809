#include "store/spool.h"

#include <array>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"

namespace bayou::store {
namespace {

// A column is spilled as its row count, the sizes of its three buffers, those, and its children.
using ColumnHeader = std::array<uint64_t, 4>;

void Serialize(const Column& column, Buffer& out) {
  out.AppendValue(
      ColumnHeader{column.size, column.nulls.size(), column.values.size(), column.offsets.size()});
  for (const Buffer* buffer : {&column.nulls, &column.values, &column.offsets}) {
    out.Append(buffer->bytes());
  }
  for (const Column& child : column.children) {
    Serialize(child, out);
  }
}

void ReadBack(const PosixFile& file, int64_t& offset, Column& column) {
  const auto read = [&](std::span<uint8_t> target) {
    file.ReadAt(offset, target);
    offset += std::ssize(target);
  };
  ColumnHeader header{};
  read({reinterpret_cast<uint8_t*>(header.data()), sizeof(header)});
  column.size = header[0];
  size_t entry = 1;
  for (Buffer* buffer : {&column.nulls, &column.values, &column.offsets}) {
    buffer->Resize(header[entry++]);
    read(buffer->As<uint8_t>());
  }
  for (Column& child : column.children) {
    ReadBack(file, offset, child);
  }
}

}  // namespace

std::shared_ptr<const Batch> SpooledBatch::Load() const {
  if (file_ == nullptr) return batch_;

  auto batch = std::make_shared<Batch>(*batch_);
  batch->size = size_;
  int64_t offset = offset_;
  for (Column& column : batch->columns) {
    ReadBack(*file_, offset, column);
  }
  return batch;
}

Spool::Spool(std::shared_ptr<MemoryBudget> budget, std::string folder)
    : budget_(std::move(budget)), folder_(std::move(folder)) {}

SpooledBatch Spool::Put(Batch batch) {
  SpooledBatch spooled;
  spooled.size_ = batch.size;
  const size_t bytes = batch.ByteSize() + batch.columns.size() * sizeof(Column);
  if (budget_->TryReserve(bytes)) {
    const auto release = [budget = budget_, bytes](const Batch* held) {
      delete held;
      budget->Release(bytes);
    };
    spooled.batch_ = {new Batch(std::move(batch)), release};
    return spooled;
  }

  Buffer serialized;
  serialized.Reserve(bytes);
  for (const Column& column : batch.columns) {
    Serialize(column, serialized);
  }
  spooled.batch_ = std::make_shared<Batch>(batch.EmptyCopy());
  spooled.file_ = &File();
  spooled.offset_ = file_size_.fetch_add(std::ssize(serialized));
  spooled.file_->WriteAt(spooled.offset_, serialized.bytes());
  return spooled;
}

const PosixFile& Spool::File() {
  const std::lock_guard lock(mutex_);
  if (!file_) {
    file_.emplace(folder_ + "/bayou-spill-" + RandomUuid(), O_RDWR | O_CREAT | O_EXCL, 0600);
    unlink(file_->path().c_str());
  }
  return *file_;
}

}  // namespace bayou::store
