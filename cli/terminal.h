// Makes untrusted text safe to show.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace bayou::cli {

enum class LineBreaks { kEscape, kKeep };

// Replaces what could drive a terminal with an escape such as \n, \x1b or \u202e: control
// characters, bidirectional overrides, and bytes that are not UTF-8.
std::string MakeHarmless(std::string_view text, LineBreaks line_breaks);

// Appends `text` as a JSON string. It escapes the same characters, so JSON is harmless too.
void AppendJsonString(std::string_view text, std::string& out);

// The number of terminal cells that harmless text takes.
size_t DisplayWidth(std::string_view text);

// Harmless `text`, or as much of it as fits `width` cells with an ellipsis after it.
std::string CutToWidth(std::string_view text, size_t width);

}  // namespace bayou::cli
