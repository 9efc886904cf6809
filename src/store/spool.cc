#include "store/spool.h"

#include <algorithm>
#include <array>
#include <cstring>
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

Bytes Take(Bytes& rest, size_t size) { return std::exchange(rest, rest.subspan(size)).first(size); }

void Deserialize(Bytes& rest, Column& column) {
  ColumnHeader header{};
  std::memcpy(header.data(), Take(rest, sizeof(header)).data(), sizeof(header));
  column.size = header[0];
  size_t entry = 1;
  for (Buffer* buffer : {&column.nulls, &column.values, &column.offsets}) {
    buffer->Clear();
    buffer->Append(Take(rest, header[entry++]));
  }
  for (Column& child : column.children) {
    Deserialize(rest, child);
  }
}

}  // namespace

std::shared_ptr<const Batch> SpooledBatch::Load() const {
  if (file_ == nullptr) return batch_;

  auto batch = std::make_shared<Batch>(*batch_);
  batch->size = size_;
  Buffer serialized(bytes_);
  file_->ReadAt(offset_, serialized.As<uint8_t>());
  Bytes rest = serialized.bytes();
  for (Column& column : batch->columns) {
    Deserialize(rest, column);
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
  spooled.batch_ = TypesOf(batch);
  spooled.bytes_ = serialized.size();
  spooled.file_ = &File();
  spooled.offset_ = file_size_.fetch_add(std::ssize(serialized));
  spooled.file_->WriteAt(spooled.offset_, serialized.bytes());
  return spooled;
}

// Spilled batches can be many and small, so those that are alike share this.
std::shared_ptr<const Batch> Spool::TypesOf(const Batch& batch) {
  const std::lock_guard lock(mutex_);
  for (const std::shared_ptr<const Batch>& known : types_) {
    if (std::ranges::equal(known->columns, batch.columns, {}, &Column::type, &Column::type)) {
      return known;
    }
  }
  return types_.emplace_back(std::make_shared<Batch>(batch.EmptyCopy()));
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
