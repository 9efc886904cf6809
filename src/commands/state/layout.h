// What a state holds: a header and rows.

#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "base/type.h"

namespace bayou::commands::state {

// A few short texts in UTF-8, written whole with each change: offsets, say.
using Header = std::map<std::string, std::string>;

// How ALTER TABLE ... EXPIRE STATE finds old rows. Rows that agree in the first `group_columns` go
// together, once `column` is before the limit in all of them.
struct Ageing {
  size_t column = 0;
  size_t group_columns = 1;
};

struct Layout {
  // Older rows are read by name, so columns may be added, dropped and widened.
  Schema schema;
  // The first columns. They are never NULL. Several rows may share a key.
  size_t key_columns = 1;
  std::optional<Ageing> ageing;  // Without it, the state cannot be expired.
};

}  // namespace bayou::commands::state
