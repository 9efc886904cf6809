#include "commands/session/context.h"

#include <utility>

#include "base/calendar.h"
#include "base/error.h"
#include "base/suggestion.h"
#include "base/text.h"
#include "commands/files/read_files.h"
#include "commands/session/catalog.h"
#include "commands/session/reruns.h"
#include "delta/history.h"
#include "engine/collect.h"
#include "engine/kernels/kernels.h"
#include "engine/spooled_source.h"

namespace bayou::commands {
namespace {

std::string SuggestTable(const TablePlace& place, const Context& context) {
  std::vector<std::string> names =
      context.warehouse().NamesIn(context.warehouse().FolderOf({place.name[0], place.name[1]}));
  for (const auto& [name, view] : context.variables().views) {
    names.push_back(name);
  }
  return Suggest(place.name.back(), names);
}

}  // namespace

void Rows::Add(const std::vector<Value>& row) {
  for (size_t i = 0; i < row.size(); ++i) {
    batch.columns[i].Append(row[i]);
  }
  ++batch.size;
}

Context::Context(SessionState& session, Views bound, std::shared_ptr<Workers> workers,
                 size_t fingerprint)
    : session_(session),
      variables_(session.variables()),
      resources_(session.resources()),
      workers_(std::move(workers)),
      fingerprint_(fingerprint),
      spool_(std::make_shared<store::Spool>(resources_.spool_budget,
                                            resources_.database->limits().spill_folder)),
      scope_{variables_->schema, std::move(bound)} {
  terms_.zone_id = settings().Find(kTimeZone).value();
  terms_.start_time = NowMillis() * 1000;
  terms_.catalog = scope_.schema.catalog;
  terms_.schema = scope_.schema.schema;
  terms_.find_zone = engine::FindTimeZone;
  terms_.evaluate = [this](const sql::Term& term) {
    if (term.literal) return *term.literal;
    return Fetch("SELECT " + term.sql, {{"", term.type}}).columns[0].ValueAt(0);
  };
  zone_ = engine::FindTimeZone(terms_.zone_id);
  catalog_ = MakeCatalog(*this);
  analyzer_.emplace(*catalog_, terms_);
}

Context::~Context() = default;

std::shared_ptr<const View> Context::FindView(const ast::Name& name, const NameScope& scope) const {
  if (name.size() != 1) return nullptr;
  for (const Views* views : {&scope.bound, &variables_->views}) {
    if (const auto found = views->find(FoldName(name[0])); found != views->end())
      return found->second;
  }
  return nullptr;
}

SchemaName Context::RequireSchema(const ast::Name& name) const {
  SchemaName schema = Warehouse::ResolveSchema(name, scope_.schema);
  if (!warehouse().Exists(schema)) {
    Fail("SCHEMA_NOT_FOUND", "There is no schema {}.{}.{} CREATE SCHEMA makes one.", schema.catalog,
         schema.schema,
         Suggest(schema.schema, warehouse().NamesIn(warehouse().root() + "/" + schema.catalog)));
  }
  return schema;
}

TablePlace Context::LocateToOpen(const ast::Name& name, const SchemaName& current) {
  const std::optional<TablePlace> guess = warehouse().Guess(name, current);
  return guess && FindTable(*guess).snapshot ? *guess : warehouse().Locate(name, current);
}

OpenTable Context::FindTable(const TablePlace& place) {
  std::shared_ptr<delta::Table> table = warehouse().Open(place.root);
  SeenTable& seen = tables_[place.root];
  if (!seen.snapshot) {
    seen.snapshot = table->Find(workers());
    // A link gives one table two paths, and a write must know of the reads through either.
    for (const auto& [root, other] : tables_) {
      if (!seen.snapshot || !other.snapshot || root == place.root) continue;
      if (other.snapshot->definition().metadata() == seen.snapshot->definition().metadata()) {
        seen.scans = other.scans;
      }
    }
  }
  OpenTable found{place, std::move(table), seen.snapshot};
  if (reruns_ != nullptr) reruns_->NoteTable(found);
  return found;
}

OpenTable Context::RequireTable(const TablePlace& place) {
  OpenTable table = FindTable(place);
  if (table.snapshot) return table;
  if (place.entry.empty()) {
    // Scripts look for these words of Spark's.
    if (!store().Stat(place.root)) Fail("PATH_NOT_FOUND", "Path does not exist: {}.", place.root);
    Fail("DELTA_MISSING_DELTA_TABLE", "{} is not a Delta table.", place.root);
  }
  Fail("TABLE_OR_VIEW_NOT_FOUND", "There is no table or view {}. Its folder would be {}.{}",
       place.ToString(), place.root, SuggestTable(place, *this));
}

OpenTable Context::RequireTable(const ast::Name& name) {
  if (IsView(name)) {
    Fail("EXPECT_TABLE_NOT_VIEW", "{} is a temporary view, and this statement needs a table.",
         SpellName(name[0]));
  }
  return RequireTable(LocateToOpen(name, scope_.schema));
}

delta::SnapshotPtr Context::SnapshotAt(const OpenTable& table, const sql::AsOf& as_of) {
  const int64_t version =
      as_of.by == ast::TimeTravel::By::kVersion
          ? as_of.value
          : delta::History(table.snapshot).VersionAt(FloorDivide(as_of.value, 1000));
  return version == table.snapshot->version() ? table.snapshot
                                              : table.table->At(version, workers());
}

const std::shared_ptr<ScanLog>& Context::ScansOf(const TablePlace& place) {
  return tables_[place.root].scans;
}

TableScan Context::DescribeScan(const delta::SnapshotPtr& snapshot) const {
  return {warehouse().store(), snapshot, snapshot->shared_definition(), zone_};
}

std::shared_ptr<const engine::Source> Context::FindFiles(const ast::Name& name,
                                                         const ast::Options& options) {
  std::shared_ptr<const engine::Source>& files = files_[{name, options}];
  if (!files) files = OpenFiles(name, options, *this);
  return files;
}

std::string Context::Scan(std::shared_ptr<const engine::Source> source) {
  return sources_.Add(std::move(source));
}

engine::Query Context::MakeQuery(std::string sql, Schema schema) const {
  return {std::move(sql), std::move(schema), sources_};
}

void Context::Run(std::string sql, Schema schema, engine::RowOrder order,
                  const engine::SinkFactory& sinks) {
  resources_.database->Run(MakeQuery(std::move(sql), std::move(schema)), order, sinks, workers());
}

std::vector<store::SpooledBatch> Context::Collect(const engine::Query& query) {
  return engine::Collect(*resources_.database, query, *spool_, workers());
}

Batch Context::Fetch(std::string sql, Schema schema) {
  Batch rows(schema);
  for (const auto& part : Collect(MakeQuery(std::move(sql), std::move(schema)))) {
    rows.AppendRange(*part.Load(), 0, part.size());
  }
  return rows;
}

std::shared_ptr<const engine::Source> Context::Materialize(std::string sql, Schema schema) {
  const engine::Query query = MakeQuery(std::move(sql), schema);
  return engine::MakeSpooledSource(std::move(schema), spool_, Collect(query));
}

}  // namespace bayou::commands
