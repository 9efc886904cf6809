// The Z85 encoding: https://rfc.zeromq.org/spec/32/

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bayou::delta {

// The length of `bytes` must be a multiple of 4.
std::string EncodeZ85(std::string_view bytes);
// Nothing if `text` is not Z85.
std::optional<std::string> DecodeZ85(std::string_view text);

}  // namespace bayou::delta
