#include "delta/parsed_columns.h"

#include <algorithm>
#include <string>
#include <utility>

#include "delta/column_json.h"
#include "delta/file_columns.h"
#include "delta/partition_values.h"
#include "delta/properties.h"

namespace bayou::delta {
namespace {

enum class Statistic { kBound, kNullCount };

// The indexed ones among `fields`, which lie under `parent`, in the types of a statistic.
Schema IndexedFields(const Definition& table, const Schema& fields, const ColumnPath& parent,
                     Statistic statistic) {
  Schema indexed;
  for (const Field& field : fields) {
    ColumnPath path = parent;
    path.push_back(field.name);
    const TypeId id = field.type.id();
    if (id == TypeId::kStruct) {
      Schema members = IndexedFields(table, field.type.fields(), path, statistic);
      if (!members.empty()) indexed.push_back({field.name, DataType::Struct(std::move(members))});
    } else if (std::ranges::count(table.indexed_columns(), path) == 0) {
      continue;
    } else if (statistic == Statistic::kNullCount) {
      indexed.push_back({field.name, TypeId::kLong});
    } else if (!field.type.is_nested() && id != TypeId::kBinary && id != TypeId::kBoolean) {
      indexed.push_back({field.name, field.type});
    }
  }
  return indexed;
}

Column ParseStatistics(const Definition& table, const Column& stats) {
  Schema members = {{"numRecords", TypeId::kLong}};
  const auto add_member = [&](const char* name, Statistic statistic) {
    Schema fields = IndexedFields(table, table.physical_schema(), {}, statistic);
    if (!fields.empty()) members.push_back({name, DataType::Struct(std::move(fields))});
  };
  add_member("minValues", Statistic::kBound);
  add_member("maxValues", Statistic::kBound);
  add_member("nullCount", Statistic::kNullCount);
  members.push_back({"tightBounds", TypeId::kBoolean});

  Column parsed(DataType::Struct(std::move(members)));
  JsonParser parser;
  for (size_t row = 0; row < stats.size; ++row) {
    const Json* json = parser.TryParse(stats.StringAt(row));
    json != nullptr ? AppendRow(*json, parsed) : parsed.AppendNulls(1);
  }
  return parsed;
}

Column ParsePartitions(const Definition& table, const Column& partition_values) {
  Schema members;
  for (const size_t position : table.partition_columns()) {
    const Field& column = table.physical_schema()[position];
    members.push_back({column.name, column.type});
  }

  Column parsed(DataType::Struct(members));
  TextMap texts;
  for (size_t row = 0; row < partition_values.size; ++row) {
    ReadTextMap(partition_values, row, texts);
    for (size_t i = 0; i < members.size(); ++i) {
      parsed.children[i].Append(
          FindPartitionValue(texts, members[i], TimeZone()).value_or(Value()));
    }
    parsed.AppendNullFlags(nullptr, 1);
  }
  return parsed;
}

void AddMember(std::string name, Column member, Column& column) {
  Schema fields = column.type.fields();
  fields.push_back({std::move(name), member.type});
  column.type = DataType::Struct(std::move(fields));
  column.children.push_back(std::move(member));
}

}  // namespace

Column ToCheckpointAdds(const Definition& table, Column adds) {
  const Properties& properties = table.metadata().configuration;
  const bool as_json = BooleanProperty(properties, property::kStatsAsJson).value_or(true);
  // Spark's default is to write the struct, so without the JSON it is what keeps the statistics.
  if (BooleanProperty(properties, property::kStatsAsStruct).value_or(!as_json)) {
    AddMember("stats_parsed", ParseStatistics(table, adds.children[kStats]), adds);
    if (!table.partition_columns().empty()) {
      AddMember("partitionValues_parsed", ParsePartitions(table, adds.children[kPartitionValues]),
                adds);
    }
  }
  if (!as_json) {
    Schema fields = adds.type.fields();
    fields.erase(fields.begin() + kStats);
    adds.type = DataType::Struct(std::move(fields));
    adds.children.erase(adds.children.begin() + kStats);
  }
  return adds;
}

}  // namespace bayou::delta
