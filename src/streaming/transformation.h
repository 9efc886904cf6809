// The query between a stream's inputs and its sink.

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "commands/session/session_state.h"
#include "streaming/input.h"

namespace bayou::streaming {

using ViewPtr = std::shared_ptr<const commands::View>;

struct Transformation {
  // In the order of their first mention, which is how their offsets are stored.
  std::vector<InputPtr> inputs;
  // The first step whose result for one batch depends on other batches, as a message names it.
  std::optional<std::string> stateful_step;
};

// Follows `view` down through the views that it reads.
Transformation Inspect(const commands::View& view);

// `view`, with each of the inputs replaced by its rows.
ViewPtr Substitute(const ViewPtr& view, const std::map<const engine::Source*, ViewPtr>& rows);

}  // namespace bayou::streaming
