// The names and types of the columns in JSON files.

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "engine/kernels/json_reader.h"
#include "engine/kernels/schema_inference.h"
#include "engine/text/inference.h"
#include "engine/text/json_records.h"
#include "engine/text/value_reader.h"

namespace bayou::engine {
namespace {

using enum TypeId;

// Finds the type of all records that it is shown, on one thread.
class TypeFinder {
 public:
  explicit TypeFinder(const TextFormat& format)
      : format_(format), parser_(format), values_(format) {}

  const DataType& type() const { return type_; }

  void Add(std::string_view record) {
    const std::optional<std::span<const Json>> objects = parser_.Parse(record);
    if (!objects && format_.keeps_bad_records()) {
      Merge(DataType::Struct({{format_.corrupt_column, kString}}));
    }
    for (const Json& object : objects.value_or(std::span<const Json>())) {
      if (Fits(object, type_)) continue;
      Merge(InferJsonType(object, [this](const Json& json) { return ScalarType(json); }));
    }
  }

 private:
  void Merge(const DataType& type) { type_ = MergeInferred(type_, type, kString); }

  DataType ScalarType(const Json& json) {
    if (json.kind == Json::Kind::kString) {
      if (json.text.empty()) return kVoid;
      const bool is_timestamp =
          format_.infers_timestamps && values_.Read(json.text, timestamp_.target(), {});
      return is_timestamp ? kTimestamp : kString;
    }
    return format_.infers_types || json.kind == Json::Kind::kNull ? InferScalarType(json) : kString;
  }

  // Whether `json` adds nothing to `type`. Most records do not, and this builds no types for them.
  bool Fits(const Json& json, const DataType& type) {
    if (json.kind == Json::Kind::kNull || type.id() == kString) return true;
    if (json.kind == Json::Kind::kArray) {
      return type.id() == kArray && std::ranges::all_of(json.children, [&](const Json& child) {
               return Fits(child, type.element());
             });
    }
    if (json.kind == Json::Kind::kObject) {
      return type.id() == kStruct && std::ranges::all_of(json.children, [&](const Json& child) {
               const auto field =
                   std::ranges::lower_bound(type.fields(), child.key, {}, &Field::name);
               return field != type.fields().end() && field->name == child.key &&
                      Fits(child, field->type);
             });
    }
    const DataType own = ScalarType(json);
    return own == type || own.id() == kVoid || (own.is_numeric() && type.id() == kDouble);
  }

  const TextFormat& format_;
  JsonRecordParser parser_;
  ValueReader values_;
  Scratch timestamp_{kTimestamp};
  DataType type_ = DataType::Struct({});
};

// Void becomes STRING, and a struct without fields vanishes with all that holds only it. Keys that
// differ in case are one column when read carefully, and else an error.
std::optional<DataType> Settle(const DataType& type, bool folds_names) {
  if (type.id() == kVoid) return kString;
  if (type.id() == kArray) {
    const std::optional<DataType> element = Settle(type.element(), folds_names);
    return element ? std::optional(DataType::Array(*element)) : std::nullopt;
  }
  if (type.id() != kStruct) return type;

  Schema merged;
  std::map<std::string, size_t> positions;
  for (const Field& field : type.fields()) {
    if (field.name.empty()) Fail("UNSUPPORTED_FEATURE", "The files have a key that is empty.");
    const auto [entry, is_new] = positions.emplace(FoldName(field.name), merged.size());
    if (is_new) {
      merged.push_back(field);
    } else if (Field& first = merged[entry->second]; folds_names || first.name == field.name) {
      first.type = MergeInferred(first.type, field.type, kString);
    } else {
      Fail("COLUMN_ALREADY_EXISTS", "The files have the keys {} and {}, which differ only in case.",
           SpellName(first.name), SpellName(field.name));
    }
  }
  Schema fields;
  for (const Field& field : merged) {
    if (auto settled = Settle(field.type, folds_names)) fields.push_back({field.name, *settled});
  }
  return fields.empty() ? std::nullopt : std::optional(DataType::Struct(std::move(fields)));
}

// `found`, with the types of `expected` wherever both have a field that is not a struct.
DataType Prefer(const DataType& expected, const DataType& found) {
  if (expected.id() != found.id() || (found.id() != kStruct && found.id() != kArray)) {
    return expected;
  }
  Schema fields = expected.fields();
  for (const Field& field : found.fields()) {
    if (const std::optional<size_t> known = FindField(fields, field.name)) {
      fields[*known].type = Prefer(fields[*known].type, field.type);
    } else {
      fields.push_back(field);
    }
  }
  return expected.WithFields(std::move(fields));
}

}  // namespace

Schema InferJsonSchema(const std::shared_ptr<store::ObjectStore>& store,
                       const std::vector<ScanFile>& files, const TextFormat& format,
                       const Schema& expected, Workers& workers) {
  const Schema no_columns;
  TextParts parts(*store, files, format, no_columns);
  DataType type = DataType::Struct({});
  std::mutex mutex;
  workers.ForEach(parts.size(), [&](size_t index) {
    TextParts::Part part = parts.Take(index);
    const auto& file = static_cast<const JsonFile&>(part.text());
    TypeFinder finder(format);
    while (const std::optional<Block> block = part.NextBlock()) {
      workers.CheckCancelled();
      for (std::string_view rest = block->text(); !rest.empty();) {
        if (const std::string_view record = file.TakeRecord(rest); !record.empty()) {
          finder.Add(record);
        }
      }
    }
    const std::lock_guard lock(mutex);
    type = MergeInferred(type, finder.type(), kString);
  });

  Schema schema = Settle(type, format.is_careful()).value_or(DataType::Struct({})).fields();
  for (Field& field : schema) {
    if (const std::optional<size_t> known = FindField(expected, field.name)) {
      field = {field.name, Prefer(expected[*known].type, field.type), expected[*known].nullable};
    }
  }
  return schema;
}

}  // namespace bayou::engine
