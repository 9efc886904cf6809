// One line of CSV to and from a struct.

#include "base/text.h"
#include "base/text_cursor.h"
#include "base/unicode.h"
#include "engine/kernels/cast.h"
#include "engine/kernels/row.h"
#include "engine/kernels/text_options.h"

namespace bayou::engine {
namespace {

std::string_view TakeUnquoted(TextCursor& cursor, const TextOptions& options) {
  return cursor.TakeBytes(cursor.rest().find(options.separator));
}

// A field that goes on after its closing quote is taken as it stands, quotes and all.
std::string TakeField(TextCursor& cursor, const TextOptions& options) {
  const std::string_view start = cursor.rest();
  if (!cursor.Take(options.quote)) return std::string(TakeUnquoted(cursor, options));
  std::string text;
  while (!cursor.AtEnd()) {
    if (cursor.Take(std::string{options.escape, options.quote})) {
      text += options.quote;
    } else if (cursor.Take(std::string(2, options.escape))) {
      text += options.escape;
    } else if (!cursor.Take(options.quote)) {
      text += cursor.TakeBytes(1);
    } else if (TakeUnquoted(cursor, options).empty()) {
      break;
    } else {
      return std::string(start.substr(0, start.size() - cursor.rest().size()));
    }
  }
  return text;
}

// CSV is stricter than a cast: no spaces around an integer, and only two words for a boolean.
bool ReadField(const std::string& text, Target target, const TextOptions& options, Row& row) {
  const DataType& type = target.type();
  if (type == TypeId::kString || type == TypeId::kBinary) {
    target.SetText(text);
    return true;
  }
  if (type.is_integral() && TrimBlanks(text) != text) return false;
  if (type == TypeId::kBoolean && ToLower(text) != "true" && ToLower(text) != "false") return false;
  return options.Read(text, target, row);
}

void FromCsv(Row& row) {
  const TextOptions& options = TextOptions::Of(row);
  const Schema& fields = row.result().type().fields();
  const size_t width = fields.size() - (fields.back().name == options.corrupt_field ? 1 : 0);
  TextCursor cursor(row[0].text());
  bool fits = true;
  size_t count = 0;
  row.result().Field(0);
  do {
    const std::string text = TakeField(cursor, options);
    if (count < width && !text.empty() && text != options.null_text) {
      fits &= ReadField(text, row.result().Field(count), options, row);
    }
    ++count;
  } while (cursor.Take(options.separator));

  if (!fits || count != width) options.HandleMalformed(row);
}

// "[41 42]".
std::string SpellBytes(std::string_view bytes) {
  std::vector<std::string> digits;
  for (const char byte : bytes) {
    digits.push_back(ToHex({&byte, 1}));
  }
  return "[" + Join(digits, " ") + "]";
}

std::string SpellField(Cell value, const TextOptions& options, Row& row) {
  if (value.is_null()) return options.null_text;
  const bool is_moment =
      value.type().id() >= TypeId::kDate && value.type().id() <= TypeId::kTimestampNtz;
  std::string whole = is_moment ? options.SpellMoment(value, row) : Spell(value, row);
  if (value.type() == TypeId::kBinary) whole = SpellBytes(value.text());
  const std::string_view text = TrimBlanks(whole);
  const bool is_plain =
      text.find(options.separator) == std::string_view::npos &&
      text.find_first_of(std::string{options.quote, '\n', '\r'}) == std::string_view::npos;
  if (is_plain && !text.empty()) return std::string(text);

  std::string quoted(1, options.quote);
  for (const char c : text) {
    if (c == options.quote || c == options.escape) quoted += options.escape;
    quoted += c;
  }
  return quoted + options.quote;
}

void ToCsv(Row& row) {
  const TextOptions& options = TextOptions::Of(row);
  std::vector<std::string> fields;
  for (size_t i = 0; i < row[0].type().fields().size(); ++i) {
    fields.push_back(SpellField(row[0].field(i), options, row));
  }
  row.result().SetText(Join(fields, options.separator));
}

constexpr Kernel kKernels[] = {
    {"from_csv", FromCsv},
    {"to_csv", ToCsv},
};

}  // namespace

Kernels CsvKernels() { return kKernels; }

}  // namespace bayou::engine
