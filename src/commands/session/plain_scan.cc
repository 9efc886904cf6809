#include "commands/session/plain_scan.h"

#include <algorithm>

#include "engine/composed_source.h"

namespace bayou::commands {

engine::SourcePtr AsPlainScan(const sql::AnalyzedQuery& query, const Context& context) {
  if (!query.picked) return nullptr;
  const engine::SourcePtr whole = context.sources().Find(query.picked->from);
  if (!whole) return nullptr;

  // A cast that computes nothing may still give another type, as when it renames a field.
  engine::SourcePtr source = engine::PickColumns(whole, query.picked->columns);
  const bool keeps_types =
      std::ranges::equal(source->schema(), query.schema, {}, &Field::type, &Field::type);
  return keeps_types ? source : nullptr;
}

}  // namespace bayou::commands
