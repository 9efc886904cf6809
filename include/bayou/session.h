#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "bayou/arrow.h"
#include "bayou/control.h"
#include "bayou/error.h"
#include "bayou/export.h"

namespace bayou {

struct Options {
  // Tables live in <warehouse>/<catalog>/<schema>/<table>.
  std::string warehouse = "warehouse";
  // Applied as if by SET: "memory_limit", "threads", "spark.sql.session.timeZone" and so on.
  std::map<std::string, std::string> settings;
  // Credentials and endpoints for s3://, abfss:// and gs://, by the names in docs/clouds.md.
  std::map<std::string, std::string> storage_options;
};

// The rows of a statement. A query reads the table versions that were current in Session::Sql,
// and runs each time its rows are asked for. A result may outlive its session.
class BAYOU_API Result {
 public:
  class Rows;
  explicit Result(std::shared_ptr<const Rows> rows);

  // False for a command, which has already run.
  bool is_query() const;
  // False if the query calls rand(), uuid() or the like, also through a view.
  bool is_deterministic() const;
  // True if the statement would have changed a table or schema, but for Parameters::dry_run. Its
  // one row has target, operation, skipped, num_inserted_rows, num_updated_rows and
  // num_deleted_rows, and a few such rows in the arrays inserted_samples, updated_samples and
  // deleted_samples.
  bool is_dry_run() const;

  // The columns, as the JSON of Spark's StructType. It has no fields if a command returns nothing.
  std::string SchemaJson() const;

  // Runs the query to its end, on all threads. The caller releases the stream.
  ArrowArrayStream Collect(Control* control = nullptr) const;

  // Produces rows as they are read, in bounded memory. A failure arrives through the stream's
  // get_last_error, as "[CLASS] message". The caller releases the stream.
  ArrowArrayStream Stream(Control* control = nullptr) const;

  // The same rows with every column cast to STRING by Spark's rules.
  Result AsText() const;

 private:
  friend class Session;
  friend struct Internals;

  std::shared_ptr<const Rows> rows_;
};

// The values of a statement's `:name` and `?` markers. Each is one constant Spark SQL expression,
// such as "'it\'s'" or "DATE '2024-01-31'". It is parsed by itself, never spliced into the text.
struct Parameters {
  std::map<std::string, std::string> named;
  std::vector<std::string> positional;
  // Earlier results as tables of this statement, before any view or table of the same name. A query
  // among them reads the table versions that are current now, through the views that it first had.
  std::map<std::string, Result> tables;
  // A statement that would change a table or schema only reports what it would do. Others run.
  bool dry_run = false;
};

// Settings, temporary views and open tables. Any thread may call any method, and statements from
// several threads run side by side. Every failure is a bayou::Error.
class BAYOU_API Session {
 public:
  explicit Session(const Options& options = {});
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  // Runs one command, or checks one query without running it.
  Result Sql(std::string_view statement, const Parameters& parameters = {},
             Control* control = nullptr);

  // Reads `stream` to its end and releases it. The result shares the stream's memory.
  Result FromArrow(ArrowArrayStream* stream);
  // The same, offered as the temporary view `name`.
  void CreateOrReplaceTempView(std::string_view name, ArrowArrayStream* stream);

  // Adds to Options::storage_options, for the URLs in `folder`, or for all if it is empty.
  void AddStorageOptions(const std::map<std::string, std::string>& options,
                         std::string_view folder = {});

  // Makes all statements that are running fail with OPERATION_CANCELED. A write that has not
  // reached its commit leaves the table as it was. A Control cancels just one.
  void Interrupt();

 private:
  friend struct Internals;

  class State;
  std::shared_ptr<State> state_;
};

// Splits a script at the semicolons outside quotes and comments. Empty statements are dropped.
BAYOU_API std::vector<std::string> SplitStatements(std::string_view script);

BAYOU_API std::string_view Version();

}  // namespace bayou
