#pragma once

#include <memory>

#include "sql/catalog.h"

namespace bayou::commands {

class Context;

// Gives the analyzer the views, tables and files that a statement names. `context` must outlive it.
std::shared_ptr<sql::Catalog> MakeCatalog(Context& context);

}  // namespace bayou::commands
