#pragma once

#include <cstdint>
#include <utility>

#include "base/arrow_import.h"
#include "bayou/arrow.h"

namespace bayou::engine {

// Releases one of Arrow's structs.
template <typename Struct>
struct OwnedArrow : Struct {
  OwnedArrow() : Struct{} {}
  explicit OwnedArrow(Struct& moved) : Struct(std::exchange(moved, {})) {}
  OwnedArrow(const OwnedArrow&) = delete;
  OwnedArrow& operator=(const OwnedArrow&) = delete;
  ~OwnedArrow() {
    if (this->release != nullptr) this->release(this);
  }
};

// An Arrow stream of rows. Its failures are INVALID_ARROW_DATA.
class ArrowStream {
 public:
  // Takes `stream` over, also on failure.
  explicit ArrowStream(ArrowArrayStream& stream);

  const ArrowImporter& importer() const { return importer_; }
  const Schema& schema() const { return importer_.field().type.fields(); }

  // Fills `array`, which must be empty, with the next batch. False at the end.
  bool Next(ArrowArray& array);
  // `count` rows of such a batch, from `first` on.
  Batch Copy(const ArrowArray& array, int64_t first, size_t count) const;

 private:
  OwnedArrow<ArrowArrayStream> stream_;
  ArrowImporter importer_;
};

}  // namespace bayou::engine
