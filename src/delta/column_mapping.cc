#include "delta/column_mapping.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "delta/column_metadata.h"
#include "delta/schema_json.h"
#include "delta/schema_walk.h"

namespace bayou::delta {
namespace {

std::string StoredName(const Field& field) {
  return MetadataText(field, kPhysicalNameKey).value_or(field.name);
}

}  // namespace

Schema ToPhysicalSchema(const Schema& schema, bool is_mapped) {
  return EditFields(schema, [&](Field& field) {
    if (is_mapped) {
      const std::optional<std::string> name = MetadataText(field, kPhysicalNameKey);
      const std::optional<int64_t> id = MetadataInteger(field, kColumnIdKey);
      if (!name || !id || *id != static_cast<int32_t>(*id)) {
        Fail("DELTA_INVALID_SCHEMA",
             "The table maps its columns, but {} has no physical name or no 32-bit id.",
             SpellName(field.name));
      }
      field.name = *name;
      field.id = *id;
    }
    field.metadata.clear();
  });
}

Schema WithoutColumnMapping(Schema schema) {
  return EditFields(std::move(schema), [](Field& field) {
    std::erase_if(field.metadata, [](const auto& entry) {
      return entry.first.starts_with("delta.columnMapping.") ||
             entry.first.starts_with("parquet.field.");
    });
  });
}

Schema AssignColumnMapping(Schema schema, PhysicalNames names, int64_t& max_id) {
  VisitFields(schema, [&](const Field& field) {
    max_id = std::max(max_id, MetadataInteger(field, kColumnIdKey).value_or(0));
  });
  return EditFields(std::move(schema), [&](Field& field) {
    if (!HasMetadata(field, kColumnIdKey)) {
      if (max_id >= INT32_MAX) Fail("DELTA_INVALID_SCHEMA", "The table has no column id left.");
      field.metadata[std::string(kColumnIdKey)] = std::to_string(++max_id);
    }
    if (!HasMetadata(field, kPhysicalNameKey)) {
      SetMetadataText(field, kPhysicalNameKey,
                      names == PhysicalNames::kRandom ? "col-" + RandomUuid() : field.name);
    }
  });
}

PhysicalNameIndex::PhysicalNameIndex(const Schema& fields) {
  for (const Field& field : fields) {
    fields_.emplace(StoredName(field), &field);
  }
}

const Field* PhysicalNameIndex::Find(const Field& field) const {
  const auto entry = fields_.find(StoredName(field));
  return entry == fields_.end() ? nullptr : entry->second;
}

}  // namespace bayou::delta
