#include "engine/kernels/text_options.h"

#include "base/text.h"
#include "engine/kernels/cast.h"
#include "engine/kernels/row.h"

namespace bayou::engine {

void TextOptions::Set(std::string_view written, std::string_view value) {
  const std::string name = ToLower(written);
  const std::string word = ToLower(value);
  if (name == "mode" && (word == "failfast" || word == "permissive")) {
    fail_fast = word == "failfast";
  } else if (name == "ignorenullfields" && (word == "true" || word == "false")) {
    ignore_null_fields = word == "true";
  } else if (name == "dateformat") {
    date_pattern.emplace(value);
  } else if (name == "timestampformat") {
    timestamp_pattern.emplace(value);
  } else if (name == "timestampntzformat") {
    ntz_pattern.emplace(value);
  } else if ((name == "sep" || name == "delimiter") && !value.empty()) {
    separator = value == "\\t" ? "\t" : value;
  } else if (name == "columnnameofcorruptrecord") {
    corrupt_field = value;
  } else if (name == "nullvalue") {
    null_text = value;
  } else if ((name == "quote" || name == "escape") && value.size() == 1) {
    (name == "quote" ? quote : escape) = value[0];
  } else {
    Fail("UNSUPPORTED_OPTION", "The option {} = '{}' is not supported.", written, value);
  }
}

const DatetimePattern* TextOptions::PatternFor(const DataType& type) const {
  const std::optional<DatetimePattern>* pattern = nullptr;
  if (type.id() == TypeId::kDate) pattern = &date_pattern;
  if (type.id() == TypeId::kTimestamp) pattern = &timestamp_pattern;
  if (type.id() == TypeId::kTimestampNtz) pattern = &ntz_pattern;
  return pattern && *pattern ? &**pattern : nullptr;
}

const TextOptions& TextOptions::Of(Row& row) {
  return row.Prepared<TextOptions>("", [&] {
    TextOptions options;
    for (size_t i = 0; i < row[1].size(); ++i) {
      options.Set(row[1][i].text(), row[1].value(i).is_null() ? "" : row[1].value(i).text());
    }
    return options;
  });
}

void TextOptions::Append(Cell value, Row& row, std::string& text) const {
  const DataType& type = value.type();
  const DatetimePattern* pattern = PatternFor(type);
  if (!pattern && type.id() == TypeId::kTimestamp) pattern = &iso_timestamp;
  if (!pattern && type.id() == TypeId::kTimestampNtz) pattern = &iso_ntz;
  if (pattern) return pattern->Append(value.integer(), type, row, text);
  text += Spell(value, row);
}

void TextOptions::HandleMalformed(Row& row) const {
  const DataType& type = row.result().type();
  if (fail_fast) {
    Fail("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION", "{} is not a record of the type {}.",
         Show(row[0]), type.ToString());
  }
  for (size_t i = 0; type.id() == TypeId::kStruct && i < type.fields().size(); ++i) {
    const Target field = row.result().Field(i);
    if (type.fields()[i].name == corrupt_field && field.type() == TypeId::kString)
      field.Copy(row[0]);
  }
}

bool TextOptions::Read(std::string_view text, Target target, Row& row) const {
  if (const DatetimePattern* pattern = PatternFor(target.type())) {
    pattern->CheckParsable();
    const std::optional<int64_t> moment = pattern->Parse(text, target.type(), row);
    if (moment) target.SetInteger(*moment);
    return moment.has_value();
  }
  return ConvertText(text, target, row);
}

}  // namespace bayou::engine
