// DROP FEATURE deletionVectors: new vectors are stopped, files that have one are rewritten, and
// only then is the protocol lowered. Each step is a commit, so a statement that failed can be run
// again.

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "commands/alter/alteration.h"
#include "commands/execute.h"
#include "delta/checkpoint_writer.h"
#include "delta/features.h"
#include "delta/properties.h"

namespace bayou::commands {
namespace {

bool HasVectors(const delta::Snapshot& snapshot) {
  return std::ranges::any_of(snapshot.Files(), [](const delta::DataFile& file) {
    return file.deletion_vector.has_value();
  });
}

void RemoveVectors(Alteration& alteration) {
  const OpenTable& table = alteration.table();
  if (alteration.spec.properties.erase(delta::property::kDeletionVectors) > 0) {
    alteration.Apply();
    alteration.CommitStep("UNSET TBLPROPERTIES",
                          {{"properties", Format("[\"{}\"]", delta::property::kDeletionVectors)}});
  }
  if (HasVectors(*table.table->Latest(alteration.context().workers()))) {
    Context& context = alteration.context();
    Execute(context.session(), {ast::Reorg{table.place.name}}, {}, context.fingerprint(),
            {context.shared_workers()});
  }
}

// Engines that lack the feature must never replay a commit that has it. They start from the new
// checkpoint, and checkpointProtection makes writers keep that as long as older commits remain.
void LowerProtocol(const ast::DropFeature& action, Alteration& alteration) {
  const delta::Snapshot& snapshot = *alteration.table().snapshot;
  Workers& workers = alteration.context().workers();
  if (alteration.before().writes_deletion_vectors() || HasVectors(snapshot)) {
    throw delta::Conflict("DELTA_FEATURE_DROP_CONFLICT_REVALIDATION_FAIL",
                          "Another writer made deletion vectors while they were being dropped.");
  }
  delta::Properties& properties = alteration.spec.properties;
  properties[std::string(delta::property::kFeaturePrefix) + delta::feature::kCheckpointProtection] =
      "supported";
  properties[delta::property::kProtectedBefore] = std::to_string(snapshot.version() + 1);
  alteration.Apply();
  alteration.transaction().DropFeature(delta::feature::kDeletionVectors);

  delta::WriteCheckpoint(snapshot, workers);
  const delta::SnapshotPtr lowered = alteration.Commit(
      "DROP FEATURE", {{"featureName", action.feature}, {"truncateHistory", "false"}});
  delta::WriteCheckpoint(*lowered, workers);
}

}  // namespace

void Alter(const ast::DropFeature& action, Alteration& alteration) {
  OpenTable table = alteration.table();
  const std::string_view feature = delta::FindFeature(action.feature);
  if (feature.empty() || !delta::Supports(table.definition().protocol(), feature)) {
    Fail("DELTA_FEATURE_DROP_FEATURE_NOT_PRESENT", "{} does not have the feature {}.",
         table.place.ToString(), SpellName(action.feature));
  }
  if (feature != delta::feature::kDeletionVectors || action.truncate_history) {
    Fail("UNSUPPORTED_FEATURE.DROP_FEATURE",
         "bayou can drop only the feature deletionVectors, and only without TRUNCATE HISTORY.");
  }

  RemoveVectors(alteration);
  table.snapshot = table.table->Latest(alteration.context().workers());
  Alteration last_step(std::move(table), alteration.context());
  LowerProtocol(action, last_step);
}

}  // namespace bayou::commands
