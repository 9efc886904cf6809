#include "delta/column_metadata.h"

#include <string>

#include "base/error.h"
#include "base/json_writer.h"
#include "base/number_text.h"
#include "base/text.h"

namespace bayou::delta {
namespace {

constexpr char kStartKey[] = "delta.identity.start";
constexpr char kStepKey[] = "delta.identity.step";
constexpr char kHighWaterMarkKey[] = "delta.identity.highWaterMark";
constexpr char kAllowInsertKey[] = "delta.identity.allowExplicitInsert";

}  // namespace

bool HasMetadata(const Field& field, std::string_view key) {
  return field.metadata.contains(std::string(key));
}

std::optional<int64_t> MetadataInteger(const Field& field, std::string_view key) {
  const auto entry = field.metadata.find(std::string(key));
  return entry == field.metadata.end() ? std::nullopt : ParseInteger(entry->second);
}

void SetMetadataText(Field& field, std::string_view key, std::string_view text) {
  field.metadata[std::string(key)] = QuoteJson(text);
}

std::optional<Identity> IdentityOf(const Field& field) {
  if (!HasMetadata(field, kStartKey) && !HasMetadata(field, kStepKey)) return std::nullopt;

  const std::optional<int64_t> start = MetadataInteger(field, kStartKey);
  const std::optional<int64_t> step = MetadataInteger(field, kStepKey);
  if (!start || !step || *step == 0 || !HasMetadata(field, kAllowInsertKey)) {
    Fail("DELTA_IDENTITY_COLUMN_INCONSISTENT_METADATA",
         "The identity column {} needs a start, a step other than 0, and allowExplicitInsert.",
         SpellName(field.name));
  }
  return Identity{.start = *start,
                  .step = *step,
                  .high_water_mark = MetadataInteger(field, kHighWaterMarkKey),
                  .allow_explicit_insert = field.metadata.at(kAllowInsertKey) == "true"};
}

void SetIdentity(Field& field, const Identity& identity) {
  field.metadata[kStartKey] = std::to_string(identity.start);
  field.metadata[kStepKey] = std::to_string(identity.step);
  field.metadata[kAllowInsertKey] = identity.allow_explicit_insert ? "true" : "false";
  if (identity.high_water_mark) {
    field.metadata[kHighWaterMarkKey] = std::to_string(*identity.high_water_mark);
  } else {
    field.metadata.erase(kHighWaterMarkKey);
  }
}

}  // namespace bayou::delta
