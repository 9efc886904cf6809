// Where a stream's rows come from.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "commands/files/listing.h"
#include "commands/session/context.h"
#include "engine/source.h"

namespace bayou::streaming {

namespace ast = sql::ast;
using commands::Context;

// A place in an input, in that input's own terms. Empty before its first batch.
using Offset = std::map<std::string, std::string>;

// Fails if `offset` has no such number.
int64_t NumberIn(const Offset& offset, const std::string& key);

// What a stream has committed of one input.
struct Cursor {
  Offset offset;
  std::unordered_set<std::string> seen_files;
};

// Which part of an input a micro-batch holds. This is all that is stored of it.
struct Range {
  Offset start;
  Offset end;
  std::vector<commands::ListedFile> new_files;  // They join Cursor::seen_files.
};

struct Slice {
  Range range;
  std::shared_ptr<const engine::Source> rows;
  // Known to have no rows, though the range may move the offset.
  bool is_empty = false;
};

enum class Extent {
  kWhatIsReady,  // Within the input's limits for a batch, and without waiting for more.
  kNextPart,     // Within those limits. It is empty only if the available input is used up.
  kEverything,   // All available input.
  kNumbered,     // The same, for a batch that has a txnVersion.
};

// One query's pass over an input, on one thread.
class Reader {
 public:
  virtual ~Reader() = default;

  // Looks for new input. What it finds is what is available until the next call.
  virtual void Discover(const Cursor& cursor, Context& context) = 0;
  // The rows that follow `cursor`. If there is nothing to commit, the range ends at `cursor`.
  virtual Slice Read(const Cursor& cursor, Extent extent, Context& context) = 0;
  // The rows of a range that Read gave, perhaps in another process.
  virtual Slice Reread(const Range& range, Context& context) = 0;

  virtual void OnCommitted(const Range& /*range*/) {}
  // The sink held the batch's txnVersion already.
  virtual void OnSkipped() {}

  enum class Supply { kOpenEnded, kUnfinished, kUsedUp };
  // Whether an input that has an end has reached it.
  virtual Supply supply() const { return Supply::kOpenEnded; }
};

// It stands in a query for rows that are yet to come, and so cannot be scanned.
class Input : public engine::Source {
 public:
  // `kind` says what its offsets mean. `description` is for people.
  Input(std::string kind, std::string description, Schema schema, size_t hidden_columns = 0);

  const std::string& kind() const { return kind_; }
  const std::string& description() const { return description_; }
  size_t hidden_columns() const { return hidden_columns_; }

  // The reader must not outlive this object.
  virtual std::unique_ptr<Reader> StartReading(Context& context) const = 0;

  const Schema& schema() const final { return schema_; }
  int64_t EstimateRows() const final { return 1; }
  std::unique_ptr<engine::Scan> Open(std::vector<size_t> columns, const Predicate& predicate,
                                     Workers& workers) const final;

 private:
  const std::string kind_;
  const std::string description_;
  const Schema schema_;
  const size_t hidden_columns_;
};

using InputPtr = std::shared_ptr<const Input>;

}  // namespace bayou::streaming
