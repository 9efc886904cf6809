// PROTOCOL.md, "Column Mapping".

#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "base/type.h"

namespace bayou::delta {

// Physical names and ids in place of names, if `is_mapped`. Metadata is dropped either way.
Schema ToPhysicalSchema(const Schema& schema, bool is_mapped);

Schema WithoutColumnMapping(Schema schema);

enum class PhysicalNames {
  kRandom,
  kAsLogical,  // For a table whose files were written without column mapping.
};

// Gives an id and a physical name to each field that lacks them, and raises `max_id` to match.
Schema AssignColumnMapping(Schema schema, PhysicalNames names, int64_t& max_id);

// Finds a field in another version of its struct, even if it was renamed.
class PhysicalNameIndex {
 public:
  // `fields` must outlive this object.
  explicit PhysicalNameIndex(const Schema& fields);

  // Null if there is no such field.
  const Field* Find(const Field& field) const;

 private:
  std::unordered_map<std::string, const Field*> fields_;
};

}  // namespace bayou::delta
