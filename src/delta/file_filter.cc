#include "delta/file_filter.h"

#include "base/skipping.h"
#include "delta/partition_values.h"
#include "delta/schema_walk.h"

namespace bayou::delta {

FileFilter::FileFilter(const Definition& table, const Predicate& predicate, const TimeZone& zone)
    : table_(table), predicate_(predicate), zone_(zone) {
  FindSources(predicate);
}

bool FileFilter::MayMatch(const TextMap& partition_values, std::string_view stats) {
  partition_values_ = &partition_values;
  unread_stats_ = stats;
  return bayou::MayMatch(predicate_, [this](const ColumnPath& column) { return RangeOf(column); });
}

void FileFilter::FindSources(const Predicate& predicate) {
  for (const Predicate& child : predicate.children) {
    FindSources(child);
  }

  Source& source = sources_[predicate.column];
  const auto positions = FindPath(table_.schema(), predicate.column);
  if (!positions) return;
  const Field& field = FieldAt(table_.schema(), *positions);
  if (table_.IsPartitionColumn(positions->front())) {
    source.partition_column = positions->front();
    uses_partitions_ = true;
  } else if (!field.type.is_nested()) {
    source.watched_column = statistics_.Watch(NamesAt(table_.physical_schema(), *positions), field);
  }
}

ColumnRange FileFilter::RangeOf(const ColumnPath& column) {
  const Source& source = sources_.at(column);
  if (source.partition_column) {
    const Field& field = table_.physical_schema()[*source.partition_column];
    const std::optional<Value> value = FindPartitionValue(*partition_values_, field, zone_);
    // The scan reports a value that cannot be read.
    return value ? ColumnRange::Constant(*value) : ColumnRange();
  }
  if (!source.watched_column) return {};

  if (unread_stats_) statistics_.Read(*unread_stats_);
  unread_stats_.reset();
  return statistics_.RangeOf(*source.watched_column);
}

}  // namespace bayou::delta
