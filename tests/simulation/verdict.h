#pragma once

#include <span>

#include "simulation/disk.h"
#include "simulation/process.h"

namespace bayou::simulation {

// Throws unless running the statements one at a time, in the order of the log, explains every
// version on `disk` and all that the processes saw. `judge` does the reading.
void Judge(const Disk& disk, std::span<const Record> records, bool checks_change_feed,
           Process& judge);

}  // namespace bayou::simulation
