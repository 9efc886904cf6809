#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <fnmatch.h>

#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"
#include "commands/commands.h"
#include "commands/inspect/describe.h"
#include "commands/write/partitioning.h"
#include "delta/data_file.h"
#include "sql/functions/table.h"

namespace bayou::commands {
namespace {

using Kind = ast::Show::Kind;
using Names = std::vector<std::string>;

Field TextColumn(std::string name) { return {std::move(name), TypeId::kString, false}; }

// A pattern has alternatives between '|', in which '*' stands for any text. It ignores case.
bool Matches(const std::optional<std::string>& pattern, const std::string& name) {
  if (!pattern) return true;
  for (size_t first = 0; first <= pattern->size();) {
    const size_t end = std::min(pattern->find('|', first), pattern->size());
    const std::string alternative = ToLower(TrimBlanks(pattern->substr(first, end - first)));
    if (fnmatch(alternative.c_str(), ToLower(name).c_str(), 0) == 0) return true;
    first = end + 1;
  }
  return false;
}

Rows ListNames(std::string column, const Names& names, const ast::Show& statement) {
  Rows rows({TextColumn(std::move(column))});
  for (const std::string& name : std::set(names.begin(), names.end())) {
    if (Matches(statement.pattern, name)) rows.Add({name});
  }
  return rows;
}

Rows ShowCatalogs(const ast::Show& statement, Context& context) {
  Names catalogs = context.warehouse().NamesIn(context.warehouse().root());
  catalogs.push_back(SchemaName().catalog);
  return ListNames("catalog", catalogs, statement);
}

Rows ShowSchemas(const ast::Show& statement, Context& context) {
  ast::Name name = statement.name;
  name.emplace_back("default");
  const SchemaName standard = Warehouse::ResolveSchema(name, context.scope().schema);
  Names schemas = context.warehouse().NamesIn(context.warehouse().root() + "/" + standard.catalog);
  if (standard == SchemaName()) schemas.push_back(standard.schema);
  return ListNames("namespace", schemas, statement);
}

Rows ShowTablesAndViews(const ast::Show& statement, Context& context) {
  const SchemaName schema = context.RequireSchema(statement.name);
  const bool with_tables = statement.kind == Kind::kTables;
  Rows rows({TextColumn("namespace"),
             TextColumn(with_tables ? "tableName" : "viewName"),
             {"isTemporary", TypeId::kBoolean, false}});

  const Warehouse& warehouse = context.warehouse();
  for (const std::string& name :
       with_tables ? warehouse.NamesIn(warehouse.FolderOf(schema)) : Names()) {
    if (Matches(statement.pattern, name) && warehouse.Holds(warehouse.Locate({name}, schema))) {
      rows.Add({schema.schema, name, int64_t{0}});
    }
  }
  for (const auto& [name, view] : context.variables().views) {
    if (Matches(statement.pattern, name)) rows.Add({"", name, int64_t{1}});
  }
  return rows;
}

Rows ShowFunctions(const ast::Show& statement) {
  Names names;
  for (const sql::Family& family : sql::AllFamilies()) {
    for (const sql::Function& function : family.functions) {
      names.emplace_back(function.name);
    }
  }
  return ListNames("function", names, statement);
}

Rows ShowColumns(const ast::Show& statement, Context& context) {
  Rows rows({TextColumn("col_name")});
  for (const Field& column : ColumnsOf(statement.name, context)) {
    rows.Add({column.name});
  }
  return rows;
}

Rows ShowPartitions(const OpenTable& table, const TimeZone& zone) {
  const delta::Definition& definition = table.definition();
  if (definition.partition_columns().empty()) {
    Fail("DELTA_SHOW_PARTITION_IN_NON_PARTITIONED_TABLE", "{} is not partitioned.",
         table.place.ToString());
  }
  PartitionSet partitions;
  for (const delta::DataFile& file : table.snapshot->Files()) {
    partitions.insert(delta::PartitionOf(definition, file, zone));
  }

  Schema columns;
  for (const size_t position : definition.partition_columns()) {
    columns.push_back({definition.schema()[position].name, definition.schema()[position].type});
  }
  Rows rows(std::move(columns));
  for (const std::vector<Value>& partition : partitions) {
    rows.Add(partition);
  }
  return rows;
}

Rows ShowProperties(const OpenTable& table, const std::optional<std::string>& wanted) {
  Rows rows({TextColumn("key"), TextColumn("value")});
  for (const auto& [key, value] : ShownProperties(table.definition())) {
    if (!wanted || key == *wanted) rows.Add({key, value});
  }
  if (wanted && rows.batch.size == 0) {
    rows.Add(
        {*wanted, Format("Table {} does not have property: {}", table.place.ToString(), *wanted)});
  }
  return rows;
}

}  // namespace

Rows Run(const ast::Show& statement, Context& context) {
  switch (statement.kind) {
    case Kind::kCatalogs:
      return ShowCatalogs(statement, context);
    case Kind::kSchemas:
      return ShowSchemas(statement, context);
    case Kind::kCurrentSchema: {
      Rows rows({TextColumn("catalog"), TextColumn("namespace")});
      rows.Add({context.scope().schema.catalog, context.scope().schema.schema});
      return rows;
    }
    case Kind::kTables:
    case Kind::kViews:
      return ShowTablesAndViews(statement, context);
    case Kind::kFunctions:
      return ShowFunctions(statement);
    case Kind::kColumns:
      return ShowColumns(statement, context);
    case Kind::kPartitions:
      return ShowPartitions(context.RequireTable(statement.name), *context.zone());
    case Kind::kProperties:
      return ShowProperties(context.RequireTable(statement.name), statement.pattern);
    case Kind::kCreateTable:
      break;
  }
  Fail("DELTA_OPERATION_NOT_ALLOWED",
       "SHOW CREATE TABLE is not supported for Delta tables. Use DESCRIBE EXTENDED.");
}

}  // namespace bayou::commands
