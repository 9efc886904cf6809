#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/skipping.h"
#include "base/text.h"
#include "commands/commands.h"
#include "commands/write/absent_rows.h"
#include "commands/write/assignments.h"
#include "commands/write/delete_rows.h"
#include "commands/write/frame_write.h"
#include "commands/write/insert_rows.h"
#include "commands/write/keys.h"
#include "commands/write/not_exists.h"
#include "commands/write/partitioning.h"
#include "delta/data_file.h"
#include "sql/functions/cast.h"
#include "sql/parser.h"

namespace bayou::commands {
namespace {

class InsertCommand {
 public:
  InsertCommand(const ast::Insert& statement, Context& context)
      : statement_(statement),
        options_(statement.target.options),
        context_(context),
        write_(context, context.RequireTable(statement.target.name), options_),
        replace_where_(statement.replace_where) {
    CheckOptions(options_, {"mergeSchema", "overwriteSchema", "partitionOverwriteMode",
                            "replaceWhere", "saveMode", "dataChange"});
    if (const auto text = FindOption(options_, "replaceWhere"); text && statement.overwrite) {
      replace_where_ = {sql::ParseExpression(*text), *text};
    }
  }

  Rows Run() {
    if (!statement_.absent_keys.empty()) return InsertAbsent();
    if (write_.is_replay()) return TableWrite::Skipped({});
    const bool overwrites = statement_.overwrite || replace_where_;
    const bool rearranges =
        FindOption(options_, "dataChange") && !IsOptionTrue(options_, "dataChange");
    if (overwrites && !rearranges) CheckRemovable(write_.table());

    RowPlan plan = PlanRows();
    const bool is_dynamic = OverwritesDynamically();
    if (replace_where_) {
      plan.checks.push_back(ReplacedRowsCheck());
      DeleteRows(write_, "", replace_where_->tree.get());
    } else {
      write_.Start(false);
      if (overwrites && !is_dynamic) RemoveStaticPartition();
    }
    const int64_t inserted = rows_->Write(plan, write_);
    if (is_dynamic) RemoveWrittenPartitions();
    if (rearranges) MarkAsRearranged(write_, inserted);

    const FileCounts files = write_.CountFiles();
    Metrics metrics = InsertMetrics(files, inserted);
    delta::TextMap parameters = {{"mode", overwrites ? "Overwrite" : "Append"},
                                 {"partitionBy", JsonList(saved_partitioning_)}};
    if (overwrites) metrics.emplace_back("numRemovedFiles", files.removed_files);
    if (replace_where_) parameters.emplace_back("predicate", replace_where_->text);
    write_.Commit("WRITE", std::move(parameters), std::move(metrics), inserted);
    return {};
  }

 private:
  Rows InsertAbsent() {
    if (write_.is_replay()) return TableWrite::Skipped(MergeResult({}));
    const RowPlan plan = PlanRows();
    const MergedRows merged =
        InsertAbsentRows(plan, rows_->source(), statement_.absent_keys, write_);
    return CommitMerge("MERGE", {{"ifNotExists", JsonList(statement_.absent_keys)}}, merged,
                       write_);
  }

  // Whether this is DataFrameWriter's save, whose PARTITION clause stands for partitionBy.
  bool is_save() const { return FindOption(options_, "saveMode").has_value(); }

  RowPlan PlanRows() {
    const Schema& schema = write_.table().definition().schema();
    ReadPartitionClause();
    const auto matching =
        statement_.by_name ? InsertedRows::Matching::kByName : InsertedRows::Matching::kByPosition;
    query_ = NarrowNotExists(statement_.query, write_.table(), context_);
    InsertedRows& rows =
        rows_.emplace(*query_, matching, statement_.columns, constants_, schema, context_);

    const bool evolves = statement_.schema_evolution || MergesSchema(options_, context_.settings());
    const bool widens = write_.definition().widens_types();
    if (IsOptionTrue(options_, "overwriteSchema") && statement_.overwrite) {
      OverwriteSchema(rows.schema());
    } else if (evolves) {
      write_.Evolve(rows.schema());
    }
    if (is_save()) {
      CheckSavedPartitioning(write_.definition().ToSpec().partition_columns, saved_partitioning_);
      if (!widens) CheckSavedTypes(write_.definition().schema(), rows.schema());
    }
    return rows.Plan(write_.definition().schema(), evolves);
  }

  void OverwriteSchema(const Schema& schema) {
    if (replace_where_ || !constants_.empty() || OverwritesDynamically()) {
      Fail("DELTA_OVERWRITE_SCHEMA_WITH_DYNAMIC_PARTITION_OVERWRITE",
           "overwriteSchema needs a write that replaces all of the table.");
    }
    delta::TableSpec spec = write_.definition().ToSpec();
    spec.schema = AsNewColumns(schema);
    if (is_save()) spec.partition_columns = saved_partitioning_;
    write_.transaction().Define(std::move(spec));
  }

