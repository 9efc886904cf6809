#include "parquet/format/fault.h"

#include "base/error.h"

namespace bayou::parquet {

void FileFault::Raise(std::string_view path) const {
  switch (kind_) {
    case Kind::kUnsupported:
      Fail("UNSUPPORTED_FEATURE.PARQUET", "Cannot read {}: it uses {}.", path, what());
    case Kind::kTypeMismatch:
      Fail("FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH", "Cannot read {}: {}.", path,
           what());
    case Kind::kAncientTime:
      Fail("INCONSISTENT_BEHAVIOR_CROSS_VERSION.READ_ANCIENT_DATETIME",
           "Cannot read {}: {}. Rewrite it with Spark's rebase modes set to CORRECTED.", path,
           what());
    default:
      Fail("FAILED_READ_FILE.NO_HINT", "The Parquet file {} is damaged: {}.", path, what());
  }
}

void FailDamaged(const char* what) { throw FileFault(FileFault::Kind::kDamage, what); }

void FailUnsupported(std::string_view feature) {
  throw FileFault(FileFault::Kind::kUnsupported, std::string(feature));
}

}  // namespace bayou::parquet
