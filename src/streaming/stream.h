#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bayou/stream.h"
#include "streaming/ledger.h"
#include "streaming/sink.h"

namespace bayou::streaming {

// The micro-batches of one query. For one thread at a time.
class Stream {
 public:
  // Checks the query and readies its sink, but reads no rows. `function` stands for that of `sink`.
  Stream(std::shared_ptr<commands::SessionState> session, std::shared_ptr<Workers> workers,
         const commands::Outcome& rows, const StreamSink& sink, BatchFunction function);

  const std::string& name() const { return name_; }
  const std::shared_ptr<commands::SessionState>& session() const { return session_; }
  const std::shared_ptr<Workers>& workers() const { return workers_; }
  // Whether it has a txnVersion, and so is to run one batch.
  bool is_numbered() const { return is_numbered_; }

  // Looks for new input.
  void Discover();
  // Commits the next batch of that input. Nothing if there is none.
  std::optional<BatchProgress> RunBatch(Extent extent);

  // Whether some input, or every input, has this supply.
  bool Any(Reader::Supply supply) const;
  bool All(Reader::Supply supply) const;

 private:
  std::unique_ptr<Sink> MakeSink(const StreamSink& sink, const Schema& schema, Options options,
                                 BatchFunction function, const std::optional<std::string>& folder);
  // Returns whether the ledger's table exists.
  bool LoadLedger(Context& context);
  std::vector<Slice> ReadSlices(Extent extent, Context& context);
  std::optional<BatchProgress> Deliver(const std::vector<Slice>& slices, bool has_table);
  BatchProgress Skip();

  const std::shared_ptr<commands::SessionState> session_;
  const std::shared_ptr<Workers> workers_;
  const ViewPtr rows_;
  std::vector<InputPtr> inputs_;
  std::vector<std::unique_ptr<Reader>> readers_;
  std::string name_;
  bool is_numbered_ = false;
  std::unique_ptr<Sink> sink_;
  std::optional<Ledger> ledger_;
};

}  // namespace bayou::streaming
