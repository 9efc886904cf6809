// Two questions about the keys of a source, answered without DuckDB where a KeyIndex fits them.

#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "engine/composed_source.h"
#include "store/spool.h"

namespace bayou::engine {

struct KeyCounts {
  bool has_repeats = false;  // NULL equals NULL.
  bool has_nulls = false;
};

// About the first `key_count` columns. Nothing if they cannot be indexed in `max_bytes`.
std::optional<KeyCounts> CountKeys(const Source& source, size_t key_count, size_t max_bytes,
                                   Workers& workers);

// The rows of `source` whose first column is a value of the first column of `probes`. It decodes
// the other columns of those rows only. Null if the probes cannot be indexed in `max_bytes`.
SourcePtr SelectByKey(const Source& source, const Source& probes, size_t max_bytes,
                      const std::shared_ptr<store::Spool>& spool, Workers& workers);

}  // namespace bayou::engine
