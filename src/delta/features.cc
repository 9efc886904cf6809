#include "delta/features.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "delta/column_metadata.h"
#include "delta/properties.h"
#include "delta/schema_walk.h"

namespace bayou::delta {
namespace {

// From these versions on, a protocol lists its features.
constexpr int kListingReader = 3;
constexpr int kListingWriter = 7;

struct KnownFeature {
  std::string_view name;
  int reader_version = 1;
  int writer_version = kListingWriter;
  std::string_view property;  // A boolean that turns it on.
  std::string_view depends_on;
};

constexpr KnownFeature kKnownFeatures[] = {
    {feature::kAppendOnly, 1, 2, property::kAppendOnly},
    {feature::kInvariants, 1, 2},
    {feature::kCheckConstraints, 1, 3},
    {feature::kChangeDataFeed, 1, 4, property::kChangeDataFeed},
    {feature::kGeneratedColumns, 1, 4},
    {feature::kColumnMapping, 2, 5},
    {feature::kIdentityColumns, 1, 6},
    {feature::kCheckpointProtection},
    {feature::kClustering, 1, 7, {}, feature::kDomainMetadata},
    {feature::kColumnDefaults},
    {feature::kDomainMetadata},
    {feature::kInCommitTimestamp, 1, 7, property::kInCommitTimestamps},
    {feature::kMaterializePartitions, 1, 7, property::kMaterializePartitions},
    {feature::kRowTracking, 1, 7, property::kRowTracking, feature::kDomainMetadata},
    {feature::kDeletionVectors, 3, 7, property::kDeletionVectors},
    {feature::kTimestampNtz, 3},
    {feature::kTypeWidening, 3, 7, property::kTypeWidening},
    {"typeWidening-preview", 3},
    {feature::kV2Checkpoint, 3},
    {"vacuumProtocolCheck", 3},
    {feature::kVariantShredding, 3, 7, property::kVariantShredding, feature::kVariantType},
    {"variantShredding-preview", 3},
    {feature::kVariantType, 3},
    {"variantType-preview", 3},
};

const KnownFeature* Find(std::string_view name) {
  const auto* known = std::ranges::find(kKnownFeatures, name, &KnownFeature::name);
  return known == std::end(kKnownFeatures) ? nullptr : known;
}

bool Implies(const Protocol& protocol, const KnownFeature& known) {
  // Reader version 2 implies column mapping, whatever the writer's version.
  if (known.reader_version == 2 && protocol.min_reader_version == 2) return true;
  return protocol.min_writer_version < kListingWriter &&
         known.writer_version <= protocol.min_writer_version &&
         known.reader_version <= protocol.min_reader_version;
}

std::string ListUnknown(const std::vector<std::string>& features) {
  std::vector<std::string> unknown;
  for (const std::string& name : features) {
    if (!Find(name)) unknown.push_back(QuoteJson(name));
  }
  return Join(unknown, ", ");
}

void AddFeaturesOfFields(const Schema& schema, FeatureSet& features) {
  VisitFields(schema, [&](const Field& field) {
    if (!field.nullable || HasMetadata(field, kInvariantsKey)) {
      features.insert(feature::kInvariants);
    }
    if (HasMetadata(field, kGenerationExpressionKey)) features.insert(feature::kGeneratedColumns);
    if (IdentityOf(field)) features.insert(feature::kIdentityColumns);
  });
  if (HoldsType(schema, TypeId::kTimestampNtz)) features.insert(feature::kTimestampNtz);
  if (HoldsType(schema, TypeId::kVariant)) features.insert(feature::kVariantType);
}

}  // namespace

void CheckReadable(const Protocol& protocol) {
  if (protocol.min_reader_version > kListingReader) {
    Fail("DELTA_INVALID_PROTOCOL_VERSION",
         "The table needs reader version {}, and bayou reads up to version {}.",
         protocol.min_reader_version, kListingReader);
  }
  if (const std::string unknown = ListUnknown(protocol.reader_features); !unknown.empty()) {
    Fail("DELTA_UNSUPPORTED_FEATURES_FOR_READ",
         "Reading the table needs features that bayou does not have: {}.", unknown);
  }
}

void CheckWritable(const Protocol& protocol) {
  if (protocol.min_writer_version > kListingWriter) {
    Fail("DELTA_INVALID_PROTOCOL_VERSION",
         "The table needs writer version {}, and bayou writes up to version {}.",
         protocol.min_writer_version, kListingWriter);
  }
  if (const std::string unknown = ListUnknown(protocol.writer_features); !unknown.empty()) {
    Fail("DELTA_UNSUPPORTED_FEATURES_FOR_WRITE",
         "Writing the table needs features that bayou does not have: {}. It can still be read.",
         unknown);
  }
}

FeatureSet FeaturesOf(const Protocol& protocol) {
  FeatureSet features(protocol.writer_features.begin(), protocol.writer_features.end());
  features.insert(protocol.reader_features.begin(), protocol.reader_features.end());
  for (const KnownFeature& known : kKnownFeatures) {
    if (Implies(protocol, known)) features.emplace(known.name);
  }
  return features;
}

bool Supports(const Protocol& protocol, std::string_view feature) {
  const auto is_feature = [&](std::string_view name) {
    return name == feature ||
           (name.starts_with(feature) && name.substr(feature.size()) == "-preview");
  };
  const KnownFeature* known = Find(feature);
  return (known && Implies(protocol, *known)) ||
         std::ranges::any_of(protocol.writer_features, is_feature) ||
         std::ranges::any_of(protocol.reader_features, is_feature);
}

std::string_view FindFeature(std::string_view name) {
  for (const KnownFeature& known : kKnownFeatures) {
    if (SameName(known.name, name)) return known.name;
  }
  return {};
}

Protocol ProtocolFor(const FeatureSet& features) {
  Protocol protocol{.min_reader_version = 1, .min_writer_version = 1};
  for (const std::string& name : features) {
    const KnownFeature* known = Find(name);
    if (!known) FailInternally("A protocol cannot be made for an unknown feature");
    protocol.min_reader_version = std::max(protocol.min_reader_version, known->reader_version);
    protocol.min_writer_version = std::max(protocol.min_writer_version, known->writer_version);
  }
  if (protocol.min_writer_version < kListingWriter && FeaturesOf(protocol) == features) {
    return protocol;
  }

  protocol.min_writer_version = kListingWriter;
  for (const std::string& name : features) {
    protocol.writer_features.push_back(name);
    if (protocol.min_reader_version == kListingReader && Find(name)->reader_version > 1) {
      protocol.reader_features.push_back(name);
    }
  }
  return protocol;
}

Protocol RaiseProtocol(const Protocol& protocol, FeatureSet features) {
  for (const KnownFeature& known : kKnownFeatures) {
    if (!known.depends_on.empty() && features.contains(std::string(known.name))) {
      features.emplace(known.depends_on);
    }
  }
  std::erase_if(features, [&](const std::string& name) { return Supports(protocol, name); });
  if (features.empty()) return protocol;
  features.merge(FeaturesOf(protocol));
  return ProtocolFor(features);
}

FeatureSet FeaturesNeededBy(const Schema& schema, const Properties& properties) {
  FeatureSet features;
  AddFeaturesOfFields(schema, features);
  for (const KnownFeature& known : kKnownFeatures) {
    if (!known.property.empty() && IsEnabled(properties, known.property)) {
      features.emplace(known.name);
    }
  }
  for (const auto& [key, value] : properties) {
    if (key.starts_with(property::kConstraintPrefix)) features.insert(feature::kCheckConstraints);
    if (key == property::kColumnMappingMode && !SameName(value, "none")) {
      features.insert(feature::kColumnMapping);
    }
    if (key == property::kCheckpointPolicy && SameName(value, "v2")) {
      features.insert(feature::kV2Checkpoint);
    }
  }
  return features;
}

FeatureSet TakeRequestedFeatures(Properties& properties) {
  const int reader = IntegerProperty(properties, property::kMinReaderVersion).value_or(1);
  const int writer = IntegerProperty(properties, property::kMinWriterVersion).value_or(1);
  FeatureSet features;
  if (writer < kListingWriter) {
    features = FeaturesOf(
        {.min_reader_version = writer < 5 ? 1 : std::min(reader, 2), .min_writer_version = writer});
  }
  properties.erase(property::kMinReaderVersion);
  properties.erase(property::kMinWriterVersion);

  constexpr std::string_view kPrefix = property::kFeaturePrefix;
  for (const auto& [key, status] : properties) {
    if (!key.starts_with(kPrefix)) continue;
    const std::string_view name = FindFeature(key.substr(kPrefix.size()));
    if (name.empty()) {
      Fail("DELTA_UNSUPPORTED_FEATURES_IN_CONFIG", "bayou cannot write tables with {}.", key);
    }
    if (!SameName(status, "supported") && !SameName(status, "enabled")) {
      Fail("DELTA_UNSUPPORTED_FEATURE_STATUS", "{} can only be set to 'supported'.", key);
    }
    features.emplace(name);
  }
  std::erase_if(properties, [&](const auto& entry) { return entry.first.starts_with(kPrefix); });
  return features;
}

}  // namespace bayou::delta
