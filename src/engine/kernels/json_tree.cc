#include "engine/kernels/json_tree.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <simdjson.h>

#include "base/error.h"
#include "base/text_cursor.h"
#include "engine/kernels/row.h"

namespace bayou::engine {
namespace {

namespace ondemand = simdjson::ondemand;

// Jackson's limit.
constexpr int kDeepest = 1000;

bool IsNumber(std::string_view token) {
  TextCursor cursor(token);
  cursor.Take('-');
  if (!cursor.Take('0') && cursor.TakeDigits().empty()) return false;
  if (cursor.Take('.') && cursor.TakeDigits().empty()) return false;
  if (cursor.Take('e') || cursor.Take('E')) {
    cursor.TakeSign();
    if (cursor.TakeDigits().empty()) return false;
  }
  return cursor.AtEnd();
}

// Fills a tree that held the last value, so that like values allocate nothing. Each function
// returns false if the text is malformed.
class TreeReader {
 public:
  TreeReader(std::string_view text, bool allows_special_numbers)
      : has_escapes_(text.find('\\') != std::string_view::npos),
        allows_special_numbers_(allows_special_numbers) {}

  // Scalars are read from their tokens, since simdjson's numbers hold fewer digits than a decimal.
  bool Read(ondemand::value& value, int depth, Json& json) const {
    const std::string_view token = value.raw_json_token();
    if (token.empty()) return false;
    if (token[0] == '[' || token[0] == '{') return ReadNested(value, token, depth, json);
    json.children.clear();
    return token[0] == '"' ? ReadString(value, token, json) : ReadWord(token, json);
  }

 private:
  static Json& ChildAt(Json& json, size_t position) {
    return position < json.children.size() ? json.children[position] : json.children.emplace_back();
  }

  bool ReadString(ondemand::value& value, std::string_view token, Json& json) const {
    json.kind = Json::Kind::kString;
    if (has_escapes_) return !value.get_string(true).get(json.text);
    json.text = token.substr(1, token.rfind('"') - 1);
    return !value.get_raw_json_string().error();
  }

  bool ReadWord(std::string_view token, Json& json) const {
    const std::string_view word = json.text = TrimBlanks(token);
    json.kind = Json::Kind::kNumber;
    if (IsNumber(word)) return true;
    if (word == "NaN" || word == "Infinity" || word == "-Infinity") return allows_special_numbers_;
    json.kind = word == "null" ? Json::Kind::kNull : Json::Kind::kBoolean;
    return word == "null" || word == "true" || word == "false";
  }

  [[gnu::noinline]] bool ReadNested(ondemand::value& value, std::string_view token, int depth,
                                    Json& json) const {
    if (depth > kDeepest) return false;
    if (!(token[0] == '[' ? ReadArray(value, depth, json) : ReadObject(value, depth, json))) {
      return false;
    }
    // Nothing follows the array that ParseBuffer adds.
    if (depth == 0) return true;
    const char* end = nullptr;
    if (value.current_location().get(end)) return false;
    json.text = TrimBlanks({token.begin(), end});
    return true;
  }

  bool ReadArray(ondemand::value& value, int depth, Json& json) const {
    json.kind = Json::Kind::kArray;
    ondemand::array array;
    if (value.get_array().get(array)) return false;
    size_t count = 0;
    for (auto element : array) {
      Json& child = ChildAt(json, count++);
      child.key = {};
      if (element.error() || !Read(element.value_unsafe(), depth + 1, child)) return false;
    }
    json.children.resize(count);
    return true;
  }

  bool ReadObject(ondemand::value& value, int depth, Json& json) const {
    json.kind = Json::Kind::kObject;
    ondemand::object object;
    if (value.get_object().get(object)) return false;
    size_t count = 0;
    for (auto member : object) {
      if (member.error()) return false;
      ondemand::field& field = member.value_unsafe();
      Json& child = ChildAt(json, count++);
      child.key = field.escaped_key();
      if (has_escapes_ && field.unescaped_key(true).get(child.key)) return false;
      if (!Read(field.value(), depth + 1, child)) return false;
    }
    json.children.resize(count);
    return true;
  }

