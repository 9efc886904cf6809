#include "commands/write/insert_rows.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "commands/cluster/spread.h"
#include "commands/session/plain_scan.h"
#include "commands/write/assignments.h"
#include "commands/write/change_rows.h"
#include "commands/write/not_null.h"
#include "delta/column_metadata.h"
#include "engine/direct_scan.h"
#include "engine/spooled_source.h"
#include "sql/functions/cast.h"
#include "sql/parser.h"

namespace bayou::commands {
namespace {

std::string ListNames(const Schema& schema) {
  std::vector<std::string> names;
  for (const Field& field : schema) {
    names.push_back(SpellName(field.name));
  }
  return Join(names, ", ");
}

// The columns of a VALUES, in a type that fits all cells if there is one.
Schema DescribeCells(const sql::ValueRows& rows) {
  Schema schema;
  for (size_t column = 0; column < rows[0].size(); ++column) {
    std::vector<DataType> types = {TypeId::kVoid};
    for (const auto& row : rows) {
      if (row[column] && row[column]->type != types.back()) types.push_back(row[column]->type);
    }
    schema.push_back(
        {Format("col{}", column + 1), sql::CommonType(types, false).value_or(types.back())});
  }
  return schema;
}

bool IsAllDefault(const sql::ValueRows& rows, size_t column) {
  return std::ranges::none_of(rows, [&](const auto& row) { return row[column].has_value(); });
}

// Takes rows that are as the table stores them.
class InsertSink final : public engine::Sink {
 public:
  InsertSink(Outputs& outputs, std::atomic<int64_t>& count)
      : table_(*outputs.plan().table),
        outputs_(outputs),
        count_(count),
        columns_(engine::FirstColumns(table_.schema().size())) {}

  void Add(Batch& rows, size_t) override {
    CheckNotNull(table_, columns_, rows);
    outputs_.Insert(rows);
    count_ += static_cast<int64_t>(rows.size);
  }

  void Finish() override {}

