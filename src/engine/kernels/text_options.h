#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/kernels/batch.h"
#include "engine/kernels/datetime_pattern.h"

namespace bayou::engine {

// The options of from_json, to_json, from_csv and to_csv.
struct TextOptions {
  // From the map that is the second argument. Throws for an option that is not supported.
  static const TextOptions& Of(Row& row);

  void Set(std::string_view written, std::string_view value);
  // Null unless an option gives a pattern for `type`.
  const DatetimePattern* PatternFor(const DataType& type) const;

  // Appends a date or a timestamp by its pattern or else in ISO form, and any other value as a cast
  // spells it.
  void Append(Cell value, Row& row, std::string& text) const;
  // Any primitive that Spark reads from text: by its pattern, or else as a cast does. Returns
  // whether `text` is valid.
  bool Read(std::string_view text, Target target, Row& row) const;

  // For a first argument that does not fit the result's type: throws, or keeps what was read and
  // puts the text in the field for corrupt records.
  void HandleMalformed(Row& row) const;

  bool fail_fast = false;
  std::string corrupt_field = "_corrupt_record";
  bool ignore_null_fields = true;
  std::optional<DatetimePattern> date_pattern;
  std::optional<DatetimePattern> timestamp_pattern;
  std::optional<DatetimePattern> ntz_pattern;
  // For writing, where no pattern is given.
  DatetimePattern iso_timestamp{"yyyy-MM-dd'T'HH:mm:ss.SSSXXX"};
  DatetimePattern iso_ntz{"yyyy-MM-dd'T'HH:mm:ss.SSS"};
  std::string separator = ",";
  std::string null_text;
  char quote = '"';
  char escape = '\\';
};

}  // namespace bayou::engine
