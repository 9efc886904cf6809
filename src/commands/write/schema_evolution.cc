#include "commands/write/schema_evolution.h"

#include <algorithm>

#include "delta/column_metadata.h"
#include "delta/type_widening.h"

namespace bayou::commands {
namespace {

bool BothNested(const DataType& left, const DataType& right) {
  return left.id() == right.id() && left.is_nested();
}

Field AsNewField(Field field) {
  std::erase_if(field.metadata,
                [](const auto& entry) { return entry.first != delta::kCommentKey; });
  field.nullable = true;
  field.id.reset();
  if (!field.type.is_nested() || field.type == TypeId::kVariant) return field;

  Schema fields = AsNewColumns(field.type.fields());
  if (field.type.id() == TypeId::kMap) fields[0].nullable = false;
  field.type = field.type.WithFields(std::move(fields));
  return field;
}

}  // namespace

Schema MergeSchemas(const Schema& table, const Schema& data, Widening widening) {
  Schema merged = table;
  for (const Field& field : data) {
    const std::optional<size_t> position = FindField(table, field.name);
    if (!position) {
      merged.push_back(AsNewField(field));
      continue;
    }
    DataType& type = merged[*position].type;
    if (BothNested(type, field.type)) {
      type = type.WithFields(MergeSchemas(type.fields(), field.type.fields(), widening));
    } else if (type == TypeId::kVoid ||
               (widening == Widening::kAutomatic && delta::WidensAutomatically(type, field.type))) {
      type = AsNewField(field).type;
    }
  }
  return merged;
}

Schema NameByPosition(const Schema& table, Schema data) {
  for (size_t i = 0; i < std::min(table.size(), data.size()); ++i) {
    data[i].name = table[i].name;
    if (BothNested(table[i].type, data[i].type)) {
      data[i].type =
          data[i].type.WithFields(NameByPosition(table[i].type.fields(), data[i].type.fields()));
    }
  }
  return data;
}

Schema AsNewColumns(Schema schema) {
  std::ranges::transform(schema, schema.begin(), AsNewField);
  return schema;
}

}  // namespace bayou::commands
