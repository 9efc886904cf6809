// What Delta's features keep in the metadata of a field.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/type.h"

namespace bayou::delta {

// Keys whose values are text, for MetadataText.
inline constexpr std::string_view kCommentKey = "comment";
inline constexpr std::string_view kGenerationExpressionKey = "delta.generationExpression";
inline constexpr std::string_view kCurrentDefaultKey = "CURRENT_DEFAULT";
inline constexpr std::string_view kInvariantsKey = "delta.invariants";
// The declared type of a field that holds CHAR or VARCHAR, such as "array<varchar(3)>".
inline constexpr std::string_view kCharVarcharKey = "__CHAR_VARCHAR_TYPE_STRING";

inline constexpr std::string_view kPhysicalNameKey = "delta.columnMapping.physicalName";

// Keys with other values.
inline constexpr std::string_view kColumnIdKey = "delta.columnMapping.id";
inline constexpr std::string_view kTypeChangesKey = "delta.typeChanges";

bool HasMetadata(const Field& field, std::string_view key);
std::optional<int64_t> MetadataInteger(const Field& field, std::string_view key);
void SetMetadataText(Field& field, std::string_view key, std::string_view text);

struct Identity {
  int64_t start = 1;
  int64_t step = 1;
  std::optional<int64_t> high_water_mark;
  bool allow_explicit_insert = false;
};

std::optional<Identity> IdentityOf(const Field& field);
void SetIdentity(Field& field, const Identity& identity);

}  // namespace bayou::delta
