#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string_view>

#include "base/predicate.h"
#include "base/time_zone.h"
#include "delta/actions.h"
#include "delta/definition.h"
#include "delta/statistics_reader.h"

namespace bayou::delta {

// Decides from partition values and statistics whether a file may hold a row that meets a
// predicate. In doubt, it may. For one thread at a time.
class FileFilter {
 public:
  // The arguments must outlive this object.
  FileFilter(const Definition& table, const Predicate& predicate, const TimeZone& zone);

  // If not, MayMatch ignores its `partition_values`.
  bool uses_partitions() const { return uses_partitions_; }

  bool MayMatch(const TextMap& partition_values, std::string_view stats);

 private:
  // Where the range of a column comes from. With neither, nothing is known of it.
  struct Source {
    std::optional<size_t> partition_column;
    std::optional<size_t> watched_column;
  };

  void FindSources(const Predicate& predicate);
  ColumnRange RangeOf(const ColumnPath& column);

  const Definition& table_;
  const Predicate& predicate_;
  const TimeZone& zone_;
  StatisticsReader statistics_;
  std::map<ColumnPath, Source> sources_;
  bool uses_partitions_ = false;

  // Of the file in hand. Its statistics are parsed only once a test needs them.
  const TextMap* partition_values_ = nullptr;
  std::optional<std::string_view> unread_stats_;
};

}  // namespace bayou::delta
