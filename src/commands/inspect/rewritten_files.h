#pragma once

#include <vector>

#include "delta/changed_rows.h"
#include "delta/definition.h"

namespace bayou::commands {

// The nth file of `after` is a copy of the nth of `before`.
struct RewrittenFiles {
  std::vector<delta::ChangedRows> before;
  std::vector<delta::ChangedRows> after;
};

// Guesses which files of `inserted` are copies, with some changes, of files of `deleted`, and moves
// those out of both. The log does not say so, but a copy keeps most of its original's bounds.
RewrittenFiles TakeRewrittenFiles(const delta::Definition& table,
                                  std::vector<delta::ChangedRows>& deleted,
                                  std::vector<delta::ChangedRows>& inserted);

}  // namespace bayou::commands
