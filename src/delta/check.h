// Looks for damage in a table, and changes nothing.

#pragma once

#include <string>
#include <vector>

#include "base/time_zone.h"
#include "base/workers.h"
#include "delta/snapshot.h"
#include "delta/table_folder.h"

namespace bayou::delta {

struct Problem {
  std::string path;  // Of the file that is damaged or missing.
  std::string error_class;
  std::string message;
  bool is_harmless = false;  // Readers are expected to cope with it.
};

// Reads every commit and checkpoint, and compares them with each other and with the checksums.
std::vector<Problem> CheckLog(const TableFolder& folder, Workers& workers);

enum class CheckDepth {
  kFiles,       // Presence, sizes, partition values and deletion vectors.
  kStatistics,  // Also reads every row, and compares the statistics.
};

// Checks the live files of `snapshot`. Each has at most one problem.
std::vector<Problem> CheckFiles(const Snapshot& snapshot, CheckDepth depth, const TimeZone& zone,
                                Workers& workers);

}  // namespace bayou::delta
