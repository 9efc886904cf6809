#include "commands/cdc/feed.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "commands/session/plain_scan.h"
#include "commands/write/assignments.h"
#include "commands/write/keys.h"
#include "commands/write/schema_evolution.h"
#include "commands/write/table_spec.h"
#include "sql/functions/cast.h"
#include "sql/functions/coercion.h"
#include "sql/functions/literal.h"

namespace bayou::commands::cdc {
namespace {

bool CanSequence(const DataType& type) {
  if (type.id() != TypeId::kStruct) return sql::IsAtomic(type);
  return !type.fields().empty() && std::ranges::all_of(type.fields(), CanSequence, &Field::type);
}

int Number(Kind kind) { return static_cast<int>(kind); }

}  // namespace

Feed::Feed(const ast::ApplyChanges& statement, Context& context)
    : statement_(statement),
      context_(context),
      source_(context.analyzer().AnalyzeSource(*statement.source)),
      columns_(Choose(statement.columns, source_.schema)),
      sequence_(Analyze(statement.sequence)),
      kind_(ChooseKind()) {
  if (statement.where) filter_ = " WHERE " + sql::Condition(Analyze(*statement.where)).sql;
  if (!CanSequence(sequence_.type)) {
    Fail("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE",
         "SEQUENCE BY takes numbers, times or strings, or a struct of them. {} is {}.",
         statement.sequence.text, sql::Describe(sequence_.type));
  }
  for (const Field& field : columns_) {
    const auto is_namesake = [&](const Field& other) { return SameName(other.name, field.name); };
    if (std::ranges::count_if(source_.schema, is_namesake) > 1) {
      Fail("AMBIGUOUS_REFERENCE", "The source has more than one column {}.", SpellName(field.name));
    }
    if (statement.keeps_history &&
        (SameName(field.name, kStartColumn) || SameName(field.name, kEndColumn))) {
      Fail("COLUMN_ALREADY_EXISTS", "SCD type 2 sets {0} itself. Write COLUMNS * EXCEPT ({0}).",
           field.name);
    }
  }
  CheckKeys();
}

sql::Term Feed::Analyze(const ast::WrittenExpression& expression) const {
  const sql::ScopeRelation scope{source_.qualifier, source_.schema, "s"};
  sql::Term term = context_.analyzer()
                       .AnalyzeExpression(*expression.tree, {&scope, 1}, sql::Subqueries::kAllowed)
                       .term;
  if (!term.deterministic) {
    Fail("DELTA_NON_DETERMINISTIC_FUNCTION_NOT_SUPPORTED",
         "{} is not deterministic, so a rerun would see other events.", expression.text);
  }
  return term;
}

void Feed::CheckKeys() const {
  const Schema keys = Choose({.all_except = false, .names = statement_.keys}, source_.schema);
  if (keys.size() < statement_.keys.size()) {
    Fail("COLUMN_ALREADY_EXISTS", "KEYS lists a column twice.");
  }
  for (const Field& key : keys) {
    if (!FindField(columns_, key.name)) {
      Fail("APPLY_CHANGES_KEY_NOT_STORED", "COLUMNS leaves out the key {}.", SpellName(key.name));
    }
    CheckKeyType(key);
  }
}

std::string Feed::ChooseKind() const {
  std::string cases;
  const auto add = [&](const std::optional<ast::WrittenExpression>& condition, Kind kind) {
    if (!condition) return;
    cases += Format(" WHEN {} THEN {}", sql::Condition(Analyze(*condition)).sql, Number(kind));
  };
  add(statement_.truncate_when, Kind::kTruncate);
  add(statement_.delete_when, Kind::kDelete);
  const int otherwise = Number(statement_.ignore_null_updates ? Kind::kPatch : Kind::kUpsert);
  return cases.empty() ? std::to_string(otherwise) : Format("CASE{} ELSE {} END", cases, otherwise);
}

bool Feed::evolves() const {
  return statement_.schema_evolution ||
         MergesSchema(statement_.target.options, context_.settings());
}

void Feed::PrepareTable(TableWrite& write) const {
  Schema wanted = columns_;
  if (statement_.keeps_history) {
    wanted.push_back({kStartColumn, sequence_.type});
    wanted.push_back({kEndColumn, sequence_.type});
  }
  if (!write.table().snapshot) {
    CheckEmptyFolder(write.table().place, context_);
    delta::TableSpec spec{AsNewColumns(std::move(wanted))};
    AddDefaultProperties(context_.settings(), spec.properties);
    write.transaction().Define(std::move(spec));
    return;
  }

  CheckRemovable(write.table());
  const Schema& schema = write.table().definition().schema();
  Schema accepted;
  for (size_t i = 0; i < wanted.size(); ++i) {
    const std::optional<size_t> position = FindField(schema, wanted[i].name);
    if (!position && !evolves()) {
      Fail("DELTA_METADATA_MISMATCH",
           "{} has no column {}. To add it, write APPLY CHANGES WITH SCHEMA EVOLUTION INTO.{}",
           write.table().place.ToString(), SpellName(wanted[i].name),
           i < columns_.size() ? " To leave it out, use COLUMNS." : "");
    }
    if (position && i >= columns_.size())
      wanted[i] = NameByPosition({schema[*position]}, {wanted[i]})[0];
    // A column has no type yet if all values of the first batch were a bare NULL.
    if (evolves() || schema[*position].type == TypeId::kVoid) accepted.push_back(wanted[i]);
  }
  write.Evolve(accepted);
}

std::string Feed::Events(const Shape& shape, const delta::Definition& table,
                         bool is_read_again) const {
  sql::Context& terms = context_.terms();
  Schema schema = {{"", TypeId::kInteger}, {"", shape.sequence_type}};
  std::string items =
      Format("{} AS c0, {} AS c1", kind_, sql::Cast(sequence_, shape.sequence_type, terms).sql);
  for (const StoredColumn& column : shape.columns) {
    const Field& field = column.field;
    std::string value = sql::NullLiteral(field.type).sql;
    if (column.is_provided) {
      const sql::Term given =
          ColumnTerm("s", source_.schema, *FindField(source_.schema, field.name));
      const sql::Term conformed =
          Conform(given, field.type, SpellName(field.name), {.allow_missing = evolves()}, terms);
      value = AsStored(conformed, table, column.position, terms).sql;
      // What an event does not use need not fit the table.
      const Kind unused = column.number < shape.key_count ? Kind::kTruncate : Kind::kDelete;
      if (value != given.sql) {
        value = Format("CASE WHEN {} < {} THEN {} END", kind_, Number(unused), value);
      }
    }
    items += Format(", {} AS c{}", value, schema.size());
    schema.push_back({"", field.type});
  }

  const std::string events = Format("SELECT {} FROM ({}) s{}", items, source_.sql, filter_);
  if (!is_read_again || AsPlainScan(source_, context_)) return "(" + events + ")";
  return context_.Scan(context_.Materialize(events, std::move(schema)));
}

}  // namespace bayou::commands::cdc
