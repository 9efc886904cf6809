#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "commands/session/session_state.h"
#include "commands/session/table_source.h"
#include "delta/snapshot.h"
#include "sql/analyzer.h"

namespace bayou::commands {

class DryRun;
class Job;
class Reruns;

// A table as one statement sees it.
struct OpenTable {
  TablePlace place;
  std::shared_ptr<delta::Table> table;
  delta::SnapshotPtr snapshot;  // Null only from Context::FindTable, if there is no table.

  const delta::Definition& definition() const { return snapshot->definition(); }
};

// What a command returns.
struct Rows {
  Rows() = default;
  explicit Rows(Schema columns) : schema(std::move(columns)), batch(schema) {}

  // For columns of primitive types.
  void Add(const std::vector<Value>& row);

  Schema schema;
  Batch batch;
};

// One attempt at one statement. It sees one version of each table, and one state of the session.
// For one thread, though the queries that it runs use many.
class Context {
 public:
  // `fingerprint` tells this statement from others, and is the same when it is run again.
  Context(SessionState& session, Views bound, std::shared_ptr<Workers> workers, size_t fingerprint);
  // For work outside any statement.
  explicit Context(SessionState& session) : Context(session, {}, session.StartWorkers(), 0) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  SessionState& session() const { return session_; }
  Warehouse& warehouse() const { return session_.warehouse(); }
  store::ObjectStore& store() const { return *warehouse().store(); }
  const SessionVariables& variables() const { return *variables_; }
  const Settings& settings() const { return variables_->settings; }
  const Resources& resources() const { return resources_; }
  const std::shared_ptr<const TimeZone>& zone() const { return zone_; }
  Workers& workers() const { return *workers_; }
  const std::shared_ptr<Workers>& shared_workers() const { return workers_; }
  size_t fingerprint() const { return fingerprint_; }

  // Whether the statement is only to be explained.
  bool explains() const { return explains_; }
  void StartExplaining() { explains_ = true; }
  // What takes the statement's changes in place of its table, or null.
  DryRun* dry_run() const { return dry_run_; }
  void set_dry_run(DryRun* dry_run) { dry_run_ = dry_run; }
  // The script or stream that runs this statement, or null.
  Job* job() const { return job_; }
  void set_job(Job* job) { job_ = job; }
  // What the attempts at this statement share, or null.
  Reruns* reruns() const { return reruns_; }
  void set_reruns(Reruns* reruns) { reruns_ = reruns; }

  // The current schema and the bound names. The temporary views that get used join those.
  NameScope& scope() { return scope_; }
  sql::Analyzer& analyzer() { return *analyzer_; }
  sql::Context& terms() { return terms_; }

  // Null if `name` means no view in `scope`.
  std::shared_ptr<const View> FindView(const ast::Name& name, const NameScope& scope) const;
  TablePlace Locate(const ast::Name& name) const { return warehouse().Locate(name, scope_.schema); }
  // The same for a table that is about to be opened. In a cloud, opening it first saves a request.
  TablePlace LocateToOpen(const ast::Name& name, const SchemaName& current);
  bool IsView(const ast::Name& name) { return FindView(name, scope_) != nullptr; }
  // `name` is [catalog.]schema, or empty for the current one. Fails with SCHEMA_NOT_FOUND.
  SchemaName RequireSchema(const ast::Name& name) const;
  // The latest version, as of this statement's first look.
  OpenTable FindTable(const TablePlace& place);
  // The same, but fails with TABLE_OR_VIEW_NOT_FOUND, or for a path DELTA_MISSING_DELTA_TABLE.
  OpenTable RequireTable(const TablePlace& place);
  // For a command's target, which must not be a temporary view.
  OpenTable RequireTable(const ast::Name& name);
  delta::SnapshotPtr SnapshotAt(const OpenTable& table, const sql::AsOf& as_of);

  // The scans that this statement has made of the latest version of a table.
  const std::shared_ptr<ScanLog>& ScansOf(const TablePlace& place);

  // A scan of all of `snapshot` that no log records.
  TableScan DescribeScan(const delta::SnapshotPtr& snapshot) const;
  // The files that `name` means, or null. The statement lists them once, however often it names
  // them.
  std::shared_ptr<const engine::Source> FindFiles(const ast::Name& name,
                                                  const ast::Options& options);

  // The FROM item for `source`, with the columns c0, c1, ...
  std::string Scan(std::shared_ptr<const engine::Source> source);
  const engine::Sources& sources() const { return sources_; }

  // In these, `sql` is in DuckDB's dialect, and `schema` gives the types of its columns.
  engine::Query MakeQuery(std::string sql, Schema schema) const;
  void Run(std::string sql, Schema schema, engine::RowOrder order,
           const engine::SinkFactory& sinks);
  // The rows in order, in the spool.
  std::vector<store::SpooledBatch> Collect(const engine::Query& query);
  // All rows at once: for small results.
  Batch Fetch(std::string sql, Schema schema);
  // All rows, spilled if need be, to be scanned again.
  std::shared_ptr<const engine::Source> Materialize(std::string sql, Schema schema);

  const std::shared_ptr<store::Spool>& spool() const { return spool_; }

 private:
  struct SeenTable {
    delta::SnapshotPtr snapshot;
    std::shared_ptr<ScanLog> scans = std::make_shared<ScanLog>();
  };

  SessionState& session_;
  std::shared_ptr<const SessionVariables> variables_;
  Resources resources_;
  std::shared_ptr<Workers> workers_;
  size_t fingerprint_;
  bool explains_ = false;
  DryRun* dry_run_ = nullptr;
  Job* job_ = nullptr;
  Reruns* reruns_ = nullptr;
  std::shared_ptr<store::Spool> spool_;
  std::shared_ptr<const TimeZone> zone_;
  NameScope scope_;
  std::map<std::string, SeenTable> tables_;
  std::map<std::pair<ast::Name, ast::Options>, std::shared_ptr<const engine::Source>> files_;
  engine::Sources sources_;
  sql::Context terms_;
  std::shared_ptr<sql::Catalog> catalog_;
  std::optional<sql::Analyzer> analyzer_;
};

}  // namespace bayou::commands
