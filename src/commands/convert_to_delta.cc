#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "commands/commands.h"
#include "commands/files/listing.h"
#include "commands/write/schema_evolution.h"
#include "commands/write/table_spec.h"
#include "commands/write/table_write.h"
#include "delta/data_file.h"
#include "delta/value_text.h"
#include "parquet/file_reader.h"
#include "store/read_ahead.h"

namespace bayou::commands {
namespace {

parquet::FileReader OpenFile(const ListedFile& file, Context& context) {
  return parquet::FileReader(context.store().Open(file.path, file.size));
}

// A file that does not fit the table would fail every later query, so all are checked now.
void CheckFits(const Schema& table, const Schema& file, const std::string& path) {
  for (size_t i = 0; i < file.size(); ++i) {
    const DataType& found = file[i].type;
    const DataType& wanted = table[FindField(table, file[i].name).value()].type;
    if (found.id() == TypeId::kVoid) continue;
    if (found.is_nested() ? found.id() != wanted.id() : found != wanted) {
      Fail("DELTA_FAILED_MERGE_SCHEMA_FILE", "{} is {} in {}, and {} in other files.",
           SpellName(file[i].name), found.ToString(), path, wanted.ToString());
    }
    CheckFits(wanted.fields(), found.fields(), path);
  }
}

delta::TableSpec InferSpec(const ast::ConvertToDelta& statement,
                           const std::vector<ListedFile>& files, Context& context) {
  delta::TableSpec spec;
  for (const ListedFile& file : files) {
    context.workers().CheckCancelled();
    const Schema schema = OpenFile(file, context).InferSchema();
    spec.schema = MergeSchemas(spec.schema, schema, Widening::kNone);
    CheckFits(spec.schema, schema, file.path);
  }
  for (const Field& column : statement.partitioned_by) {
    std::erase_if(spec.schema,
                  [&](const Field& other) { return SameName(other.name, column.name); });
    spec.schema.push_back(column);
    spec.partition_columns.push_back(column.name);
  }

  AddDefaultProperties(context.settings(), spec.properties);
  if (delta::ColumnMappingOf(spec.properties) != delta::ColumnMapping::kNone) {
    Fail("DELTA_CONVERSION_UNSUPPORTED_COLUMN_MAPPING",
         "Convert without column mapping, and turn it on afterwards with ALTER TABLE.");
  }
  return spec;
}

std::vector<Value> ParsePartition(const Schema& columns, const ListedFile& file,
                                  const TimeZone& zone) {
  if (file.partition.size() != columns.size()) {
    Fail("DELTA_UNEXPECTED_NUM_PARTITION_COLUMNS_FROM_FILE_NAME",
         "PARTITIONED BY has {} columns, but {} lies under {}.", columns.size(), file.path,
         file.partition.size());
  }
  std::vector<Value> partition;
  for (const auto& [name, text] : file.partition) {
    const Field& column = columns[partition.size()];
    if (!SameName(name, column.name)) {
      Fail("DELTA_UNEXPECTED_PARTITION_COLUMN_FROM_FILE_NAME",
           "{} lies under {}, and not under {}.", file.path, SpellName(name),
           SpellName(column.name));
    }
    const std::optional<Value> value =
        text && !text->empty() ? delta::ParseValue(*text, column.type, zone) : Value();
    if (!value) {
      Fail("DELTA_FAILED_CAST_PARTITION_VALUE", "The value of {} in {} is not of the type {}.",
           SpellName(name), file.path, column.type.ToString());
    }
    partition.push_back(*value);
  }
  return partition;
}

delta::DataFile DescribeFile(const ast::ConvertToDelta& statement, const ListedFile& file,
                             TableWrite& write) {
  const delta::Definition& table = write.definition();
  const parquet::FileReader reader = OpenFile(file, write.context());
  const FileStatistics statistics = statement.collect_statistics
                                        ? reader.FooterStatistics(table.physical_schema())
                                        : FileStatistics{reader.row_count()};
  delta::DataFile added = delta::MakeDataFile(
      table, file.path.substr(write.table().place.root.size() + 1), file.size,
      ParsePartition(statement.partitioned_by, file, *write.context().zone()), statistics);
  added.modification_time = file.modified_millis;
  return added;
}

}  // namespace

Rows Run(const ast::ConvertToDelta& statement, Context& context) {
  const std::optional<std::string> folder = PathOf(statement.table, "parquet");
  if (!folder) {
    // Every table with a name is a Delta table already.
    context.RequireTable(statement.table);
    return {};
  }
  const OpenTable table = context.FindTable({.name = {"delta", *folder}, .root = *folder});
  if (table.snapshot) return {};

  const std::optional<store::ObjectInfo> found = context.store().Stat(*folder);
  if (!found || !found->is_folder) Fail("PATH_NOT_FOUND", "There is no folder {}.", *folder);
  const std::vector<ListedFile> files =
      ListDataFiles(context.store(), *folder, Listing{.recursive = true, .refuses_tables = false});
  if (files.empty()) Fail("DELTA_EMPTY_DIRECTORY", "There are no Parquet files in {}.", *folder);

  TableWrite write(context, table, {});
  write.transaction().Define(InferSpec(statement, files, context));
  std::vector<delta::DataFile> added(files.size());
  store::ForEachRequest(*folder, context.workers(), files.size(),
                        [&](size_t i) { added[i] = DescribeFile(statement, files[i], write); });

  write.Add({.added = std::move(added)});
  write.Commit("CONVERT",
               {{"numFiles", std::to_string(files.size())},
                {"partitionedBy", JsonList(write.definition().metadata().partition_columns)},
                {"collectStats", statement.collect_statistics ? "true" : "false"},
                {"sourceFormat", "parquet"}},
               {{"numConvertedFiles", files.size()}}, /*affected_rows=*/1);
  return {};
}

}  // namespace bayou::commands
