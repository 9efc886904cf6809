#include "delta/log_state.h"

#include <algorithm>
#include <functional>

#include "base/error.h"
#include "delta/log_files.h"

namespace bayou::delta {
namespace {

constexpr size_t kMarkedBytes = 2048;

size_t HashStart(std::string_view commit) {
  return std::hash<std::string_view>()(commit.substr(0, kMarkedBytes));
}

}  // namespace

CommitMark CommitMark::Of(std::string_view commit) {
  return {.size = std::ssize(commit), .hash = HashStart(commit)};
}

CommitMark CommitMark::Of(const store::InputFile& commit) {
  Buffer start(std::min<size_t>(commit.size(), kMarkedBytes));
  commit.ReadAt(0, start.As<uint8_t>());
  return {.size = commit.size(), .hash = HashStart(AsText(start.bytes()))};
}

std::optional<CommitMark> CommitMark::Read(const TableFolder& folder, int64_t version) {
  try {
    return Of(*folder.store().Open(CommitPath(folder, version)));
  } catch (const Error& error) {
    if (error.error_class() != "PATH_NOT_FOUND") throw;
    return std::nullopt;
  }
}

void LogState::ApplyToTable(const Actions& actions) {
  if (actions.protocol) protocol = std::make_shared<Protocol>(*actions.protocol);
  if (actions.metadata) metadata = std::make_shared<Metadata>(*actions.metadata);
  for (const AppTransaction& transaction : actions.transactions) {
    transactions[transaction.app_id] = transaction;
  }
  for (const DomainMetadata& domain : actions.domains) {
    if (domain.removed) {
      domains.erase(domain.domain);
    } else {
      domains[domain.domain] = domain.configuration;
    }
  }
}

void LogState::ApplyCommit(const Actions& actions, std::string_view text) {
  ApplyToTable(actions);
  files.Apply(actions);
  ++version;
  mark = CommitMark::Of(text);
  in_commit_timestamp = actions.commit_info.value_or(CommitInfo()).in_commit_timestamp;
}

std::string_view LogState::Domain(const std::string& name) const {
  const auto entry = domains.find(name);
  return entry == domains.end() ? std::string_view() : entry->second;
}

}  // namespace bayou::delta
