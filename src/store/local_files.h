// Local files that are read in ranges, or written once from start to end.

#pragma once

#include <memory>
#include <string>

#include "store/object_store.h"

namespace bayou::store {

std::unique_ptr<InputFile> OpenLocalFile(const std::string& path);

std::unique_ptr<Upload> BeginLocalUpload();

}  // namespace bayou::store
