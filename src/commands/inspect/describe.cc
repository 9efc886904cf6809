#include "commands/inspect/describe.h"

#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "commands/write/table_write.h"
#include "delta/column_metadata.h"
#include "delta/properties.h"
#include "delta/schema_json.h"

namespace bayou::commands {
namespace {

using Aspect = ast::DescribeTable::Aspect;

void AddColumn(const Field& column, Rows& rows) {
  const std::optional<std::string> comment = delta::MetadataText(column, delta::kCommentKey);
  rows.Add({column.name, column.type.ToString(), comment ? Value(*comment) : Value()});
}

void AddSection(const std::string& title, Rows& rows) {
  rows.Add({"", "", ""});
  rows.Add({title, "", ""});
}

void AddPartitioning(const delta::Definition& table, Rows& rows) {
  if (table.partition_columns().empty()) return;
  rows.Add({"# Partition Information", "", ""});
  rows.Add({"# col_name", "data_type", "comment"});
  for (const size_t position : table.partition_columns()) {
    AddColumn(table.schema()[position], rows);
  }
}

void AddDetails(const OpenTable& table, Rows& rows) {
  const auto add = [&](std::string name, std::string value) {
    rows.Add({std::move(name), std::move(value), ""});
  };
  const TablePlace& place = table.place;
  AddSection("# Detailed Table Information", rows);
  if (!place.entry.empty()) {
    add("Catalog", place.name[0]);
    add("Namespace", place.name[1]);
    add("Database", place.name[1]);
  }
  add("Table", place.name.back());
  add("Type", place.is_managed() ? "MANAGED" : "EXTERNAL");
  if (const auto& comment = table.definition().metadata().description) add("Comment", *comment);
  add("Location", SpellLocation(place.root));
  add("Provider", "delta");
  if (place.is_managed()) add("Is_managed_location", "true");

  std::vector<std::string> properties;
  for (const auto& [key, value] : ShownProperties(table.definition())) {
    properties.push_back(key + "=" + value);
  }
  add("Table Properties", "[" + Join(properties, ",") + "]");
}

void AddDefaults(const Schema& schema, Rows& rows) {
  bool is_first = true;
  for (const Field& column : schema) {
    const std::optional<std::string> text = delta::MetadataText(column, delta::kCurrentDefaultKey);
    if (!text) continue;
    if (std::exchange(is_first, false)) AddSection("# Column Default Values", rows);
    rows.Add({column.name, column.type.ToString(), *text});
  }
}

Rows DescribeColumn(const Schema& schema, const ast::Name& name) {
  const std::optional<size_t> position = FindField(schema, name[0]);
  if (!position) {
    Fail("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "There is no column {}.", SpellName(name[0]));
  }
  if (name.size() > 1) {
    Fail("UNSUPPORTED_FEATURE", "DESCRIBE takes a column, and not the field {}.",
         SpellDotted(name));
  }
  const Field& column = schema[*position];
  Rows rows({{"info_name", TypeId::kString, false}, {"info_value", TypeId::kString, false}});
  rows.Add({"col_name", column.name});
  rows.Add({"data_type", column.type.ToString()});
  rows.Add({"comment", delta::MetadataText(column, delta::kCommentKey).value_or("NULL")});
  return rows;
}

}  // namespace

Rows Describe(const ast::DescribeTable& statement, const SchemaName& current, Context& context) {
  const bool wants_log =
      statement.aspect == Aspect::kHistory || statement.aspect == Aspect::kDetail;
  if (!wants_log && !statement.column.empty()) {
    return DescribeColumn(ColumnsOf(statement.table, context), statement.column);
  }
  const bool is_view = context.IsView(statement.table);
  if (!wants_log && (is_view || PathOf(statement.table, "parquet"))) {
    return DescribeColumns(ColumnsOf(statement.table, context));
  }

  const OpenTable table =
      is_view ? context.RequireTable(statement.table)
              : context.RequireTable(context.warehouse().Locate(statement.table, current));
  if (statement.aspect == Aspect::kDetail) return DescribeDetail(table);
  if (wants_log) return DescribeHistory(table, statement.limit, context.workers());

  Rows rows = DescribeColumns(table.definition().schema());
  AddPartitioning(table.definition(), rows);
  if (statement.aspect == Aspect::kExtended) {
    AddDetails(table, rows);
    AddDefaults(table.definition().schema(), rows);
  }
  return rows;
}

Rows DescribeColumns(const Schema& schema) {
  Rows rows({{"col_name", TypeId::kString, false},
             {"data_type", TypeId::kString, false},
             {"comment", TypeId::kString}});
  for (const Field& column : schema) {
    AddColumn(column, rows);
  }
  return rows;
}

delta::Properties ShownProperties(const delta::Definition& table) {
  const delta::Protocol& protocol = table.protocol();
  delta::Properties properties = table.metadata().configuration;
  properties[delta::property::kMinReaderVersion] = std::to_string(protocol.min_reader_version);
  properties[delta::property::kMinWriterVersion] = std::to_string(protocol.min_writer_version);
  for (const std::string& feature : protocol.writer_features) {
    properties[delta::property::kFeaturePrefix + feature] = "supported";
  }

  std::vector<std::string> clustering;
  for (const ColumnPath& column : table.clustering_columns()) {
    clustering.push_back(JsonList(column));
  }
  if (!clustering.empty()) properties["clusteringColumns"] = "[" + Join(clustering, ",") + "]";
  return properties;
}

Schema ColumnsOf(const ast::Name& name, Context& context) {
  if (!context.IsView(name) && !PathOf(name, "parquet")) {
    return context.RequireTable(name).definition().schema();
  }
  return context.analyzer().AnalyzeSource({ast::Table{name}}).schema;
}

}  // namespace bayou::commands
