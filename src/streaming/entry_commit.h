#pragma once

#include <vector>

#include "commands/rerun/job.h"
#include "streaming/sink.h"

namespace bayou::streaming {

// The name under which statements find the rows of a micro-batch.
inline constexpr char kBatchView[] = "batch";

// SELECT * FROM batch
ast::QueryPtr BatchQuery();

// Puts a ledger's next entry into a statement's commit. If the ledger has moved on meanwhile, the
// statement does nothing.
class EntryCommit final : public commands::Job {
 public:
  EntryCommit(const SinkHost& host, Ledger& ledger, Entry::Kind kind, std::vector<Range> ranges);

  // Has the history show the commit as Spark's sink does.
  void ShowAsStreamingUpdate() { is_streaming_update_ = true; }
  const Delivery& delivery() const { return delivery_; }

  bool IsDone(const commands::OpenTable& table, delta::Transaction& transaction,
              Context& context) override;
  void Record(commands::TableWrite& write, delta::Operation& operation) override;
  void OnCommitted() override;

 private:
  const SinkHost& host_;
  Ledger& ledger_;
  const Entry entry_;
  bool is_streaming_update_ = false;
  Delivery delivery_;
};

// Runs `create` with IF NOT EXISTS, and apart from any transaction id of the session.
void CreateIfAbsent(const SinkHost& host, ast::CreateTable create);

}  // namespace bayou::streaming
