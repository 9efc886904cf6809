#include "streaming/identity.h"

#include "base/error.h"
#include "base/text.h"
#include "commands/rerun/transaction_id.h"
#include "engine/kernels/hash_functions.h"
#include "streaming/checkpoint.h"

namespace bayou::streaming {
namespace {

constexpr char kCheckpointRoot[] = "spark.sql.streaming.checkpointLocation";

std::optional<std::string> TakeFolder(Options& options, const Context& context) {
  const std::optional<std::string> name = options.Take("queryName");
  if (const auto folder = options.Take("checkpointLocation")) {
    return commands::AbsolutePath(*folder);
  }
  // Without a name Spark makes up a folder, and so reads everything again after a restart.
  const std::optional<std::string> root = context.settings().Find(kCheckpointRoot);
  if (root && name) return commands::AbsolutePath(*root + "/" + *name);
  return std::nullopt;
}

}  // namespace

Identity TakeIdentity(Options& options, bool has_journal, Context& context) {
  const std::optional<std::string> app_id = options.Take("txnAppId");
  const std::optional<std::string> version = options.Take("txnVersion");
  Identity identity{.folder = TakeFolder(options, context)};
  if (app_id) commands::CheckTransactionId({*app_id});
  if (version) identity.transaction = commands::ParseTransactionId(app_id, version);

  if (identity.folder) {
    identity.name = ClaimCheckpoint(context.store(), *identity.folder,
                                    app_id.value_or(*identity.folder), has_journal);
  } else if (app_id) {
    identity.name = *app_id;
    identity.folder =
        Format("{}/_streams/{:016x}", context.warehouse().root(), engine::XxHash64(*app_id, 0));
  } else if (has_journal) {
    identity.name = RandomUuid();
  } else {
    Fail("STREAMING_CHECKPOINT_MISSING",
         "checkpointLocation must be specified, or else txnAppId: a stream into a table needs a "
         "name under which a restart finds its offsets.");
  }
  return identity;
}

}  // namespace bayou::streaming