  void ReadPartitionClause() {
    const delta::Definition& table = write_.table().definition();
    for (const ast::PartitionValue& entry : statement_.partition) {
      if (is_save() && !entry.value) {
        saved_partitioning_.push_back(entry.column);
        continue;
      }
      const std::optional<size_t> column = FindField(table.schema(), entry.column);
      if (!column || !table.IsPartitionColumn(*column)) {
        Fail("NON_PARTITION_COLUMN", "{} is not a partition column.", SpellName(entry.column));
      }
      if (!entry.value) continue;
      const sql::Term value = AnalyzeOverRow(*entry.value, {}, "", context_).term;
      constants_[*column] = sql::Cast(value, table.schema()[*column].type, context_.terms());
    }
  }

  bool OverwritesDynamically() const {
    Settings settings = context_.settings();
    if (const auto mode = FindOption(options_, "partitionOverwriteMode")) {
      settings.Set(std::string(kOverwriteMode), *mode);
    }
    return statement_.overwrite && !replace_where_ &&
           !write_.table().definition().partition_columns().empty() &&
           SameName(settings.Find(kOverwriteMode).value(), "dynamic");
  }

  RowCheck ReplacedRowsCheck() {
    RowExpression condition =
        AnalyzeOverRow(*replace_where_->tree, write_.definition().schema(), kNewRow, context_);
    condition.term = sql::Condition(condition.term);
    return {std::move(condition), "DELTA_REPLACE_WHERE_MISMATCH",
            Format("the condition of REPLACE WHERE ({})", replace_where_->text)};
  }

  Predicate Equals(size_t column, const Value& value) const {
    const Field& field = write_.table().definition().schema()[column];
    if (IsNull(value)) return {Predicate::Kind::kIsNull, {field.name}};
    return {Predicate::Kind::kIn, {field.name}, {value}};
  }

  // Partition values are exact, so skipping leaves just the partition's own files.
  void RemoveStaticPartition() {
    Predicate partition;
    for (const auto& [column, value] : constants_) {
      const sql::Term stored = AsStored(value, write_.definition(), column, context_.terms());
      partition = Both(std::move(partition), Equals(column, context_.terms().evaluate(stored)));
    }
    std::vector<delta::DataFile> files = write_.transaction().ReadFiles(partition);
    for (size_t i = 0; i < files.size() && !constants_.empty(); ++i) {
      // Skipping also leaves a file whose values cannot be read. This fails for it.
      delta::PartitionOf(write_.definition(), files[i], *context_.zone());
    }
    write_.Add({.removed = std::move(files)});
  }

  void RemoveWrittenPartitions() {
    const delta::Definition& table = write_.definition();
    const auto partition_of = [&](const delta::DataFile& file) {
      return delta::PartitionOf(table, file, *context_.zone());
    };
    PartitionSet written;
    for (const delta::DataFile& file : write_.FinishFiles().added) {
      written.insert(partition_of(file));
    }

    // Each column is among the written values: a cheap test that also holds for some other files.
    Predicate candidates;
    for (size_t i = 0; i < table.partition_columns().size(); ++i) {
      std::set<Value, ValueLess> values;
      for (const std::vector<Value>& partition : written) {
        values.insert(partition[i]);
      }
      const ColumnPath column = {table.schema()[table.partition_columns()[i]].name};
      Predicate any{Predicate::Kind::kOr};
      if (values.erase(Value()) > 0) any.children.push_back({Predicate::Kind::kIsNull, column});
      any.children.push_back({Predicate::Kind::kIn, column, {values.begin(), values.end()}});
      candidates = Both(std::move(candidates), std::move(any));
    }
    std::vector<delta::DataFile> files = write_.transaction().ReadFiles(candidates);
    std::erase_if(files, [&](const auto& file) { return !written.contains(partition_of(file)); });
    write_.Add({.removed = std::move(files)});
  }

  const ast::Insert& statement_;
  const ast::Options& options_;
  Context& context_;
  TableWrite write_;
  std::optional<ast::WrittenExpression> replace_where_;
  std::vector<std::string> saved_partitioning_;
  ast::QueryPtr query_;
  std::optional<InsertedRows> rows_;
  std::map<size_t, sql::Term> constants_;  // From PARTITION, by column.
};

}  // namespace

Rows Run(const ast::Insert& statement, Context& context) {
  return InsertCommand(statement, context).Run();
}

}  // namespace bayou::commands
