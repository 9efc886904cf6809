// Schemas as the JSON of Spark's StructType.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/type.h"

namespace bayou::delta {

// How deep the types of a schema may nest.
inline constexpr int kMaxTypeDepth = 100;

std::string SchemaToJson(const Schema& schema);
std::string TypeToJson(const DataType& type);

// These fail with DELTA_INVALID_SCHEMA, or UNSUPPORTED_DATATYPE for a type that we do not know.
Schema SchemaFromJson(std::string_view json);
DataType TypeFromJson(std::string_view json);

// An entry of a field's metadata that is a JSON string, unquoted. QuoteJson makes one.
std::optional<std::string> MetadataText(const Field& field, std::string_view key);

}  // namespace bayou::delta
