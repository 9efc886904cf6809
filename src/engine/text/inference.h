// The two halves of InferTextSchema.

#pragma once

#include "engine/text/text_source.h"

namespace bayou::engine {

Schema InferCsvSchema(const std::shared_ptr<store::ObjectStore>& store,
                      const std::vector<ScanFile>& files, const TextFormat& format,
                      const Schema& expected, Workers& workers);

Schema InferJsonSchema(const std::shared_ptr<store::ObjectStore>& store,
                       const std::vector<ScanFile>& files, const TextFormat& format,
                       const Schema& expected, Workers& workers);

}  // namespace bayou::engine
