// The digests by which the state knows keys and events without holding them. They are stored, so
// any change to them needs a new format version.

#pragma once

#include <cstdint>
#include <string_view>

#include "base/buffer.h"
#include "commands/cdc/cell.h"

namespace bayou::commands::cdc {

struct Digest {
  bool operator==(const Digest&) const = default;

  int64_t low = 0;
  int64_t high = 0;
};

// SipHash-2-4 with 128 bits of output, under the key 00 01 ... 0f of its reference vectors.
Digest SipHash(Bytes bytes);

// Digests a row. Rows that Spark calls equal give one digest, and still do after a type was widened
// or a column or field was added. Maps are equal if they have the same entries.
class Digester {
 public:
  // `number` identifies the column, and must rise from call to call.
  void Add(size_t number, Cell value);
  // Starts the next row, too.
  Digest Finish();

 private:
  Buffer bytes_;
};

// Whether Digester takes two values of one type for equal.
bool SameValue(Cell left, Cell right);

}  // namespace bayou::commands::cdc
