#include "delta/schema_walk.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace bayou::delta {
namespace {

void VisitWithin(const DataType& type, const std::function<void(const Field&)>& visit) {
  if (type.id() == TypeId::kStruct) return VisitFields(type.fields(), visit);
  for (const Field& part : type.fields()) {
    VisitWithin(part.type, visit);
  }
}

DataType EditWithin(const DataType& type, const std::function<void(Field&)>& edit) {
  if (!type.is_nested()) return type;
  if (type.id() == TypeId::kStruct) return type.WithFields(EditFields(type.fields(), edit));

  Schema parts = type.fields();
  for (Field& part : parts) {
    part.type = EditWithin(part.type, edit);
  }
  return type.WithFields(std::move(parts));
}

}  // namespace

void VisitFields(const Schema& schema, const std::function<void(const Field&)>& visit) {
  for (const Field& field : schema) {
    visit(field);
    VisitWithin(field.type, visit);
  }
}

Schema EditFields(Schema schema, const std::function<void(Field&)>& edit) {
  for (Field& field : schema) {
    edit(field);
    field.type = EditWithin(field.type, edit);
  }
  return schema;
}

bool AnyField(const Schema& schema, const std::function<bool(const Field&)>& test) {
  bool found = false;
  VisitFields(schema, [&](const Field& field) { found = found || test(field); });
  return found;
}

bool HoldsType(const Schema& schema, TypeId id) {
  return std::ranges::any_of(schema, [&](const Field& field) {
    return field.type.id() == id || HoldsType(field.type.fields(), id);
  });
}

std::optional<std::vector<size_t>> FindPath(const Schema& schema, const ColumnPath& path) {
  std::vector<size_t> positions;
  const Schema* fields = &schema;
  for (const std::string& name : path) {
    const std::optional<size_t> position = fields ? FindField(*fields, name) : std::nullopt;
    if (!position) return std::nullopt;
    positions.push_back(*position);
    const DataType& type = (*fields)[*position].type;
    fields = type.id() == TypeId::kStruct ? &type.fields() : nullptr;
  }
  return positions.empty() ? std::nullopt : std::optional(positions);
}

const Field& FieldAt(const Schema& schema, const std::vector<size_t>& positions) {
  const Field* field = &schema[positions[0]];
  for (size_t depth = 1; depth < positions.size(); ++depth) {
    field = &field->type.fields()[positions[depth]];
  }
  return *field;
}

ColumnPath NamesAt(const Schema& schema, const std::vector<size_t>& positions) {
  ColumnPath names;
  const Schema* fields = &schema;
  for (const size_t position : positions) {
    names.push_back((*fields)[position].name);
    fields = &(*fields)[position].type.fields();
  }
  return names;
}

std::string SpellPath(const ColumnPath& path) {
  std::vector<std::string> parts;
  for (const std::string& name : path) {
    parts.push_back(SpellName(name));
  }
  return Join(parts, ".");
}

}  // namespace bayou::delta
