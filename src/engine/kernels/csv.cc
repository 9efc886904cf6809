// One line of CSV to and from a struct.

#include "engine/kernels/csv.h"

#include <algorithm>
#include <array>

#include "base/datetime_text.h"
#include "base/text.h"
#include "base/text_cursor.h"
#include "base/unicode.h"
#include "engine/kernels/cast.h"
#include "engine/kernels/row.h"
#include "engine/kernels/text_options.h"

namespace bayou::engine {
namespace {

std::string_view TakeUnquoted(TextCursor& cursor, std::string_view separator) {
  return cursor.TakeBytes(cursor.rest().find(separator));
}

// A field that goes on after its closing quote is taken as it stands, quotes and all. Of
// several quotes at its end, the last closes it.
std::string TakeField(TextCursor& cursor, std::string_view separator, char quote, char escape) {
  const std::string_view start = cursor.rest();
  if (!cursor.Take(quote)) return std::string(TakeUnquoted(cursor, separator));
  std::string text;
  while (!cursor.AtEnd()) {
    if (cursor.Take(std::string{escape, quote})) {
      text += quote;
    } else if (cursor.Take(std::string(2, escape))) {
      text += escape;
    } else if (!cursor.Take(quote)) {
      text += cursor.TakeBytes(1);
    } else {
      text += cursor.TakeWhile({&quote, 1});
      if (TrimBlanks(TakeUnquoted(cursor, separator)).empty()) break;
      return std::string(start.substr(0, start.size() - cursor.rest().size()));
    }
  }
  return text;
}

void FromCsv(Row& row) {
  const TextOptions& options = TextOptions::Of(row);
  const Schema& fields = row.result().type().fields();
  const size_t width = fields.size() - (fields.back().name == options.corrupt_field ? 1 : 0);
  const std::vector<std::string> texts =
      SplitCsvLine(row[0].text(), options.separator, options.quote, options.escape);
  bool fits = texts.size() == width;
  row.result().Field(0);
  for (size_t i = 0; i < std::min(width, texts.size()); ++i) {
    if (texts[i].empty() || texts[i] == options.null_text) continue;
    fits &= ReadCsvField(texts[i], row.result().Field(i), options, row);
  }
  if (!fits) options.HandleMalformed(row);
}

// "[41 42]".
std::string SpellBytes(std::string_view bytes) {
  std::vector<std::string> digits;
  for (const char byte : bytes) {
    digits.push_back(ToHex({&byte, 1}));
  }
  return "[" + Join(digits, " ") + "]";
}

// Spells the first argument, row after row.
class CsvWriter {
 public:
  explicit CsvWriter(Row& row) : row_(row), options_(TextOptions::Of(row)) {
    for (const char c : {options_.separator[0], options_.quote, '\n', '\r'}) {
      is_suspect_[static_cast<unsigned char>(c)] = true;
    }
  }

  // Valid until the next call.
  std::string_view Write() {
    const Cell fields = row_[0];
    const size_t count = fields.type().fields().size();
    line_.clear();
    for (size_t i = 0; i < count; ++i) {
      if (i > 0) AppendSeparator();
      AppendField(fields.field(i));
    }
    return line_;
  }

 private:
  void AppendSeparator() {
    for (const char c : options_.separator) {
      line_ += c;
    }
  }

  void AppendField(Cell value) {
    if (value.is_null()) {
      line_ += options_.null_text;
    } else if (value.type().id() == TypeId::kString) {
      AppendText(value.text());
    } else if (value.type().id() == TypeId::kBinary) {
      AppendText(SpellBytes(value.text()));
    } else {
      spelled_.clear();
      options_.Append(value, row_, spelled_);
      AppendText(spelled_);
    }
  }

  bool NeedsQuotes(std::string_view text) const {
    const auto is_suspect = [&](unsigned char c) { return is_suspect_[c]; };
    if (std::ranges::none_of(text, is_suspect)) return text.empty();
    return text.find(options_.separator) != std::string_view::npos ||
           text.find_first_of(std::string{options_.quote, '\n', '\r'}) != std::string_view::npos;
  }

  void AppendText(std::string_view whole) {
    const std::string_view text = TrimBlanks(whole);
    if (!NeedsQuotes(text)) {
      line_ += text;
      return;
    }
    line_ += options_.quote;
    for (const char c : text) {
      if (c == options_.quote || c == options_.escape) line_ += options_.escape;
      line_ += c;
    }
    line_ += options_.quote;
  }

  Row& row_;
  TextOptions options_;
  std::array<bool, 256> is_suspect_{};  // The bytes without which no text needs quotes.
  std::string line_;
  std::string spelled_;
};

void ToCsv(Row& row) {
  row.result().SetText(row.Prepared<CsvWriter>("", [&] { return CsvWriter(row); }).Write());
}

constexpr Kernel kKernels[] = {
    {"from_csv", FromCsv},
    {"to_csv", ToCsv},
};

}  // namespace

std::vector<std::string> SplitCsvLine(std::string_view line, std::string_view separator, char quote,
                                      char escape) {
  std::vector<std::string> fields;
  TextCursor cursor(line);
  do {
    fields.push_back(TakeField(cursor, separator, quote, escape));
  } while (cursor.Take(separator));
  return fields;
}

bool ReadCsvField(std::string_view text, Target target, const TextOptions& options, Row& row) {
  const DataType& type = target.type();
  if (type == TypeId::kString || type == TypeId::kBinary) {
    target.SetText(text);
    return true;
  }
  const bool is_decimal = type.id() == TypeId::kDecimal;
  if ((type.is_integral() || is_decimal) && TrimBlanks(text) != text) return false;
  if (type == TypeId::kBoolean && ToLower(text) != "true" && ToLower(text) != "false") return false;
  if (type.is_floating() && std::ranges::none_of(text, IsDigit)) {
    const std::string_view word = TrimBlanks(text);
    if (!word.ends_with("NaN") && !word.ends_with("Inf") && !word.ends_with("Infinity"))
      return false;
  }
  if (type == TypeId::kTimestampNtz && !options.ntz_pattern) {
    const std::optional<TimestampText> parts = ParseTimestamp(text);
    if (parts && !parts->zone_id.empty()) return false;
  }
  if (!is_decimal) return options.Read(text, target, row);
  std::string digits(text);
  std::erase(digits, ',');
  return options.Read(digits, target, row);
}

Kernels CsvKernels() { return kKernels; }

}  // namespace bayou::engine