  // If not, a string is as it is written, and needs no copy.
  const bool has_escapes_;
  const bool allows_special_numbers_;
};

bool NeedsEscape(char c) {
  static constexpr std::array<bool, 256> kNeedsEscape = [] {
    std::array<bool, 256> table{};
    std::fill_n(table.begin(), ' ', true);
    table['"'] = true;
    table['\\'] = true;
    return table;
  }();
  return kNeedsEscape[static_cast<unsigned char>(c)];
}

void AppendEscaped(char c, std::string& text) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  if (!NeedsEscape(c)) {
    text += c;
  } else if (const size_t known = kEscaped.find(c); known != std::string_view::npos) {
    text += {'\\', kLetters[known]};
  } else {
    text += Format("\\u{:04X}", static_cast<int>(c));
  }
}

// After the opening quote.
void StandardizeString(TextCursor& cursor, char quote, std::string& out) {
  out += '"';
  while (!cursor.AtEnd()) {
    if (cursor.Take(quote)) {
      out += '"';
      return;
    }
    if (cursor.Take("\\'")) {
      out += '\'';
    } else if (cursor.Peek() == '\\') {
      out += cursor.TakeBytes(2);
    } else {
      AppendEscaped(cursor.TakeBytes(1)[0], out);
    }
  }
}

// Appends the first value of `text`, with its strings in the standard form.
void Standardize(std::string_view text, std::string& out) {
  int depth = 0;
  for (TextCursor cursor(TrimBlanks(text)); !cursor.AtEnd();) {
    const char next = cursor.TakeBytes(1)[0];
    if (next == '"' || next == '\'') {
      StandardizeString(cursor, next, out);
    } else {
      out += next;
      depth += (next == '[' || next == '{') - (next == ']' || next == '}');
    }
    if (depth == 0 && std::string_view("\"']} ").find(next) != std::string_view::npos) return;
  }
}

void AppendJson(const Json& json, std::string& text) {
  if (json.kind == Json::Kind::kString) {
    AppendJsonString(json.text, text);
  } else if (json.kind == Json::Kind::kNumber && !json.is_integer()) {
    const double number = *ParseDouble(json.text);
    text += std::isfinite(number) ? SpellDouble(number) : '"' + SpellDouble(number) + '"';
  } else if (json.kind == Json::Kind::kArray || json.kind == Json::Kind::kObject) {
    const bool is_object = json.kind == Json::Kind::kObject;
    text += is_object ? '{' : '[';
    for (const Json& child : json.children) {
      if (&child != json.children.data()) text += ',';
      if (is_object) {
        AppendJsonString(child.key, text);
        text += ':';
      }
      AppendJson(child, text);
    }
    text += is_object ? '}' : ']';
  } else {
    text += json.text == "-0" ? "0" : json.text;
  }
}

}  // namespace

std::string Json::ToString() const {
  std::string json;
  AppendJson(*this, json);
  return json;
}

std::string Json::ToText() const { return kind == Kind::kString ? std::string(text) : ToString(); }

void AppendJsonString(std::string_view text, std::string& out) {
  out += '"';
  while (true) {
    const auto special = std::ranges::find_if(text, [](char c) { return NeedsEscape(c); });
    const size_t plain = special - text.begin();
    out += text.substr(0, plain);
    if (plain == text.size()) break;
    AppendEscaped(*special, out);
    text.remove_prefix(plain + 1);
  }
  out += '"';
}

struct JsonParser::Simdjson {
  ondemand::parser parser;
};

JsonParser::JsonParser(Syntax syntax) : syntax_(syntax), simdjson_(std::make_unique<Simdjson>()) {}
JsonParser::JsonParser(JsonParser&&) noexcept = default;
JsonParser::~JsonParser() = default;

const Json* JsonParser::Parse(std::string_view text) {
  buffer_.assign("[").append(text);
  if (const Json* json = ParseBuffer(); json || syntax_ == Syntax::kStandard) return json;
  buffer_ = "[";
  Standardize(text, buffer_);
  return ParseBuffer();
}

// The value is inside an array, so that a lone scalar needs no path of its own.
const Json* JsonParser::ParseBuffer() {
  buffer_ += ']';
  const size_t size = buffer_.size();
  buffer_.append(simdjson::SIMDJSON_PADDING, ' ');

  ondemand::document document;
  ondemand::value value;
  if (simdjson_->parser.iterate(buffer_.data(), size, buffer_.size()).get(document)) return nullptr;
  const TreeReader reader(buffer_, syntax_ == Syntax::kRelaxedNumbers);
  if (document.get_value().get(value) || !reader.Read(value, 0, root_)) return nullptr;
  return document.at_end() && root_.children.size() == 1 ? root_.children.data() : nullptr;
}

const Json* ParseFirstArgument(Row& row, JsonParser::Syntax syntax) {
  if (row[0].is_null()) return nullptr;
  return row.Prepared<JsonParser>("", [&] { return JsonParser(syntax); }).Parse(row[0].text());
}

}  // namespace bayou::engine
