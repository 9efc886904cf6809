#include "commands/state/state.h"

#include <utility>

#include "base/error.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "commands/state/layers.h"
#include "commands/write/column_rules.h"
#include "commands/write/keys.h"
#include "delta/column_json.h"
#include "delta/reserved_transactions.h"
#include "engine/key_scan.h"
#include "engine/spooled_source.h"
#include "sql/functions/call.h"

namespace bayou::commands::state {
namespace {

// With more rows than this for each probe, it pays to pick out the candidates before the join.
constexpr int64_t kRowsPerProbe = 4;

std::string SpellString(const std::string& text) {
  std::string spelled = "'";
  for (const char letter : text) {
    if (letter == '\'' || letter == '\\') spelled += '\\';
    spelled += letter;
  }
  return spelled + "'";
}

Resolved RequireTrusted(const OpenTable& table, const std::string& name, Context& context) {
  Resolved state = Resolve(table, name, context.workers());
  if (state.manifest.doubt.empty()) return state;

  const std::string place = table.place.ToString();
  const std::string spelled = SpellString(name);
  const std::string keep =
      Format(" If the table still holds that input, use KEEP STATE {} instead.", spelled);
  Fail("STATE_OUT_OF_STEP",
       "The state {} of {} may not match its rows, so input could be doubled or skipped. {} To "
       "forget which input was seen, run ALTER TABLE {} RESET STATE {}.{}",
       spelled, place, state.manifest.doubt, place, spelled, state.is_lost ? "" : keep);
}

}  // namespace

State::State(TableWrite& write, const std::string& name)
    : write_(write), folder_(write.transaction().folder(), name) {
  write.transaction().ReadTransactionVersion(delta::ReservedAppId(name));
  Resolved state = RequireTrusted(write.table(), name, write.context());
  manifest_ = std::move(state.manifest);
  // What only the log's history shows is recorded, since that history will be cleaned up.
  const delta::SnapshotPtr& snapshot = write.table().snapshot;
  is_changed_ = snapshot && state.number != CommittedNumber(*snapshot, name);
}

void State::SetHeader(Header header) {
  is_changed_ = is_changed_ || header != manifest_.header;
  manifest_.header = std::move(header);
}

std::optional<Column> State::horizon() const {
  if (manifest_.horizon.empty() || !layout().ageing) return std::nullopt;
  Column limit(layout().schema[layout().ageing->column].type);
  delta::AppendRow(delta::JsonParser().Parse(manifest_.horizon), limit);
  return limit;
}

std::string State::Scan() {
  Context& context = write_.context();
  return Format("(SELECT {} FROM {}{})", ListColumns(layout().schema.size()),
                context.Scan(OpenLayers(folder_, layout(), manifest_.layers, {}, context)),
                KeepNewest(layout(), manifest_.layers.size()));
}

std::string State::Join(const std::shared_ptr<const engine::Source>& probes, size_t key_count) {
  Context& context = write_.context();
  const Schema& schema = layout().schema;
  std::vector<std::string> renamed;
  for (size_t i = 0; i < probes->schema().size(); ++i) {
    renamed.push_back(Format("c{0} AS p{0}", i));
  }
  std::vector<std::string> equalities;
  for (size_t i = 0; i < key_count; ++i) {
    equalities.push_back(Format("c{0} = p{0}", i));
  }

  // The layers are sorted by their first column, so only that can rule out a row group.
  const Predicate wanted = SummarizeColumns(probes, {schema[0]}, 0, context);
  engine::SourcePtr rows = OpenLayers(folder_, layout(), manifest_.layers, wanted, context);
  if (probes->EstimateRows() * kRowsPerProbe < rows->EstimateRows()) {
    const size_t memory = context.resources().database->limits().memory_bytes;
    engine::SourcePtr few =
        engine::SelectByKey(*rows, *probes, memory, context.spool(), context.workers());
    if (few) rows = std::move(few);
  }
  return Format("(SELECT * EXCLUDE (c{}) FROM {} JOIN (SELECT {} FROM {}) ON {}{})", schema.size(),
                context.Scan(rows), bayou::Join(renamed, ", "), context.Scan(probes),
                bayou::Join(equalities, " AND "), KeepNewest(layout(), manifest_.layers.size()));
}

Batch State::Find(Batch keys) {
  const Schema& schema = layout().schema;
  if (!has_rows() || keys.size == 0) return Batch(schema);

  const size_t count = layout().key_columns;
  const auto probes =
      engine::MakeBatchSource({schema.begin(), schema.begin() + count}, std::move(keys));
  return write_.context().Fetch(
      Format("SELECT {} FROM {}", ListColumns(schema.size()), Join(probes, count)), schema);
}

void State::Put(Batch rows) { Put(engine::MakeBatchSource(layout().schema, std::move(rows))); }

void State::Put(std::shared_ptr<const engine::Source> rows) {
  if (rows->EstimateRows() == 0) return;
  pending_.push_back(std::move(rows));
  is_changed_ = true;
}

void State::DropRows() {
  is_changed_ = is_changed_ || has_rows();
  manifest_.layers.clear();
}

void State::Expire(const sql::Term& limit) {
  Context& context = write_.context();
  const Ageing ageing = layout().ageing.value();
  const Schema age = {layout().schema[ageing.column]};

  // What lies before the horizon is gone, so it never moves back.
  if (std::optional<Column> earlier = horizon()) {
    Batch row;
    row.columns.push_back(*std::move(earlier));
    row.size = 1;
    const sql::Term is_behind = sql::Apply("<", {limit, ColumnTerm("h", age, 0)}, context.terms());
    const std::string query =
        Format("SELECT true FROM {} h WHERE {}", context.Scan(engine::MakeBatchSource(age, row)),
               is_behind.sql);
    if (context.Fetch(query, {{"", TypeId::kBoolean}}).size > 0) return;
  }

  const Column value = context.Fetch("SELECT " + limit.sql, age).columns[0];
  JsonWriter json;
  delta::WriteRow(value, 0, json);
  manifest_.horizon = json.Finish();
  if (value.IsNull(0) || !Identical(*horizon(), 0, value, 0)) {
    Fail("STATE_NOT_EXPIRABLE", "The limit of EXPIRE STATE may not be NULL or hold a BINARY.");
  }

  const sql::Term is_recent =
      sql::Apply(">=", {ColumnTerm("r", layout().schema, ageing.column), limit}, context.terms());
  const auto recent =
      context.Materialize(Format("SELECT * FROM {} r QUALIFY bool_or({}) OVER (PARTITION BY {})",
                                 Scan(), is_recent.sql, ListColumns(ageing.group_columns)),
                          layout().schema);
  DropRows();
  Put(recent);
  is_changed_ = true;
}

void State::Save() {
  if (!is_changed_ || write_.context().explains()) return;
  if (!pending_.empty()) AddLayer(folder_, pending_, manifest_, write_);
  folder_.Commit(manifest_, write_);
}

Header ReadHeader(const OpenTable& table, const std::string& name, Context& context) {
  return RequireTrusted(table, name, context).manifest.header;
}

}  // namespace bayou::commands::state
