// Streams: input that keeps arriving, written in micro-batches. See docs/streaming.md.

#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bayou/arrow.h"
#include "bayou/export.h"
#include "bayou/session.h"

namespace bayou {

struct StreamSource {
  std::string format = "delta";  // Or "csv", "json", "parquet" or "rate".
  // A folder; or for Delta a table as SQL names it: orders, delta.`/data/orders`.
  std::string from;
  // Spark's, such as maxFilesPerTrigger. For files, `schema` lists the columns in SQL.
  std::map<std::string, std::string> options;
};

// Rows that only a StreamingQuery can read. Bind them as a table of Session::Sql to transform them.
BAYOU_API Result ReadStream(Session& session, const StreamSource& source);

// The same for the batches of `batches`, which is taken over, and read as the query goes on. An
// empty batch says that nothing more is there yet. A rerun must give the same rows again.
BAYOU_API Result ReadStream(Session& session, ArrowArrayStream* batches,
                            const std::map<std::string, std::string>& options = {});

// Whether `rows` come from a stream, also through queries and views.
BAYOU_API bool IsStreaming(const Result& rows);

// Exactly one of `table`, `statement` and `function` is set.
struct StreamSink {
  // Appends to this table, as SQL names it, and creates it if need be.
  std::string table;
  // Runs this INSERT, MERGE or APPLY CHANGES, in which the view `batch` holds a micro-batch.
  std::string statement;
  // Is called on the query's thread. After a crash it may see a batch again, with the same id.
  std::function<void(const Result& rows, int64_t batch_id)> function;

  std::vector<std::string> partition_by;
  std::vector<std::string> cluster_by;
  // checkpointLocation, txnAppId, txnVersion, queryName, outputMode, mergeSchema, path and so on.
  std::map<std::string, std::string> options;
};

struct Trigger {
  enum class Kind {
    kContinual,     // Looks for input every `interval`, until it is stopped or its input ends.
    kAvailableNow,  // Takes the input that is there now, in as many batches as the limits ask for.
    kOnce,          // The same in one batch. txnVersion implies it.
  };
  Kind kind = Kind::kContinual;
  std::string interval;  // Such as "10 seconds". If empty, each batch follows the last at once.
};

struct BatchProgress {
  struct Source {
    std::string description;
    std::map<std::string, std::string> start_offset;
    std::map<std::string, std::string> end_offset;
    int64_t input_rows = 0;
  };

  int64_t batch_id = 0;
  int64_t start_millis = 0;  // Since the epoch.
  std::chrono::microseconds duration{0};
  std::vector<Source> sources;
  std::optional<int64_t> output_rows;
  bool skipped = false;  // The sink held this txnVersion already, and nothing was read.
};

// A running stream, on a thread of its own. Any thread may call any method.
class BAYOU_API StreamingQuery {
 public:
  // A wait calls this several times a second. It may throw, to end the wait.
  using Poll = std::function<void()>;

  // Checks the query and starts it. `on_batch` is called on the query's thread after each commit.
  StreamingQuery(Session& session, const Result& rows, StreamSink sink, const Trigger& trigger = {},
                 std::function<void(const BatchProgress&)> on_batch = {});
  StreamingQuery(StreamingQuery&&) noexcept;
  StreamingQuery& operator=(StreamingQuery&&) noexcept;
  // Lets a query that ends by itself finish, and stops any other.
  ~StreamingQuery();

  // Names the stream's offsets, and is the same after a restart.
  const std::string& id() const;
  bool is_active() const;
  // Whether it takes only the input that was there at its start.
  bool is_bounded() const;
  // Up to 100, oldest first.
  std::vector<BatchProgress> RecentProgress() const;
  // What ended the query, if it failed.
  std::optional<Error> failure() const;

  // These two throw that failure. The first returns whether the query has ended.
  bool AwaitTermination(std::optional<std::chrono::milliseconds> timeout = std::nullopt,
                        const Poll& poll = {});
  // Returns once the input that is there now is committed. An Arrow stream is there to its end.
  void ProcessAllAvailable(const Poll& poll = {});

  // Cancels the running batch, and returns once the query has ended. A function may finish.
  void Stop(const Poll& poll = {});

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace bayou
