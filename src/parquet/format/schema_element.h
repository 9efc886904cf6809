#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "parquet/format/schema.h"
#include "parquet/format/thrift.h"

namespace bayou::parquet {

enum class Repetition : uint8_t { kRequired, kOptional, kRepeated };

// One entry of the footer's flattened schema.
struct SchemaElement {
  static SchemaElement Read(ThriftReader& in);
  void Write(ThriftWriter& out) const;

  std::string_view name;
  std::optional<Repetition> repetition;  // The root has none.
  std::optional<int32_t> id;
  bool is_group = true;
  int64_t child_count = 0;
  Storage storage;  // A group has only the annotation.
};

}  // namespace bayou::parquet
