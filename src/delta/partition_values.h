// PROTOCOL.md, "Partition Value Serialization", and the folders that Spark names after them.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/time_zone.h"
#include "base/type.h"
#include "base/value.h"
#include "delta/actions.h"

namespace bayou::delta {

// Stands for NULL in the name of a folder.
inline constexpr std::string_view kNullPartition = "__HIVE_DEFAULT_PARTITION__";

// The value of the physical `column`, or nothing if its text is not of the column's type.
std::optional<Value> FindPartitionValue(const TextMap& values, const Field& column,
                                        const TimeZone& zone);

// Nothing stands for NULL.
std::optional<std::string> SpellPartitionValue(const Value& value, const Field& column);

// "name=value", escaped.
std::string SpellPartitionFolder(const Value& value, const Field& column);

}  // namespace bayou::delta
