// Rows that only one machine has, put into Parquet files for all.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bayou/cluster.h"
#include "commands/session/context.h"
#include "engine/composed_source.h"

namespace bayou::commands::cluster {

// Whether Parquet gives back exactly the values of such columns.
bool CanStage(const Schema& schema);

// Writes the rows of `query`, in any order, to new files in `folder`.
std::vector<StagedFile> StageRows(const engine::Query& query, const std::string& folder,
                                  store::Upload& upload, Context& context);

// The rows of `files`, which were staged with the columns `schema`.
engine::FileSet DescribeStaged(std::shared_ptr<store::ObjectStore> store, const Schema& schema,
                               const std::vector<StagedFile>& files);

// The same. The files are deleted with the source, and so is `folder` if there is one.
engine::SourcePtr AdoptStaged(const std::shared_ptr<store::ObjectStore>& store,
                              const Schema& schema, const std::vector<StagedFile>& files,
                              std::string folder = {});

}  // namespace bayou::commands::cluster
