#include "commands/alter/alteration.h"

#include <utility>

#include "base/error.h"

namespace bayou::commands {

Alteration::Alteration(OpenTable table, Context& context)
    : spec(table.definition().ToSpec()),
      context_(context),
      table_(std::move(table)),
      transaction_(table_.table, table_.snapshot, *context.zone(), context.workers()) {}

std::string Alteration::ScanRows() {
  transaction_.RecordWholeTableRead();
  const TableScan scan{context_.warehouse().store(), table_.snapshot,
                       table_.snapshot->shared_definition(), context_.zone()};
  return Format("{} AS {}", context_.Scan(engine::MakeFileSource(DescribeTableScan(scan))), kRow);
}

int64_t Alteration::CountRows(const std::string& condition) {
  const Batch count =
      context_.Fetch(Format("SELECT count(*) FROM {} WHERE {}", ScanRows(), condition),
                     {{"count", TypeId::kLong}});
  return std::get<int64_t>(count.columns[0].ValueAt(0));
}

const delta::Definition& Alteration::Apply() {
  transaction_.Alter(spec);
  return transaction_.definition();
}

delta::SnapshotPtr Alteration::Commit(std::string operation, delta::TextMap parameters) {
  return transaction_.Commit({.name = std::move(operation),
                              .parameters = std::move(parameters),
                              .user_metadata = context_.settings().Find(kUserMetadata)},
                             nullptr);
}

}  // namespace bayou::commands
