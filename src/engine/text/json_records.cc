#include "engine/text/json_records.h"

#include <algorithm>

#include "base/error.h"
#include "base/number_text.h"

namespace bayou::engine {
namespace {

constexpr std::string_view kSpaces = " \t\r\n";
constexpr std::string_view kBetweenRecords = " \t\r\n,[]";

// The position after the bracket that closes the one that `text` starts with, if there is one.
std::optional<size_t> FindClose(std::string_view text) {
  int64_t depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char byte = text[i];
    if (byte == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i) {
        i += text[i] == '\\' ? 1 : 0;
      }
    } else if (byte == '{' || byte == '[') {
      ++depth;
    } else if ((byte == '}' || byte == ']') && --depth <= 0) {
      return i + 1;
    }
  }
  return std::nullopt;
}

// The size of the record at the start of `text`. What is no object reaches to the end of its line.
std::optional<size_t> MeasureValue(std::string_view text) {
  if (text.starts_with('{')) return FindClose(text);
  const size_t end = FirstLineEnd(text);
  return end < text.size() ? std::optional(end) : std::nullopt;
}

void SkipAll(std::string_view& text, std::string_view bytes) {
  text.remove_prefix(std::min(text.find_first_not_of(bytes), text.size()));
}

// Unless it shows otherwise, a file has a record on each line: there, a broken one harms no other.
bool SpansLines(std::string_view head) {
  if (head.starts_with('[')) return true;
  const std::string_view line = TrimBlanks(head.substr(0, FirstLineEnd(head)));
  const std::optional<size_t> close = head.starts_with('{') ? FindClose(head) : std::nullopt;
  return close ? *close != line.size() : line == "{";
}

}  // namespace

JsonFile::JsonFile(const BlockReader& blocks, const TextFormat& format, const Schema& schema)
    : path_(blocks.input().path()), format_(format), schema_(schema) {
  std::string_view head = blocks.head();
  SkipAll(head, kSpaces);
  is_array_ = head.starts_with('[');
  is_multi_line_ = format.multi_line.value_or(format.is_careful() && SpansLines(head));
}

size_t JsonFile::WholeRecords(std::string_view text) const {
  if (!is_multi_line_) return AfterLastLine(text);
  size_t whole = 0;
  for (std::string_view rest = text;;) {
    SkipAll(rest, kBetweenRecords);
    const std::optional<size_t> size = MeasureValue(rest);
    if (!size) return whole;
    rest.remove_prefix(*size);
    whole = text.size() - rest.size();
  }
}

void JsonFile::CheckEnd(std::string_view text) const {
  if (!is_multi_line_ || !is_array_ || TrimBlanks(text).ends_with(']')) return;
  Fail("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
       "{} starts with an array, and does not end with one. It may be cut short.", path_);
}

std::string_view JsonFile::TakeRecord(std::string_view& text) const {
  if (is_multi_line_) {
    SkipAll(text, kBetweenRecords);
    const std::string_view record = text.substr(0, MeasureValue(text).value_or(text.size()));
    text.remove_prefix(record.size());
    return record;
  }
  while (!text.empty()) {
    const std::string_view line = text.substr(0, FirstLineEnd(text));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (!TrimBlanks(line).empty()) return line;
  }
  return {};
}

std::optional<std::span<const Json>> JsonRecordParser::Parse(std::string_view record) {
  const Json* json = standard_.Parse(record);
  // The relaxed syntax, like Spark, passes over whatever follows the first value.
  const std::string_view text = TrimBlanks(record);
  if (json == nullptr && (!is_careful_ || FindClose(text) == text.size())) {
    json = relaxed_.Parse(record);
  }
  if (json == nullptr) return std::nullopt;

  const auto is_object = [](const Json& value) { return value.kind == Json::Kind::kObject; };
  if (is_object(*json)) return std::span(json, 1);
  if (json->kind != Json::Kind::kArray || !std::ranges::all_of(json->children, is_object)) {
    return std::nullopt;
  }
  return json->children;
}

std::unique_ptr<TextFile> OpenJson(BlockReader& blocks, const TextFormat& format,
                                   const Schema& schema) {
  return std::make_unique<JsonFile>(blocks, format, schema);
}

}  // namespace bayou::engine
