// The rows of a state, as a stack of sorted files in which each is several times the size of the
// next. So a lookup opens few files, and a row is rewritten only a few times.

#pragma once

#include <memory>
#include <span>
#include <string>

#include "commands/state/manifest.h"

namespace bayou::commands::state {

// It has the layout's columns, and then the position of the row's layer. It may leave out
// rows that fail `predicate`.
std::shared_ptr<const engine::Source> OpenLayers(const StateFolder& folder, const Layout& layout,
                                                 std::span<const Layer> layers, Predicate predicate,
                                                 Context& context);

// The clause that leaves, of such a scan, only the rows that count. It is empty for one layer.
std::string KeepNewest(const Layout& layout, size_t layer_count);

// Adds a layer with the rows of `sources`, oldest first, and of the layers that are no longer large
// enough to stay apart.
void AddLayer(const StateFolder& folder,
              std::span<const std::shared_ptr<const engine::Source>> sources, Manifest& manifest,
              TableWrite& write);

}  // namespace bayou::commands::state
