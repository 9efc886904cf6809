#include "delta/clustering.h"

#include "base/json_writer.h"
#include "delta/json.h"

namespace bayou::delta {

std::vector<ColumnPath> ParseClustering(std::string_view configuration) {
  JsonParser parser;
  const Json* json = parser.TryParse(configuration);
  if (json == nullptr) return {};

  // Spark writes a list of names for each column, and the protocol's example a single name.
  std::vector<ColumnPath> columns;
  for (const Json& column : (*json)["clusteringColumns"]) {
    ColumnPath& path = columns.emplace_back();
    if (column.kind() == Json::Kind::kString) path.emplace_back(column.text());
    for (const Json& name : column) {
      path.emplace_back(name.text());
    }
  }
  return columns;
}

std::string SpellClustering(const std::vector<ColumnPath>& columns) {
  JsonWriter writer;
  writer.BeginObject().Key("clusteringColumns").BeginArray();
  for (const ColumnPath& path : columns) {
    writer.BeginArray();
    for (const std::string& name : path) {
      writer.String(name);
    }
    writer.EndArray();
  }
  writer.EndArray().Key("domainName").String(kClusteringDomain).EndObject();
  return writer.Finish();
}

}  // namespace bayou::delta
