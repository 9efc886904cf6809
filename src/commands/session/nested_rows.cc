#include "commands/session/nested_rows.h"

#include <utility>

namespace bayou::commands {
namespace {

void AddArray(std::string name, Column elements, Rows& row) {
  Column array(DataType::Array(elements.type));
  array.offsets.AppendValue(CheckedOffset(elements.size));
  array.children[0] = std::move(elements);
  array.AppendNullFlags(nullptr, 1);
  row.schema.push_back({std::move(name), array.type, false});
  row.batch.columns.push_back(std::move(array));
}

}  // namespace

void AddList(std::string name, Rows items, Rows& row) {
  Column structs(DataType::Struct(std::move(items.schema)));
  structs.children = std::move(items.batch.columns);
  structs.size = items.batch.size;
  AddArray(std::move(name), std::move(structs), row);
}

void AddList(std::string name, std::span<const std::string> items, Rows& row) {
  Column strings(TypeId::kString);
  for (const std::string& item : items) {
    strings.Append(item);
  }
  AddArray(std::move(name), std::move(strings), row);
}

}  // namespace bayou::commands
