#include "delta/reserved_transactions.h"

#include "delta/log_state.h"

namespace bayou::delta {
namespace {

constexpr std::string_view kPrefix = "_bayou/";

}  // namespace

std::string ReservedAppId(std::string_view name) { return std::string(kPrefix).append(name); }

bool IsReservedAppId(std::string_view app_id) { return app_id.starts_with(kPrefix); }

std::map<std::string, int64_t> ReservedTransactions(const Snapshot& snapshot) {
  const auto& all = snapshot.state().transactions;
  std::map<std::string, int64_t> versions;
  for (auto it = all.lower_bound(kPrefix); it != all.end() && IsReservedAppId(it->first); ++it) {
    versions.emplace(it->first.substr(kPrefix.size()), it->second.version);
  }
  return versions;
}

}  // namespace bayou::delta
