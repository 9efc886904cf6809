// DuckDB, behind an interface that names none of its types.

#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/arrow_export.h"
#include "base/column.h"
#include "base/workers.h"
#include "engine/source.h"

namespace bayou::engine {

struct QueryShape;

// The sources that a statement's queries can name.
class Sources {
 public:
  // Returns the FROM item that scans `source`. Its columns are called c0, c1 and so on.
  std::string Add(std::shared_ptr<const Source> source);
  size_t size() const { return sources_.size(); }
  const std::shared_ptr<const Source>& at(size_t id) const { return sources_.at(id); }
  // Null unless Add returned `from`.
  std::shared_ptr<const Source> Find(std::string_view from) const;

 private:
  std::vector<std::shared_ptr<const Source>> sources_;
};

struct Query {
  std::string sql;  // A SELECT in DuckDB's dialect.
  Schema schema;    // Its columns' types are exactly sql::SpellType of these.
  Sources sources;
  // If set, a source of the same rows, which Run reads in place of running `sql`.
  std::shared_ptr<const Source> plain;
};

// Takes the rows that one thread produces.
class Sink {
 public:
  virtual ~Sink() = default;

  // `rows` is never empty, and is reused after the call. If the query is run in order, its rows are
  // those of all sinks sorted stably by `sequence`.
  virtual void Add(Batch& rows, size_t sequence) = 0;
  virtual void Finish() = 0;
};

// Called once on each thread that takes part.
using SinkFactory = std::function<std::unique_ptr<Sink>()>;

enum class RowOrder { kAny, kKept };

struct DatabaseLimits {
  int threads = 1;
  size_t memory_bytes = 0;
  std::string spill_folder;

  bool operator==(const DatabaseLimits&) const = default;
};

// One DuckDB instance, which starts with the first query. Several threads may run queries at once.
// Every failure is an Error, or what a source or a sink threw.
class Database {
 public:
  explicit Database(DatabaseLimits limits);
  ~Database();

  const DatabaseLimits& limits() const;

  void Run(const Query& query, RowOrder order, const SinkFactory& make_sink, Workers& workers);
  // Computes rows as they are asked for. The result keeps what it needs alive.
  BatchSupplier Stream(Query query, std::shared_ptr<Workers> workers);
  // Plans `query`, and does not run it.
  QueryShape Describe(const Query& query, Workers& workers);

  // Stops the queries whose workers were cancelled.
  void InterruptCancelled();

  class Instance;

 private:
  std::shared_ptr<Instance> instance_;
};

// The machine's memory and processors, or its cgroup's share of them.
size_t SystemMemory();
int SystemThreads();

}  // namespace bayou::engine
