// The three stages of a MERGE whose source is too large for each task to read.

#pragma once

#include "commands/cluster/attempt.h"

namespace bayou::commands::cluster {

// Sends each row of the task's files to the task for the hash of its keys. Of the target, that is
// the file, the position and the columns that the statement mentions.
void Scatter(Attempt& attempt);

// Matches the rows of some keys, which this task alone sees. It writes the inserted rows, and sends
// each change to the task that owns its file.
void JoinScattered(Attempt& attempt);

void ApplyReceived(Attempt& attempt);

}  // namespace bayou::commands::cluster
