// PROTOCOL.md, "Table Features": which ones we honour, and which ones a table needs.

#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/type.h"
#include "delta/actions.h"

namespace bayou::delta {

namespace feature {

inline constexpr char kAppendOnly[] = "appendOnly";
inline constexpr char kChangeDataFeed[] = "changeDataFeed";
inline constexpr char kCheckConstraints[] = "checkConstraints";
inline constexpr char kCheckpointProtection[] = "checkpointProtection";
inline constexpr char kClustering[] = "clustering";
inline constexpr char kColumnDefaults[] = "allowColumnDefaults";
inline constexpr char kColumnMapping[] = "columnMapping";
inline constexpr char kDeletionVectors[] = "deletionVectors";
inline constexpr char kDomainMetadata[] = "domainMetadata";
inline constexpr char kGeneratedColumns[] = "generatedColumns";
inline constexpr char kIdentityColumns[] = "identityColumns";
inline constexpr char kInCommitTimestamp[] = "inCommitTimestamp";
inline constexpr char kInvariants[] = "invariants";
inline constexpr char kMaterializePartitions[] = "materializePartitionColumns";
inline constexpr char kRowTracking[] = "rowTracking";
inline constexpr char kTimestampNtz[] = "timestampNtz";
inline constexpr char kTypeWidening[] = "typeWidening";
inline constexpr char kV2Checkpoint[] = "v2Checkpoint";
inline constexpr char kVariantShredding[] = "variantShredding";
inline constexpr char kVariantType[] = "variantType";

}  // namespace feature

using FeatureSet = std::set<std::string>;

// These name the version or the features that we lack.
void CheckReadable(const Protocol& protocol);
void CheckWritable(const Protocol& protocol);

// Those that it lists, and those that its version numbers imply.
FeatureSet FeaturesOf(const Protocol& protocol);
// The preview of a feature counts as the feature.
bool Supports(const Protocol& protocol, std::string_view feature);

// The exact name of a feature that we know, for `name` in any case. Otherwise it is empty.
std::string_view FindFeature(std::string_view name);

// The lowest protocol that has exactly `features`.
Protocol ProtocolFor(const FeatureSet& features);
// `protocol` itself if it supports all of `features` and what they depend on.
Protocol RaiseProtocol(const Protocol& protocol, FeatureSet features);

FeatureSet FeaturesNeededBy(const Schema& schema, const Properties& properties);

// Removes the properties that speak of the protocol, and returns the features that they ask for.
FeatureSet TakeRequestedFeatures(Properties& properties);

}  // namespace bayou::delta
