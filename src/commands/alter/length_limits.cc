#include "commands/alter/length_limits.h"

#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "commands/alter/field_path.h"
#include "delta/column_metadata.h"
#include "delta/schema_json.h"

namespace bayou::commands {
namespace {

// Spells the declared type of `field`, and takes the limits off the fields within it. Sets
// `has_limit` if it meets any.
std::string Gather(Field& field, bool& has_limit) {
  if (const std::optional<std::string> declared =
          delta::MetadataText(field, delta::kCharVarcharKey)) {
    has_limit = true;
    field.metadata.erase(std::string(delta::kCharVarcharKey));
    return *declared;
  }
  const TypeId id = field.type.id();
  if (!field.type.is_nested() || id == TypeId::kVariant) return field.type.ToString();

  Schema parts = field.type.fields();
  std::vector<std::string> spelled;
  for (Field& part : parts) {
    const std::string label = id == TypeId::kStruct ? SpellName(part.name) + ":" : "";
    spelled.push_back(label + Gather(part, has_limit));
  }
  field.type = field.type.WithFields(std::move(parts));
  const char* kind = id == TypeId::kStruct ? "struct" : id == TypeId::kArray ? "array" : "map";
  return Format("{}<{}>", kind, Join(spelled, ","));
}

}  // namespace

Field SpreadLengthLimits(Field column) {
  const std::vector<sql::LengthLimit> limits = sql::ParseLengthLimits(column);
  column.metadata.erase(std::string(delta::kCharVarcharKey));
  Schema schema = {std::move(column)};
  for (const sql::LengthLimit& limit : limits) {
    Positions positions = {0};
    positions.insert(positions.end(), limit.path.begin(), limit.path.end());
    EditFieldsAt(schema, std::span(positions).first(positions.size() - 1), [&](Schema& fields) {
      delta::SetMetadataText(fields[positions.back()], delta::kCharVarcharKey,
                             Format("{}({})", limit.padded ? "char" : "varchar", limit.length));
    });
  }
  return std::move(schema[0]);
}

Schema SpreadLengthLimits(Schema schema) {
  for (Field& column : schema) {
    column = SpreadLengthLimits(std::move(column));
  }
  return schema;
}

Schema GatherLengthLimits(Schema schema) {
  for (Field& column : schema) {
    bool has_limit = false;
    const std::string declared = Gather(column, has_limit);
    if (has_limit) delta::SetMetadataText(column, delta::kCharVarcharKey, declared);
  }
  return schema;
}

std::optional<sql::LengthLimit> LengthLimitOf(const Field& field) {
  const std::vector<sql::LengthLimit> limits = sql::ParseLengthLimits(field);
  return limits.empty() ? std::nullopt : std::optional(limits[0]);
}

}  // namespace bayou::commands
