#include "commands/cdc/shape.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "commands/write/schema_evolution.h"
#include "delta/json.h"
#include "sql/functions/cast.h"

namespace bayou::commands::cdc {
namespace {

// The state's header. It lists columns by their physical names, which outlast RENAME COLUMN.
constexpr char kScdType[] = "scdType";
constexpr char kKeys[] = "keys";
constexpr char kValues[] = "values";
constexpr char kPatches[] = "patches";
constexpr char kTruncates[] = "truncates";

std::vector<std::string> ReadList(const state::Header& header, const char* name) {
  std::vector<std::string> items;
  if (const auto entry = header.find(name); entry != header.end()) {
    delta::JsonParser parser;
    for (const delta::Json& item : parser.Parse(entry->second)) {
      items.push_back(item.String());
    }
  }
  return items;
}

std::string RetainedName(size_t number) { return Format("value_{}", number); }

std::optional<size_t> FindRetained(const Schema& schema, size_t number) {
  const std::optional<size_t> position = FindField(schema, RetainedName(number));
  return position >= Retained::kFirstValue ? position : std::nullopt;
}

std::string PhysicalName(const delta::Definition& table, const std::string& name) {
  return table.physical_schema()[FindField(table.schema(), name).value()].name;
}

state::Header SettleHeader(const ast::ApplyChanges& statement, const Schema& provided,
                           const TableWrite& write, state::Header header) {
  const delta::Definition& table = write.definition();
  std::vector<std::string> keys;
  for (const std::string& key : statement.keys) {
    keys.push_back(PhysicalName(table, key));
  }
  const std::string type = statement.keeps_history ? "2" : "1";
  if (header.empty()) header = {{kScdType, type}, {kKeys, JsonList(keys)}};
  if (header[kScdType] != type || !std::ranges::is_permutation(keys, ReadList(header, kKeys))) {
    Fail("APPLY_CHANGES_DEFINITION_CHANGED",
         "The changes to {0} were applied as SCD type {1} with the keys {2}. To start anew with "
         "others, run ALTER TABLE {0} RESET STATE '{3}'.",
         write.table().place.ToString(), header[kScdType], header[kKeys], kStateName);
  }

  std::vector<std::string> values = ReadList(header, kValues);
  for (const Field& field : provided) {
    std::string name = PhysicalName(table, field.name);
    if (std::ranges::count(keys, name) + std::ranges::count(values, name) == 0) {
      values.push_back(std::move(name));
    }
  }
  header[kValues] = JsonList(values);
  if (statement.ignore_null_updates) header[kPatches] = "true";
  if (statement.truncate_when) header[kTruncates] = "true";
  return header;
}

// Whether a cast keeps every sequence as it is, or else fails.
bool KeepsValues(const DataType& from, const DataType& to) {
  if (from.id() == TypeId::kStruct && to.id() == TypeId::kStruct) {
    return std::ranges::equal(from.fields(), to.fields(), KeepsValues, &Field::type, &Field::type);
  }
  const std::vector<DataType> both = {from, to};
  return (from.is_integral() && to.is_integral()) || sql::CommonType(both, false) == to;
}

// Type 2 shares the type with the table. Type 1 widens its own, as older files can be read wider.
DataType SettleSequence(const DataType& given, const Shape& shape, const TableWrite& write) {
  Schema stored = {{"", shape.sequence_type}};
  if (shape.keeps_history) {
    const Schema& schema = write.definition().schema();
    stored[0].type = schema[FindField(schema, kStartColumn).value()].type;
  } else {
    stored = MergeSchemas(stored, NameByPosition(stored, {{"", given}}), Widening::kAutomatic);
  }
  const DataType& type = stored[0].type;
  const bool has_other_fields = shape.sequence_type != TypeId::kVoid &&
                                shape.sequence_type.fields().size() != type.fields().size();
  if (!KeepsValues(given, type) || has_other_fields) {
    Fail("APPLY_CHANGES_DEFINITION_CHANGED",
         "The sequences of {} are of type {}, and SEQUENCE BY gives {}. Cast it.",
         write.table().place.ToString(),
         sql::Describe(has_other_fields ? shape.sequence_type : type), sql::Describe(given));
  }
  return AsNewColumns(stored)[0].type;
}

// A column for values stays once it is there, so that VACUUM finds all that the files hold.
state::Layout SettleLayout(const state::Layout& stored, const delta::Definition& table,
                           Shape& shape) {
  Schema schema = {{"key_low", TypeId::kLong},        {"key_high", TypeId::kLong},
                   {"sequence", shape.sequence_type}, {"kind", TypeId::kInteger},
                   {"digest", TypeId::kLong},         {"present", TypeId::kString}};
  for (size_t i = Retained::kFirstValue; i < stored.schema.size(); ++i) {
    schema.push_back(stored.schema[i]);
  }
  for (StoredColumn& column : shape.columns) {
    if (!column.retained && column.is_tracked) continue;
    if (!column.retained) {
      column.retained = schema.size();
      schema.emplace_back();
    }
    const DataType& type = table.physical_schema()[column.position].type;
    schema[*column.retained] = AsNewColumns({{RetainedName(column.number), type}})[0];
  }

  // Type 1 replaces the events of a key as a whole, and type 2 only adds to them.
  return {std::move(schema), shape.keeps_history ? Retained::kKind + 1 : kDigestColumns,
          state::Ageing{Retained::kSequence, kDigestColumns}};
}

}  // namespace

bool Shape::has_untracked() const {
  return !std::ranges::all_of(columns, &StoredColumn::is_tracked);
}

Schema Shape::Fields(size_t count) const {
  Schema fields;
  for (size_t i = 0; i < std::min(count, columns.size()); ++i) {
    fields.push_back({columns[i].field.name, columns[i].field.type});
  }
  return fields;
}

Shape RecallShape(const state::State& state, const delta::Definition& table) {
  const state::Header& header = state.header();
  const Schema& retained = state.layout().schema;
  std::vector<std::string> names = ReadList(header, kKeys);
  const size_t key_count = names.size();
  std::ranges::move(ReadList(header, kValues), std::back_inserter(names));

  Shape shape{.number_count = names.size(),
              .keeps_history = header.contains(kScdType) && header.at(kScdType) == "2",
              .has_patches = header.contains(kPatches),
              .has_truncates = header.contains(kTruncates)};
  if (retained.size() >= Retained::kFirstValue) {
    shape.sequence_type = retained[Retained::kSequence].type;
  }
  for (size_t number = 0; number < names.size(); ++number) {
    const std::optional<size_t> position = FindField(table.physical_schema(), names[number]);
    if (!position) continue;
    shape.columns.push_back({.field = table.schema()[*position],
                             .position = *position,
                             .number = number,
                             .retained = FindRetained(retained, number)});
    if (number < key_count) ++shape.key_count;
  }
  return shape;
}

Shape SettleShape(const ast::ApplyChanges& statement, const Schema& provided,
                  const DataType& sequence_type, const TableWrite& write, state::State& state) {
  state.SetHeader(SettleHeader(statement, provided, write, state.header()));
  Shape shape = RecallShape(state, write.definition());
  shape.sequence_type = SettleSequence(sequence_type, shape, write);

  const Schema tracked = Choose(statement.tracked, shape.Fields());
  for (StoredColumn& column : shape.columns) {
    column.is_provided = FindField(provided, column.field.name).has_value();
    column.is_tracked = column.number < shape.key_count || FindField(tracked, column.field.name);
  }
  state.SetLayout(SettleLayout(state.layout(), write.definition(), shape));
  return shape;
}

Schema Choose(const ast::ColumnChoice& choice, const Schema& schema) {
  std::vector<bool> is_listed(schema.size());
  for (const std::string& name : choice.names) {
    is_listed[sql::ResolveAssignmentTarget({name}, {.schema = schema})[0]] = true;
  }
  Schema chosen;
  for (size_t i = 0; i < schema.size(); ++i) {
    if (is_listed[i] != choice.all_except) chosen.push_back(schema[i]);
  }
  return chosen;
}

}  // namespace bayou::commands::cdc
