// txnAppId and txnVersion.

#pragma once

#include <memory>
#include <optional>
#include <string>

#include "bayou/script.h"
#include "commands/rerun/job.h"

namespace bayou::commands {

// Fails for an empty or reserved name, or a negative version.
void CheckTransactionId(const TransactionId& id);

// Nothing if both are absent. Fails if only one is.
std::optional<TransactionId> ParseTransactionId(const std::optional<std::string>& app_id,
                                                const std::optional<std::string>& version);

// Whether both of the settings have a value.
bool HasTransactionId(const Settings& settings);

// Fails for a statement that would take a table's transaction ids away from its name.
[[noreturn]] void RefuseUnderTransactionId(std::string_view statement);

// How a write relates to the next one under the same version.
enum class WriteKind {
  kChange,       // It uses the version up.
  kCreateEmpty,  // CREATE or REPLACE without a query. It leaves the version to the first change.
  kReplace,      // REPLACE with a query. It does too, if the query has no rows.
};

// The job of a write whose options, or else the session's settings, give an id. Null if neither do.
std::unique_ptr<Job> MakeIdentifiedWrite(Context& context, const ast::Options& options,
                                         WriteKind kind);

}  // namespace bayou::commands