 private:
  const delta::Definition& table_;
  Outputs::Lease outputs_;
  std::atomic<int64_t>& count_;
  std::vector<size_t> columns_;
};

}  // namespace

InsertedRows::InsertedRows(const ast::Query& query, Matching matching,
                           const std::vector<std::string>& columns,
                           std::map<size_t, sql::Term> constants, const Schema& table,
                           Context& context)
    : matching_(matching),
      has_column_list_(!columns.empty()),
      constants_(std::move(constants)),
      context_(context) {
  if (matching == Matching::kByPosition) cells_ = context.analyzer().AnalyzeValues(query);
  if (!cells_) {
    query_ = context.analyzer().AnalyzeQuery(query);
    source_ = AsPlainScan(query_, context);
  }
  schema_ = cells_ ? DescribeCells(*cells_) : query_.schema;
  if (matching == Matching::kByPosition) NameColumns(columns, table);

  for (size_t i = 0; i < schema_.size(); ++i) {
    if (FindField(schema_, schema_[i].name) != i) {
      Fail("COLUMN_ALREADY_EXISTS", "The new rows have more than one column {}.",
           SpellName(schema_[i].name));
    }
  }
}

void InsertedRows::NameColumns(const std::vector<std::string>& columns, const Schema& table) {
  Schema wanted;
  for (const std::string& name : columns) {
    wanted.push_back(table[sql::ResolveAssignmentTarget({name}, {.schema = table})[0]]);
  }
  for (size_t i = 0; i < table.size() && !has_column_list_; ++i) {
    if (!constants_.contains(i)) wanted.push_back(table[i]);
  }
  if (has_column_list_ && wanted.size() != schema_.size()) {
    Fail(Format("INSERT_COLUMN_ARITY_MISMATCH.{}_DATA_COLUMNS",
                wanted.size() > schema_.size() ? "NOT_ENOUGH" : "TOO_MANY"),
         "The statement lists {} columns ({}), and its rows have {}.", wanted.size(),
         ListNames(wanted), schema_.size());
  }
  schema_ = NameByPosition(wanted, std::move(schema_));
}

std::vector<size_t> InsertedRows::Destinations(const Schema& table) const {
  std::vector<size_t> destinations;
  Schema extra;
  for (const Field& field : schema_) {
    const std::optional<size_t> position = FindField(table, field.name);
    if (position && constants_.contains(*position)) {
      Fail("STATIC_PARTITION_COLUMN_IN_INSERT_COLUMN_LIST",
           "{} gets a value from both PARTITION and the rows.", SpellName(field.name));
    }
    if (position) destinations.push_back(*position);
    if (!position) extra.push_back(field);
  }
  if (!extra.empty()) {
    Fail("DELTA_METADATA_MISMATCH",
         "The table has the columns {}, but the new rows also have {}. To add those, write INSERT "
         "WITH SCHEMA EVOLUTION, or set the option mergeSchema.",
         ListNames(table), ListNames(extra));
  }

  const bool by_position = matching_ == Matching::kByPosition && !has_column_list_;
  for (size_t i = 0; i < table.size(); ++i) {
    const Field& column = table[i];
    if (constants_.contains(i) || FindField(schema_, column.name)) continue;
    const bool has_default = column.metadata.contains(std::string(delta::kCurrentDefaultKey));
    if (by_position && !allows_missing_ && !has_default) {
      Fail("DELTA_INSERT_COLUMN_ARITY_MISMATCH",
           "The table has {} columns ({}), and the new rows have {}. List the columns to fill.",
           table.size(), ListNames(table), schema_.size() + constants_.size());
    }
    if (has_column_list_ && !column.nullable && !has_default && !IsComputed(column)) {
      Fail("DELTA_INSERT_COLUMN_MISMATCH", "The column {} is NOT NULL, so it needs a value.",
           SpellName(column.name));
    }
  }
  return destinations;
}

sql::Term InsertedRows::Store(const sql::Term& value, const Field& column) const {
  const bool by_name = matching_ == Matching::kByName;
  return Conform(value, column.type, SpellName(column.name),
                 {by_name, by_name || allows_missing_, "DELTA_METADATA_MISMATCH",
                  "CAST_OVERFLOW_IN_TABLE_INSERT"},
                 context_.terms());
}

std::string InsertedRows::ListValues(const Schema& table, std::span<const size_t> destinations) {
  Schema stored;
  for (const size_t column : destinations) {
    stored.push_back(table[column]);
  }

  // Rows of plain literals need not pass DuckDB's parser.
  Batch literals(stored);
  std::vector<std::string> computed;
  for (const auto& cells : *cells_) {
    std::vector<sql::Term> row;
    for (size_t i = 0; i < cells.size(); ++i) {
      row.push_back(cells[i] ? Store(*cells[i], stored[i]) : DefaultOf(stored[i], context_));
    }
    if (computed.empty() &&
        std::ranges::all_of(row, [](const sql::Term& it) { return it.literal.has_value(); })) {
      for (size_t i = 0; i < row.size(); ++i) {
        literals.columns[i].Append(*row[i].literal);
      }
      ++literals.size;
    } else {
      std::vector<std::string> texts(row.size());
      std::ranges::transform(row, texts.begin(), &sql::Term::sql);
      computed.push_back("(" + Join(texts, ", ") + ")");
    }
  }

  const auto source = engine::MakeBatchSource(stored, std::move(literals));
  std::string scan = context_.Scan(source);
  if (computed.empty()) {
    source_ = source;
    return scan;
  }
  return Format("(SELECT * FROM {} UNION ALL VALUES {})", scan, Join(computed, ", "));
}

RowPlan InsertedRows::Plan(const Schema& table, bool allow_missing) {
  allows_missing_ = allow_missing;
  const std::vector<size_t> destinations = Destinations(table);
  Action action{Action::Kind::kInsert, std::vector<std::optional<sql::Term>>(table.size())};
  for (const auto& [column, value] : constants_) {
    action.values[column] = Store(value, table[column]);
  }
  for (size_t i = 0; i < destinations.size(); ++i) {
    const Field& column = table[destinations[i]];
    if (cells_ && IsAllDefault(*cells_, i)) continue;
    CheckAssignable(column, Action::Kind::kInsert);
    if (cells_ && IsComputed(column) &&
        std::ranges::any_of(*cells_, [&](const auto& row) { return !row[i]; })) {
      Fail("UNSUPPORTED_FEATURE", "The column {} must be DEFAULT in all rows of VALUES or in none.",
           SpellName(column.name));
    }
    action.values[destinations[i]] = cells_
                                         ? sql::Term{Format("{}.c{}", kSelected, i), column.type}
                                         : Store(ColumnTerm(kSelected, query_.schema, i), column);
  }
  const std::string from = cells_ ? ListValues(table, destinations) : "(" + query_.sql + ")";
  return {.from = from + " " + kSelected, .actions = {std::move(action)}};
}

std::optional<std::vector<size_t>> InsertedRows::FindUnchangedColumns(
    const RowPlan& plan, const delta::Definition& table) const {
  if (!source_ || !plan.checks.empty() || !table.Constraints().empty()) return std::nullopt;

  std::vector<size_t> columns;
  for (const Field& column : table.schema()) {
    const std::optional<size_t> position = FindField(schema_, column.name);
    if (!position || source_->schema()[*position].type != column.type || IsComputed(column) ||
        !sql::ParseLengthLimits(column).empty()) {
      return std::nullopt;
    }
    columns.push_back(*position);
  }
  return columns;
}

int64_t InsertedRows::Write(const RowPlan& plan, TableWrite& write) const {
  const auto columns = FindUnchangedColumns(plan, write.definition());
  if (!columns || context_.explains()) return ChangeRows(plan, nullptr, write).inserted;
  if (const auto spread = cluster::SpreadRows(plan, nullptr, write, Repeats::kRefused)) {
    return spread->inserted;
  }

  std::atomic<int64_t> count = 0;
  engine::ScanDirectly(
      *source_, *columns, [&] { return std::make_unique<InsertSink>(write.outputs(), count); },
      context_.workers());
  return count;
}

}  // namespace bayou::commands
