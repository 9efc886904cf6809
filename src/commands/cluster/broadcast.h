// The steps of a write in which each task has some files of one input, and all of the others.
//
// No task can tell that a row of a MERGE's source is not matched. So each first finds the rows that
// match in its own files, and merges only those. One last task merges the rows that none has found
// into an empty target.

#pragma once

#include "commands/cluster/attempt.h"

namespace bayou::commands::cluster {

void ChangeOwnFiles(Attempt& attempt);
void InsertUnmatched(Attempt& attempt);
void StageOwnRows(Attempt& attempt);

}  // namespace bayou::commands::cluster
