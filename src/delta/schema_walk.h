// Visits the named fields of a schema: columns, and the fields of structs at any depth, inside
// arrays and maps too.

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/predicate.h"
#include "base/type.h"

namespace bayou::delta {

// Both visit a field before the fields within it.
void VisitFields(const Schema& schema, const std::function<void(const Field&)>& visit);
Schema EditFields(Schema schema, const std::function<void(Field&)>& edit);

bool AnyField(const Schema& schema, const std::function<bool(const Field&)>& test);
bool HoldsType(const Schema& schema, TypeId id);

// The positions along `path`, which leads through structs only and ignores case.
std::optional<std::vector<size_t>> FindPath(const Schema& schema, const ColumnPath& path);
const Field& FieldAt(const Schema& schema, const std::vector<size_t>& positions);
ColumnPath NamesAt(const Schema& schema, const std::vector<size_t>& positions);

// "a.`b c`"
std::string SpellPath(const ColumnPath& path);

}  // namespace bayou::delta
