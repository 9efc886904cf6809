// ADD CONSTRAINT and DROP CONSTRAINT.

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "commands/alter/alteration.h"
#include "commands/write/column_rules.h"
#include "commands/write/table_spec.h"
#include "delta/properties.h"

namespace bayou::commands {
namespace {

std::string KeyOf(const std::string& constraint) {
  return delta::property::kConstraintPrefix + ToLower(constraint);
}

delta::Properties::iterator Find(const std::string& constraint, delta::Properties& properties) {
  const std::string key = KeyOf(constraint);
  return std::ranges::find_if(properties,
                              [&](const auto& entry) { return SameName(entry.first, key); });
}

}  // namespace

void Alter(const ast::CheckConstraint& action, Alteration& alteration) {
  delta::Properties& properties = alteration.spec.properties;
  const std::string& text = action.condition.text;
  if (const auto existing = Find(action.name, properties); existing != properties.end()) {
    Fail("DELTA_CONSTRAINT_ALREADY_EXISTS", "The constraint {} exists: {}. Drop it first.",
         SpellName(action.name), existing->second);
  }

  const sql::Term condition = AnalyzeOverRow(*action.condition.tree, alteration.before().schema(),
                                             Alteration::kRow, alteration.context())
                                  .term;
  if (condition.type != TypeId::kBoolean) {
    Fail("DELTA_NON_BOOLEAN_CHECK_CONSTRAINT", "The constraint {} ({}) is not true or false.",
         SpellName(action.name), text);
  }
  properties[KeyOf(action.name)] = text;
  CheckStoredExpressions(alteration.Apply(), alteration.context());

  // In Delta, NULL violates a constraint too.
  const int64_t count = alteration.CountRows(Format("NOT coalesce({}, false)", condition.sql));
  if (count > 0) {
    Fail("DELTA_NEW_CHECK_CONSTRAINT_VIOLATION", "{} rows of {} violate the new constraint ({}).",
         count, alteration.table().place.ToString(), text);
  }
  alteration.Commit("ADD CONSTRAINT", {{"name", action.name}, {"expr", text}});
}

void Alter(const ast::DropConstraint& action, Alteration& alteration) {
  delta::Properties& properties = alteration.spec.properties;
  delta::TextMap parameters = {{"name", action.name}, {"existed", "false"}};
  if (const auto existing = Find(action.name, properties); existing != properties.end()) {
    parameters = {{"name", action.name}, {"expr", existing->second}, {"existed", "true"}};
    properties.erase(existing);
  } else if (!action.if_exists) {
    Fail("DELTA_CONSTRAINT_DOES_NOT_EXIST", "{} has no constraint {}. Use IF EXISTS to allow that.",
         alteration.table().place.ToString(), SpellName(action.name));
  }
  alteration.Apply();
  alteration.Commit("DROP CONSTRAINT", std::move(parameters));
}

}  // namespace bayou::commands
