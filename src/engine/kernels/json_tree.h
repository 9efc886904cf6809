#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace bayou::engine {

class Row;

// A JSON value. Objects keep their order and any repeated keys, and numbers their digits.
struct Json {
  enum class Kind { kNull, kBoolean, kNumber, kString, kArray, kObject };

  Kind kind = Kind::kNull;
  // A string's contents, or any other value as it was written.
  std::string_view text;
  // Its name in the object that holds it.
  std::string_view key;
  std::vector<Json> children;

  bool is_integer() const {
    return kind == Kind::kNumber && text.find_first_not_of("-0123456789") == std::string_view::npos;
  }

  // As Jackson copies it: compact, with fractions as Java prints a double.
  std::string ToString() const;
  // A string's contents, or ToString() of anything else.
  std::string ToText() const;
};

// Appends `text` in quotes, escaped as Jackson does.
void AppendJsonString(std::string_view text, std::string& out);

class JsonParser {
 public:
  enum class Syntax {
    kStandard,
    // Also single quotes, and raw control characters in strings. What follows the first value is
    // ignored.
    kRelaxed,
    // Also NaN and the infinities.
    kRelaxedNumbers,
  };

  explicit JsonParser(Syntax syntax);
  JsonParser(JsonParser&&) noexcept;
  ~JsonParser();

  // Null if `text` is malformed. The tree lasts until the next call.
  const Json* Parse(std::string_view text);

 private:
  struct Simdjson;

  const Json* ParseBuffer();

  Syntax syntax_;
  std::unique_ptr<Simdjson> simdjson_;
  std::string buffer_;
  Json root_;
};

// Parses the first argument of a kernel, with a parser that its thread keeps. Null if it is NULL or
// malformed.
const Json* ParseFirstArgument(Row& row, JsonParser::Syntax syntax);

}  // namespace bayou::engine
