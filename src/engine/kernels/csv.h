// Spark's rules for CSV, which from_csv and the reader of files share.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bayou::engine {

class Row;
class Target;
struct TextOptions;

// It takes any line: a stray quote stays in its field.
std::vector<std::string> SplitCsvLine(std::string_view line, std::string_view separator, char quote,
                                      char escape);

// Returns whether `text` is valid. CSV is stricter than a cast: no spaces around an integer, only
// two words for a boolean, and no zone in a TIMESTAMP_NTZ.
bool ReadCsvField(std::string_view text, Target target, const TextOptions& options, Row& row);

}  // namespace bayou::engine
