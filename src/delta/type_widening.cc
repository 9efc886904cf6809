#include "delta/type_widening.h"

#include <string>
#include <utility>

#include "base/json_writer.h"
#include "delta/column_mapping.h"
#include "delta/column_metadata.h"
#include "delta/json.h"
#include "delta/schema_json.h"

namespace bayou::delta {
namespace {

void AppendChange(Field& owner, const DataType& from, const DataType& to, const std::string& path) {
  JsonWriter change;
  change.BeginObject().Key("fromType").Raw(TypeToJson(from)).Key("toType").Raw(TypeToJson(to));
  if (!path.empty()) change.Key("fieldPath").String(path);
  change.EndObject();

  std::string& list = owner.metadata[std::string(kTypeChangesKey)];
  list = list.starts_with("[{") ? list.substr(0, list.size() - 1) + "," : "[";
  list += change.Finish() + "]";
}

// Returns `after` with the changes of its structs' fields recorded. Those of its own elements,
// keys and values go to `owner`, in which it lies at `path`.
DataType Record(const DataType& before, const DataType& after, const std::string& path,
                Field& owner) {
  if (CanWiden(before, after)) AppendChange(owner, before, after, path);
  if (!after.is_nested() || before.id() != after.id()) return after;
  if (after.id() == TypeId::kStruct) {
    return after.WithFields(RecordTypeChanges(before.fields(), after.fields()));
  }

  Schema parts = after.fields();
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::string part_path = path.empty() ? parts[i].name : path + "." + parts[i].name;
    parts[i].type = Record(before.fields()[i].type, parts[i].type, part_path, owner);
  }
  return after.WithFields(std::move(parts));
}

}  // namespace

bool CanWiden(const DataType& from, const DataType& to) {
  if (WidensAutomatically(from, to)) return true;
  if (!from.is_integral()) return false;
  const bool is_long = from.id() == TypeId::kLong;
  if (to.id() == TypeId::kDouble) return !is_long;
  return to.id() == TypeId::kDecimal && to.precision() - to.scale() >= (is_long ? 20 : 10);
}

bool WidensAutomatically(const DataType& from, const DataType& to) {
  if (from.is_integral() && to.is_integral()) return from.id() < to.id();
  if (from.id() == TypeId::kDecimal && to.id() == TypeId::kDecimal) {
    return from != to && to.scale() >= from.scale() &&
           to.precision() - to.scale() >= from.precision() - from.scale();
  }
  return (from.id() == TypeId::kFloat && to.id() == TypeId::kDouble) ||
         (from.id() == TypeId::kDate && to.id() == TypeId::kTimestampNtz);
}

std::vector<TypeChange> TypeChangesOf(const Field& field) {
  const auto entry = field.metadata.find(std::string(kTypeChangesKey));
  if (entry == field.metadata.end()) return {};

  std::vector<TypeChange> changes;
  JsonParser parser;
  for (const Json& change : parser.Parse(entry->second)) {
    changes.push_back({.from = TypeFromJson(change["fromType"].ToJson()),
                       .to = TypeFromJson(change["toType"].ToJson())});
  }
  return changes;
}

Schema RecordTypeChanges(const Schema& before, Schema after) {
  const PhysicalNameIndex earlier(before);
  for (Field& field : after) {
    if (const Field* old = earlier.Find(field)) {
      const DataType type = field.type;
      field.type = Record(old->type, type, "", field);
    }
  }
  return after;
}

}  // namespace bayou::delta
