#pragma once

#include <string>
#include <vector>

#include "parquet/model.h"
#include "parquet/rewrite.h"

namespace bayou::testing {

struct Rewritten {
  parquet::RewriteResult result;
  std::string bytes;  // Empty if no file was created.
};

// `edits` has one entry for each row group, or none.
Rewritten Rewrite(const parquet::FileReader& reader, parquet::RewriteRequest request,
                  const std::vector<parquet::Edits>& edits, int threads = 1);

// Rewrites `file` with random edits, and checks the outcome, the rows and the statistics against
// the same edits made to `rows`, one row at a time. Both become the new ones.
parquet::RewriteResult CheckRandomRewrite(Generator& random, const Schema& schema,
                                          std::string& file, Batch& rows);

}  // namespace bayou::testing
