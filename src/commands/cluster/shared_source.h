// Sources on their way from the driver to the tasks.

#pragma once

#include <optional>

#include "commands/cluster/messages.h"
#include "engine/composed_source.h"

namespace bayou::commands::cluster {

// Chooses the files that may hold a row for which `wanted` holds, which counts as a scan of them.
// Nothing if only this process can tell which of their rows count.
std::optional<SharedSource> Share(const engine::FileSet& files, const Predicate& wanted,
                                  Workers& workers);

// The rows of `files`, which are some of those that `source` had on the driver.
engine::SourcePtr Open(const SharedSource& source, const SharedFiles& files, Context& context);

// A source of `schema` that can give only `columns`, which are the first of `batches`.
engine::SourcePtr OpenColumns(Schema schema, std::vector<size_t> columns,
                              std::vector<store::SpooledBatch> batches, Context& context);

int64_t TotalSize(const SharedFiles& files);

Schema PickFields(const Schema& schema, std::span<const size_t> columns);

}  // namespace bayou::commands::cluster
