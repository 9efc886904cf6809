#include "engine/text/text_format.h"

#include <utility>

#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"
#include "engine/kernels/datetime_pattern.h"
#include "engine/kernels/kernels.h"

namespace bayou::engine {
namespace {

// What DuckDB's state machine can match.
constexpr size_t kLongestSeparator = 4;

struct Option {
  [[noreturn]] void Refuse(std::string_view wanted) const {
    Fail("INVALID_OPTION_VALUE", "The option {} must be {}, not '{}'.", name, wanted, value);
  }

  bool Truth() const {
    const std::string word = ToLower(value);
    if (word != "true" && word != "false") Refuse("true or false");
    return word == "true";
  }

  char Character() const {
    if (value.size() > 1) Refuse("one ASCII character");
    return value.empty() ? '\0' : value[0];
  }

  const std::string& name;
  const std::string& value;
};

std::string SeparatorOf(const Option& option) {
  std::string separator = option.value == "\\t" ? "\t" : option.value;
  if (separator.empty() || separator.size() > kLongestSeparator ||
      separator.find_first_of("\r\n\\") != std::string::npos) {
    option.Refuse("one to four bytes, without a line break or a backslash");
  }
  return separator;
}

TextFormat::Mode ModeOf(const Option& option) {
  const std::string word = ToUpper(option.value);
  if (word == "PERMISSIVE") return TextFormat::Mode::kPermissive;
  if (word == "DROPMALFORMED") return TextFormat::Mode::kDropMalformed;
  if (word == "FAILFAST") return TextFormat::Mode::kFailFast;
  option.Refuse("PERMISSIVE, DROPMALFORMED or FAILFAST");
}

// These three return whether they know the option.

bool SetCommonOption(const Option& option, TextFormat& format) {
  const auto& [name, value] = option;
  if (name == "mode") {
    format.mode = ModeOf(option);
  } else if (name == "columnnameofcorruptrecord") {
    format.corrupt_column = value;
  } else if (name == "encoding" || name == "charset") {
    format.encoding = SameName(value, "UTF-8") || SameName(value, "UTF8") ? "" : value;
  } else if (name == "multiline") {
    format.multi_line = option.Truth();
  } else if (name == "dateformat" || name == "timestampformat" || name == "timestampntzformat") {
    DatetimePattern(value).CheckParsable();
    format.patterns[name] = value;
  } else if (name == "timezone") {
    if (!FindTimeZone(value)) option.Refuse("a time zone");
    format.zone_id = value;
  } else if (name == "decimalseparator" && format.is_careful()) {
    if (value != "." && value != ",") option.Refuse("'.' or ','");
    format.decimal_mark = value[0];
  } else if (name == "inferschema" || name == "infercolumntypes") {
    // As in Spark, JSON has types whatever this says.
    if (format.kind == TextFormat::Kind::kCsv) format.infers_types = option.Truth();
  } else if (name == "samplingratio") {
    // Types are inferred from all records, which is a sample of any size at its best.
  } else if (name == "mergeschema") {
    // The columns are always those of all files, except in Spark's CSV, which ignores the option.
  } else {
    return false;
  }
  return true;
}

bool SetJsonOption(const Option& option, TextFormat& format) {
  if (option.name == "primitivesasstring") {
    format.infers_types = !option.Truth();
  } else if (option.name == "infertimestamp") {
    format.infers_timestamps = option.Truth();
  } else {
    return false;
  }
  return true;
}

bool SetCsvOption(const Option& option, CsvOptions& csv) {
  constexpr std::pair<std::string_view, std::string CsvOptions::*> kTexts[] = {
      {"nullvalue", &CsvOptions::null_text},
      {"emptyvalue", &CsvOptions::empty_text},
      {"nanvalue", &CsvOptions::nan_text},
      {"positiveinf", &CsvOptions::infinity_text},
      {"negativeinf", &CsvOptions::negative_infinity_text}};
  constexpr std::pair<std::string_view, bool CsvOptions::*> kFlags[] = {
      {"enforceschema", &CsvOptions::by_position},
      {"ignoretrailingwhitespace", &CsvOptions::trims_end},
      {"preferdate", &CsvOptions::prefers_dates}};
  const auto& [name, value] = option;
  for (const auto& [known, member] : kTexts) {
    if (name != known) continue;
    csv.*member = value;
    return true;
  }
  for (const auto& [known, member] : kFlags) {
    if (name != known) continue;
    csv.*member = option.Truth();
    return true;
  }

  if (name == "sep" || name == "delimiter") {
    csv.separator = SeparatorOf(option);
  } else if (name == "quote") {
    csv.quote = option.Character();
  } else if (name == "escape") {
    csv.escape = option.Character();
  } else if (name == "comment") {
    csv.comment = option.Character();
  } else if (name == "ignoreleadingwhitespace") {
    csv.trims_start = option.Truth();
  } else if (name == "header") {
    csv.header = option.Truth();
  } else if (name == "skiprows") {
    csv.skipped_lines = ParseInteger(value).value_or(-1);
    if (csv.skipped_lines < 0) option.Refuse("a number of lines");
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::string BadRecord::Describe() const {
  return Format("{}, line {}{}: {}", path, line, column.empty() ? "" : ", column " + column,
                reason);
}

TextFormat::TextFormat(Kind format_kind, Reading format_reading, std::string session_zone,
                       const std::map<std::string, std::string>& options)
    : kind(format_kind),
      reading(format_reading),
      zone_id(std::move(session_zone)),
      mode(is_careful() ? Mode::kFailFast : Mode::kPermissive),
      infers_types(kind == Kind::kJson),
      infers_timestamps(kind == Kind::kCsv),
      csv{.by_position = !is_careful()} {
  for (const auto& [name, value] : options) {
    const Option option{name, value};
    if (SetCommonOption(option, *this)) continue;
    if (kind == Kind::kCsv ? SetCsvOption(option, csv) : SetJsonOption(option, *this)) continue;
    Fail("UNSUPPORTED_FEATURE.OPTION", "bayou lacks the option {} for reading {}.", name,
         kind == Kind::kCsv ? "CSV" : "JSON");
  }
}

void TextFormat::Reject(const BadRecord& record) const {
  if (rejects) return rejects(record);
  if (mode == Mode::kDropMalformed) return;
  Fail("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION", "{}", record.Describe());
}

}  // namespace bayou::engine
