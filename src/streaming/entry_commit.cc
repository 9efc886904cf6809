#include "streaming/entry_commit.h"

#include <utility>

#include "base/text.h"
#include "sql/parser.h"

namespace bayou::streaming {
namespace {

class Unrecorded final : public commands::Job {
 public:
  bool IsDone(const commands::OpenTable&, delta::Transaction&, Context&) override { return false; }
  void Record(commands::TableWrite&, delta::Operation&) override {}
};

}  // namespace

ast::QueryPtr BatchQuery() {
  return std::get<ast::QueryPtr>(
      sql::ParseStatement(std::string("SELECT * FROM ") + kBatchView).node);
}

EntryCommit::EntryCommit(const SinkHost& host, Ledger& ledger, Entry::Kind kind,
                         std::vector<Range> ranges)
    : host_(host), ledger_(ledger), entry_{kind, std::move(ranges), RandomUuid()} {}

bool EntryCommit::IsDone(const commands::OpenTable& table, delta::Transaction& transaction,
                         Context& context) {
  return !ledger_.IsCurrent(table, transaction, context);
}

void EntryCommit::Record(commands::TableWrite& write, delta::Operation& operation) {
  ledger_.Write(entry_, write);
  for (auto& [name, count] : operation.metrics) {
    if (name == "numOutputRows") delivery_.output_rows = count;
    if (is_streaming_update_ && name == "numFiles") name = "numAddedFiles";
  }
  if (!is_streaming_update_) return;
  operation.name = "STREAMING UPDATE";
  operation.parameters = {{"outputMode", "Append"},
                          {"queryId", host_.stream},
                          {"epochId", std::to_string(ledger_.batch_id())}};
  operation.metrics.emplace_back("numRemovedFiles", 0);
}

void EntryCommit::OnCommitted() {
  ledger_.Accept(entry_);
  delivery_.is_committed = true;
}

void CreateIfAbsent(const SinkHost& host, ast::CreateTable create) {
  create.when_exists = ast::WhenExists::kKeep;
  Unrecorded job;
  commands::Execute(host.session, {std::move(create)}, {}, 0, {host.workers, &job});
}

}  // namespace bayou::streaming
