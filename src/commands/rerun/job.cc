#include "commands/rerun/job.h"

#include <utility>

#include "commands/write/table_write.h"
#include "delta/conflicts.h"

namespace bayou::commands {

void CommitRecordAlone(SessionState& session, const std::shared_ptr<Workers>& workers,
                       const ast::Name& table, Job& job, const std::string& operation) {
  // Each conflict means that another writer has made progress.
  while (true) {
    Context context(session, {}, workers, 0);
    context.set_job(&job);
    TableWrite write(context, context.RequireTable(context.Locate(table)), {});
    if (write.is_replay()) return;
    try {
      return write.Commit(operation, {}, {}, /*affected_rows=*/0);
    } catch (const delta::Conflict&) {
      workers->CheckCancelled();
    }
  }
}

}  // namespace bayou::commands
