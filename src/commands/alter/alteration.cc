#include "commands/alter/alteration.h"

#include <utility>

#include "base/error.h"
#include "commands/write/dry_run.h"

namespace bayou::commands {

Alteration::Alteration(OpenTable table, Context& context)
    : spec(table.definition().ToSpec()), context_(context), write_(context, std::move(table)) {
  // A racing copy of the script has got here first. The script will see that, and go on.
  if (context.job() != nullptr && context.job()->IsDone(write_.table(), transaction(), context)) {
    Fail("DELTA_CONCURRENT_TRANSACTION", "Another run of the script has altered {} already.",
         write_.table().place.ToString());
  }
}

std::string Alteration::ScanRows() {
  transaction().RecordWholeTableRead();
  const TableScan scan = context_.DescribeScan(table().snapshot);
  return Format("{} AS {}", context_.Scan(engine::MakeFileSource(DescribeTableScan(scan))), kRow);
}

int64_t Alteration::CountRows(const std::string& condition) {
  const Batch count =
      context_.Fetch(Format("SELECT count(*) FROM {} WHERE {}", ScanRows(), condition),
                     {{"count", TypeId::kLong}});
  return std::get<int64_t>(count.columns[0].ValueAt(0));
}

const delta::Definition& Alteration::Apply() {
  transaction().Alter(spec);
  return transaction().definition();
}

delta::SnapshotPtr Alteration::Commit(std::string operation, delta::TextMap parameters) {
  if (DryRun* dry_run = context_.dry_run()) dry_run->Stop(std::move(operation));
  delta::Operation described{std::move(operation), std::move(parameters)};
  if (context_.job() != nullptr) context_.job()->Record(write_, described);
  return CommitStep(std::move(described.name), std::move(described.parameters));
}

delta::SnapshotPtr Alteration::CommitStep(std::string operation, delta::TextMap parameters) {
  return transaction().Commit({.name = std::move(operation),
                               .parameters = std::move(parameters),
                               .user_metadata = context_.settings().Find(kUserMetadata)},
                              nullptr);
}

}  // namespace bayou::commands
