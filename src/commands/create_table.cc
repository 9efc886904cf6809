#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "commands/commands.h"
#include "commands/state/follow.h"
#include "commands/write/assignments.h"
#include "commands/write/insert_rows.h"
#include "commands/write/table_spec.h"
#include "delta/column_metadata.h"

namespace bayou::commands {
namespace {

// Followed by the name of a query's column, an option that gives the column a comment.
constexpr std::string_view kCommentOption = "comment.";

bool Replaces(const ast::CreateTable& statement) {
  return statement.when_exists == ast::WhenExists::kReplace ||
         statement.when_exists == ast::WhenExists::kMustReplace;
}

WriteKind KindOf(const ast::CreateTable& statement) {
  if (!statement.query) return WriteKind::kCreateEmpty;
  return Replaces(statement) ? WriteKind::kReplace : WriteKind::kChange;
}

// Splits OPTIONS into those of the write and the table's properties.
ast::Options TakeWriteOptions(const ast::CreateTable& statement, delta::Properties& properties) {
  ast::Options options;
  for (const auto& [key, value] : statement.options) {
    if (ToLower(key).starts_with("delta.")) {
      properties.emplace(key, value);
    } else if (!key.starts_with(kCommentOption)) {
      options[ToLower(key)] = value;
    }
  }
  // A save to a table that is not there yet has nothing to merge with or to overwrite.
  CheckOptions(options, {"mergeSchema", "overwriteSchema", "partitionOverwriteMode", "replaceWhere",
                         "saveMode"});
  return options;
}

Schema WithComments(Schema columns, const ast::CreateTable& statement) {
  for (Field& column : columns) {
    const auto found = statement.options.find(std::string(kCommentOption) + column.name);
    if (found != statement.options.end()) {
      delta::SetMetadataText(column, delta::kCommentKey, found->second);
    }
  }
  return columns;
}

delta::TableSpec DescribeTable(const ast::CreateTable& statement, Context& context) {
  delta::TableSpec spec;
  if (!statement.like.empty()) {
    spec = context.RequireTable(statement.like).definition().ToSpec();
  } else {
    spec.partition_columns = statement.partitioned_by;
    spec.clustering_columns = statement.cluster_by;
  }
  for (const ast::ColumnDefinition& column : statement.columns) {
    if (FindField(spec.schema, column.field.name)) {
      Fail("COLUMN_ALREADY_EXISTS", "The column {} is declared twice.",
           SpellName(column.field.name));
    }
    spec.schema.push_back(DefineColumn(column));
  }
  for (const auto& [key, value] : statement.properties) {
    spec.properties[key] = value;
  }
  for (const ast::CheckConstraint& constraint : statement.constraints) {
    spec.properties["delta.constraints." + ToLower(constraint.name)] = constraint.condition.text;
  }
  if (statement.comment) spec.description = statement.comment;
  return spec;
}

// CREATE TABLE with the LOCATION of a table only gives that table a name.
void CheckMayName(const ast::CreateTable& statement, const delta::TableSpec& spec,
                  const OpenTable& table) {
  if (statement.query) {
    Fail("DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION", "There is a table at {} already.",
         table.place.root);
  }
  const delta::TableSpec existing = table.definition().ToSpec();
  if (!spec.schema.empty() && DataType::Struct(spec.schema) != DataType::Struct(existing.schema)) {
    Fail("DELTA_CREATE_TABLE_SCHEME_MISMATCH", "The table at {} has other columns: {}.",
         table.place.root, DataType::Struct(existing.schema).ToString());
  }
  if ((!spec.schema.empty() || !spec.partition_columns.empty()) &&
      !std::ranges::equal(spec.partition_columns, existing.partition_columns, SameName)) {
    Fail("DELTA_CREATE_TABLE_WITH_DIFFERENT_PARTITIONING",
         "The table at {} is partitioned by ({}).", table.place.root,
         Join(existing.partition_columns, ", "));
  }
  for (const auto& [key, value] : spec.properties) {
    if (table.definition().Property(key) != value) {
      Fail("DELTA_CREATE_TABLE_WITH_DIFFERENT_PROPERTY", "The table at {} does not have {} = {}.",
           table.place.root, key, value);
    }
  }
}

delta::TextMap DescribeCreation(const TablePlace& place, const delta::TableSpec& spec) {
  std::vector<std::string> clustering(spec.clustering_columns.size());
  std::ranges::transform(spec.clustering_columns, clustering.begin(), SpellDotted);
  return {{"partitionBy", JsonList(spec.partition_columns)},
          {"clusterBy", JsonList(clustering)},
          {"description", spec.description},
          {"isManaged", place.is_managed() ? "true" : "false"},
          {"properties", JsonObject(spec.properties)}};
}

void Create(const ast::CreateTable& statement, const ast::Options& options, delta::TableSpec spec,
            TableWrite& write) {
  Context& context = write.context();
  std::optional<InsertedRows> rows;
  if (statement.query) {
    rows.emplace(*statement.query, InsertedRows::Matching::kByName, std::vector<std::string>(),
                 std::map<size_t, sql::Term>(), Schema(), context);
    if (spec.schema.empty()) spec.schema = WithComments(AsNewColumns(rows->schema()), statement);
  }
  if (spec.schema.empty() && Replaces(statement)) {
    Fail("DELTA_SCHEMA_NOT_PROVIDED", "REPLACE needs columns, or a query.");
  }
  if (write.table().snapshot) {
    CheckRemovable(write.table());
    write.Add({.removed = write.transaction().ReadFiles({})});
  } else {
    const bool takes_over = Replaces(statement) || FindOption(options, "saveMode");
    CheckEmptyFolder(write.table().place, context, takes_over);
  }
  AddDefaultProperties(context.settings(), spec.properties);
  write.transaction().Define(std::move(spec));
  CheckStoredExpressions(write.definition(), context);

  std::string operation = statement.when_exists == ast::WhenExists::kMustReplace ? "REPLACE TABLE"
                          : Replaces(statement) ? "CREATE OR REPLACE TABLE"
                                                : "CREATE TABLE";
  Metrics metrics;
  if (rows) {
    write.Start(false);
    const int64_t inserted = rows->Write(rows->Plan(write.definition().schema(), false), write);
    metrics = InsertMetrics(write.CountFiles(), inserted);
    operation += " AS SELECT";
  }
  const delta::TableSpec created = write.definition().ToSpec();
  delta::TextMap parameters = DescribeCreation(write.table().place, created);
  if (const auto mode = FindOption(options, "saveMode");
      mode && write.table().place.entry.empty()) {
    operation = "WRITE";
    parameters = {{"mode", *mode}, {"partitionBy", JsonList(created.partition_columns)}};
  }
  state::FollowReplacement(operation, write);
  write.Commit(std::move(operation), std::move(parameters), std::move(metrics), 0);
}

}  // namespace

Rows Run(const ast::CreateTable& statement, Context& context) {
  const TablePlace place = PlaceNewTable(statement.name, statement.location, context);
  const bool is_new_name = place.root != context.Locate(statement.name).root;
  const bool has_log = context.warehouse().Open(place.root)->Exists();
  delta::TableSpec spec = DescribeTable(statement, context);
  const ast::Options options = TakeWriteOptions(statement, spec.properties);

  if (has_log && !is_new_name && statement.when_exists == ast::WhenExists::kKeep) return {};

  Rows rows;
  if (has_log && is_new_name && !Replaces(statement) && !statement.query) {
    CheckMayName(statement, spec, context.RequireTable(place));
  } else {
    TableWrite write(context, context.FindTable(place), options, KindOf(statement));
    const bool exists = write.table().snapshot != nullptr;
    if (write.is_replay()) {
      rows = TableWrite::Skipped({});
    } else if (exists && is_new_name && !Replaces(statement)) {
      CheckMayName(statement, spec, write.table());
    } else if (MayCreate(place, exists && !is_new_name, statement.when_exists)) {
      CheckLocation(place, statement.location);
      Create(statement, options, std::move(spec), write);
    }
  }
  if (is_new_name) RegisterName(place, context);
  return rows;
}

}  // namespace bayou::commands
