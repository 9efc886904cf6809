#include "base/json_writer.h"

#include <utility>

#include "base/error.h"

namespace bayou {

std::string QuoteJson(std::string_view text) {
  constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t";
  constexpr std::string_view kEscapes = "\"\\bfnrt";

  std::string quoted = "\"";
  quoted.reserve(text.size() + 2);
  for (const char c : text) {
    if (static_cast<uint8_t>(c) >= 0x20 && c != '"' && c != '\\') {
      quoted += c;
    } else if (const size_t special = kSpecial.find(c); special != std::string_view::npos) {
      quoted += '\\';
      quoted += kEscapes[special];
    } else {
      quoted += Format("\\u{:04X}", int{c});
    }
  }
  quoted += '"';
  return quoted;
}

JsonWriter& JsonWriter::Key(std::string_view name) {
  String(name);
  text_ += ':';
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::Raw(std::string_view json) {
  if (after_value_) text_ += ',';
  text_ += json;
  after_value_ = true;
  return *this;
}

std::string JsonWriter::Finish() {
  after_value_ = false;
  return std::exchange(text_, {});
}

JsonWriter& JsonWriter::Open(char bracket) {
  Raw({&bracket, 1});
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::Close(char bracket) {
  text_ += bracket;
  after_value_ = true;
  return *this;
}

}  // namespace bayou
