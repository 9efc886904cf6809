#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace bayou {

// `text` as a JSON string, with its quotes.
std::string QuoteJson(std::string_view text);

// Builds compact JSON. It places the commas; the caller balances the brackets.
class JsonWriter {
 public:
  JsonWriter& BeginObject() { return Open('{'); }
  JsonWriter& EndObject() { return Close('}'); }
  JsonWriter& BeginArray() { return Open('['); }
  JsonWriter& EndArray() { return Close(']'); }
  JsonWriter& Key(std::string_view name);

  JsonWriter& String(std::string_view text) { return Raw(QuoteJson(text)); }
  JsonWriter& Integer(int64_t number) { return Raw(std::to_string(number)); }
  JsonWriter& Boolean(bool truth) { return Raw(truth ? "true" : "false"); }
  JsonWriter& Null() { return Raw("null"); }
  // Adds a value that is JSON already.
  JsonWriter& Raw(std::string_view json);

  // Returns the text, and starts anew.
  std::string Finish();

 private:
  JsonWriter& Open(char bracket);
  JsonWriter& Close(char bracket);

  std::string text_;
  bool after_value_ = false;
};

}  // namespace bayou
