#pragma once

#include <cstddef>
#include <exception>
#include <optional>
#include <string_view>

namespace bayou::cli {

// Thrown once the reader of standard output has gone, as after `| head`.
class ClosedPipe : public std::exception {};

// Writes all of `text` to standard output. Throws ClosedPipe, or an Error such as a full disk's.
void WriteOutput(std::string_view text);

// The cells in a line, if standard output is a terminal.
std::optional<size_t> TerminalWidth();

// Writes "error: " and `message`, made harmless, to standard error.
void ReportFailure(std::string_view message);

}  // namespace bayou::cli
