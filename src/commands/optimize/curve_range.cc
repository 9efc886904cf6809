#include "commands/optimize/curve_range.h"

#include <utility>

namespace bayou::commands {

CurveRange::CurveRange(const FileFormat& format, MemoryBudget& budget, store::Spool& spool)
    : format_(format), budget_(budget), spool_(spool), encoder_(format.schema, format.options) {}

bool CurveRange::ReserveInAll(size_t bytes) {
  if (bytes <= reserved_) return true;
  if (!budget_.TryReserve(bytes - reserved_)) return false;
  reserved_ = bytes;
  return true;
}

void CurveRange::Add(Batch rows) {
  const std::lock_guard lock(mutex_);
  if (!format_.IsFull(encoder_) && ReserveInAll(encoder_.MemoryUsed() + rows.ByteSize())) {
    encoder_.Append(rows);
  } else {
    waiting_.push_back(spool_.Put(std::move(rows)));
  }
}

void CurveRange::MoveTo(BinFile& file) {
  parquet::RowGroupEncoder encoder = std::move(encoder_);
  for (store::SpooledBatch& batch : waiting_) {
    if (format_.IsFull(encoder)) file.Append(encoder.Finish());
    encoder.Append(*std::exchange(batch, {}).Load());
  }
  file.Append(encoder.Finish());
  budget_.Release(std::exchange(reserved_, 0));
}

}  // namespace bayou::commands
