#include "sql/functions/order.h"

#include "base/error.h"
#include "base/text.h"
#include "sql/functions/coercion.h"
#include "sql/functions/emit.h"

namespace bayou::sql {

void RequireOrderable(const DataType& type) {
  if (!IsOrderable(type)) {
    Fail("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "Values of type {} cannot be compared.",
         Describe(type));
  }
}

Term OrderKey(const Term& value) {
  RequireOrderable(value.type);
  // Inside a nested value, Spark puts NULL first and DuckDB puts it last.
  return value.type.is_nested() ? Kernel({"sort_key", TypeId::kBinary}, {value}) : value;
}

std::string OrderByClause(const std::vector<SortKey>& keys) {
  std::vector<std::string> parts;
  for (const SortKey& key : keys) {
    const Term value = OrderKey(key.term);
    if (value.foldable) continue;
    parts.push_back(Format("{}{} NULLS {}", value.sql, key.descending ? " DESC" : "",
                           key.nulls_first ? "FIRST" : "LAST"));
  }
  return parts.empty() ? "" : " ORDER BY " + Join(parts, ", ");
}

}  // namespace bayou::sql
