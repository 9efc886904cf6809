// SET TBLPROPERTIES, UNSET TBLPROPERTIES and CLUSTER BY.

#include "delta/properties.h"

#include "base/error.h"
#include "base/text.h"
#include "commands/alter/field_path.h"
#include "commands/write/table_write.h"

namespace bayou::commands {
namespace {

constexpr std::string_view kComment = "comment";

void CheckSettable(const std::string& key) {
  const std::string lower = ToLower(key);
  if (lower.starts_with(delta::property::kConstraintPrefix)) {
    Fail("DELTA_ADD_CONSTRAINTS", "Use ALTER TABLE ... ADD CONSTRAINT, which checks the rows.");
  }
  if (lower == "delta.feature.clustering") {
    Fail("DELTA_ALTER_TABLE_SET_CLUSTERING_TABLE_FEATURE_NOT_ALLOWED",
         "Use ALTER TABLE ... CLUSTER BY.");
  }
  if (key == "location" || key == "provider" || key == "clusteringColumns" ||
      lower.starts_with("delta.rowtracking.") || SameName(key, delta::property::kMaxColumnId)) {
    Fail("DELTA_CANNOT_MODIFY_TABLE_PROPERTY", "The table property {} cannot be set.", key);
  }
}

}  // namespace

void Alter(const ast::SetProperties& action, Alteration& alteration) {
  for (const auto& [key, value] : action.properties) {
    CheckSettable(key);
    if (key == kComment) {
      alteration.spec.description = value;
    } else {
      alteration.spec.properties[delta::CanonicalPropertyKey(key)] = value;
    }
  }
  alteration.Apply();
  alteration.Commit("SET TBLPROPERTIES", {{"properties", JsonObject(action.properties)}});
}

// As in Spark, a property that is not set is no error.
void Alter(const ast::UnsetProperties& action, Alteration& alteration) {
  for (const std::string& key : action.keys) {
    if (key == kComment) alteration.spec.description.reset();
    alteration.spec.properties.erase(delta::CanonicalPropertyKey(key));
  }
  alteration.Apply();
  alteration.Commit("UNSET TBLPROPERTIES", {{"properties", JsonList(action.keys)},
                                            {"ifExists", action.if_exists ? "true" : "false"}});
}

void Alter(const ast::ClusterBy& action, Alteration& alteration) {
  const std::vector<ColumnPath>& earlier = alteration.before().clustering_columns();
  if (action.columns.empty() && earlier.empty()) return;
  if (!alteration.spec.partition_columns.empty()) {
    Fail("DELTA_ALTER_TABLE_CLUSTER_BY_ON_PARTITIONED_TABLE_NOT_ALLOWED",
         "{} is partitioned, so it cannot be clustered.", alteration.table().place.ToString());
  }
  alteration.spec.clustering_columns = action.columns;
  alteration.Apply();
  alteration.Commit("CLUSTER BY", {{"oldClusteringColumns", SpellColumns(earlier)},
                                   {"newClusteringColumns", SpellColumns(action.columns)}});
}

}  // namespace bayou::commands
