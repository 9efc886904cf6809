// Where a stream's batches go. Each sink has a Delta table beside which its ledger is kept.

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "commands/execute.h"
#include "streaming/ledger.h"
#include "streaming/options.h"
#include "streaming/transformation.h"

namespace bayou::streaming {

struct MicroBatch {
  std::vector<Range> ranges;
  ViewPtr rows;
  bool has_input = false;  // If not, the batch only moves offsets.
  bool has_table = false;  // Whether the ledger had one when the batch was planned.
};

struct Delivery {
  // If not, the ledger had moved on, and the batch must be planned anew.
  bool is_committed = false;
  std::optional<int64_t> output_rows;
};

// What the sinks need of their query.
struct SinkHost {
  commands::SessionState& session;
  std::shared_ptr<Workers> workers;
  std::string stream;  // Its name.
};

class Sink {
 public:
  virtual ~Sink() = default;

  // Of the table with the ledger, which need not exist yet.
  virtual const commands::TablePlace& place() const = 0;
  // Whether a batch without input is worth running, in order to create that table.
  virtual bool is_created_by_first_batch() const { return false; }

  // `ledger` accepts what gets committed.
  virtual Delivery Deliver(const MicroBatch& batch, Ledger& ledger) = 0;
};

struct TableSinkSpec {
  ast::Name name;
  Schema schema;
  std::vector<std::string> partition_by;
  std::vector<std::string> cluster_by;
};

// These two are defined in table_sink.cc, and the last in function_sink.cc.
std::unique_ptr<Sink> MakeTableSink(SinkHost host, const TableSinkSpec& spec, Options options);
// In `statement`, the view `batch` holds the rows.
std::unique_ptr<Sink> MakeStatementSink(SinkHost host, ast::Statement statement);

using BatchFunction = std::function<void(commands::Outcome rows, int64_t batch_id)>;

// The ledger is kept in `folder`, or without one in a temporary folder.
std::unique_ptr<Sink> MakeFunctionSink(SinkHost host, BatchFunction function,
                                       const std::optional<std::string>& folder);

}  // namespace bayou::streaming
