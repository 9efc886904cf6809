// PROTOCOL.md, "Type Widening".

#pragma once

#include <vector>

#include "base/type.h"

namespace bayou::delta {

// Whether files that hold the primitive type `from` can be read as the different type `to`.
bool CanWiden(const DataType& from, const DataType& to);

// Whether schema evolution does so unasked. It never makes an integer a decimal or a double.
bool WidensAutomatically(const DataType& from, const DataType& to);

struct TypeChange {
  DataType from;
  DataType to;
};

// The changes that a field's metadata records, for its own type and its elements, keys and values.
std::vector<TypeChange> TypeChangesOf(const Field& field);

// `after`, with each widening from the same field of `before` added to its metadata.
Schema RecordTypeChanges(const Schema& before, Schema after);

}  // namespace bayou::delta
