// Works out the protocol and the metadata that a statement gives a table. Transaction documents
// the three ways.

#pragma once

#include <string>

#include "delta/actions.h"
#include "delta/definition.h"

namespace bayou::delta {

struct Redefinition {
  Protocol protocol;
  Metadata metadata;
  std::string clustering;  // The configuration of its domain. Empty without the feature.
};

// `current` is null for a new table.
Redefinition DefineTable(const Definition* current, TableSpec spec);
Redefinition AlterTable(const Definition& current, TableSpec spec);
Redefinition AdoptTable(const Definition* current, const Definition& source);

}  // namespace bayou::delta
