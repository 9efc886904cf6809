#include "delta/row_ids.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "delta/data_file.h"
#include "delta/features.h"
#include "delta/json.h"
#include "delta/properties.h"

namespace bayou::delta {
namespace {

int64_t HighWaterMark(std::string_view domain) {
  if (domain.empty()) return -1;
  JsonParser parser;
  const Json* json = parser.TryParse(domain);
  const std::optional<int64_t> mark =
      json ? (*json)["rowIdHighWaterMark"].IfInteger() : std::nullopt;
  if (!mark) {
    Fail("DELTA_STATE_RECOVER_ERROR", "The domain {} has no rowIdHighWaterMark.",
         kRowTrackingDomain);
  }
  return *mark;
}

}  // namespace

bool AssignsRowIds(const Definition& table) {
  return Supports(table.protocol(), feature::kRowTracking) &&
         !IsEnabled(table.metadata().configuration, property::kRowTrackingSuspended);
}

void AssignRowIds(std::string_view domain, int64_t version, Actions& commit) {
  const int64_t earlier_mark = HighWaterMark(domain);
  int64_t mark = earlier_mark;
  const auto own = std::ranges::find(commit.domains, kRowTrackingDomain, &DomainMetadata::domain);
  if (own != commit.domains.end()) {
    mark = std::max(mark, HighWaterMark(own->configuration));
    commit.domains.erase(own);
  }

  for (DataFile& file : commit.adds) {
    if (!file.default_row_commit_version) file.default_row_commit_version = version;
    if (file.base_row_id) continue;
    const std::optional<int64_t> rows = RowCount(file);
    if (!rows || mark > INT64_MAX - 1 - *rows) {
      Fail("DELTA_ROW_ID_ASSIGNMENT_WITHOUT_STATS",
           "The rows of {} cannot get ids, as the log has no usable count of them. Rewrite it "
           "first.",
           file.path);
    }
    file.base_row_id = mark + 1;
    mark += *rows;
  }
  if (mark != earlier_mark) {
    commit.domains.push_back({kRowTrackingDomain, Format(R"({{"rowIdHighWaterMark":{}}})", mark)});
  }
}

}  // namespace bayou::delta
