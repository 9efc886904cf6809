#include "streaming/input.h"

#include <utility>

#include "base/error.h"
#include "base/number_text.h"

namespace bayou::streaming {

int64_t NumberIn(const Offset& offset, const std::string& key) {
  const auto found = offset.find(key);
  const std::optional<int64_t> number =
      found != offset.end() ? ParseInteger(found->second) : std::nullopt;
  if (!number) Fail("STREAM_STATE_DAMAGED", "The stream's stored offset has no number {}.", key);
  return *number;
}

Input::Input(std::string kind, std::string description, Schema schema, size_t hidden_columns)
    : kind_(std::move(kind)),
      description_(std::move(description)),
      schema_(std::move(schema)),
      hidden_columns_(hidden_columns) {}

std::unique_ptr<engine::Scan> Input::Open(std::vector<size_t>, const Predicate&, Workers&) const {
  Fail("STREAM_READ_AS_BATCH",
       "Queries with streaming sources must be executed with writeStream.start(). This one reads "
       "{}.",
       description_);
}

}  // namespace bayou::streaming
