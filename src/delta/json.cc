#include "delta/json.h"

#include <vector>

#include <simdjson.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/number_text.h"

namespace bayou::delta {
namespace {

namespace ondemand = simdjson::ondemand;

// A type of the greatest depth takes three levels of JSON for each of its own.
constexpr int kMaxDepth = 400;

static_assert(Buffer::kPadding >= simdjson::SIMDJSON_PADDING);

}  // namespace

class JsonParser::Builder {
 public:
  const Json& Parse(std::string_view text) {
    // The brackets let a document that is one scalar be read like any other value.
    text_.Clear();
    text_.AppendValue('[');
    text_.Append(AsBytes(text));
    text_.AppendValue(']');
    values_.clear();

    ondemand::document document =
        parser_.iterate(text_.data(), text_.size(), text_.size() + Buffer::kPadding);
    Add({}, document.get_value(), 0);
    const bool is_one_value = values_.size() > 1 && values_[1].extent_ == values_.size() - 1;
    if (!is_one_value || !document.at_end()) Fail("MALFORMED_JSON", "It is not one JSON value.");
    return values_[1];
  }

 private:
  void Add(std::string_view key, ondemand::value value, int depth) {
    if (depth > kMaxDepth) Fail("MALFORMED_JSON", "It nests more than {} deep.", kMaxDepth);
    const size_t position = values_.size();
    values_.emplace_back().key_ = key;

    switch (value.type()) {
      case ondemand::json_type::object:
        values_[position].kind_ = Json::Kind::kObject;
        for (auto member : value.get_object()) {
          const std::string_view name = member.unescaped_key(/*allow_replacement=*/true);
          Add(name, member.value(), depth + 1);
        }
        break;
      case ondemand::json_type::array:
        values_[position].kind_ = Json::Kind::kArray;
        for (auto element : value.get_array()) {
          Add({}, element.value(), depth + 1);
        }
        break;
      default:
        ReadScalar(value, values_[position]);
    }
    values_[position].extent_ = values_.size() - position;
  }

  static void ReadScalar(ondemand::value value, Json& scalar) {
    switch (value.type()) {
      case ondemand::json_type::string:
        scalar.kind_ = Json::Kind::kString;
        scalar.text_ = value.get_string(/*allow_replacement=*/true);
        return;
      case ondemand::json_type::boolean:
        scalar.kind_ = Json::Kind::kBoolean;
        scalar.text_ = value.get_bool().value() ? "true" : "false";
        return;
      case ondemand::json_type::number:
        scalar.kind_ = Json::Kind::kNumber;
        scalar.text_ = TrimBlanks(value.raw_json_token());
        if (scalar.text_.find_first_not_of("0123456789+-.eE") == std::string_view::npos) return;
        break;
      default:
        if (value.is_null().value()) return;
    }
    Fail("MALFORMED_JSON", "It holds a token that is not JSON.");
  }

  ondemand::parser parser_;
  Buffer text_;
  std::vector<Json> values_;
};

JsonParser::JsonParser() : builder_(std::make_unique<Builder>()) {}
JsonParser::~JsonParser() = default;

const Json& JsonParser::Parse(std::string_view text) {
  try {
    return builder_->Parse(text);
  } catch (const simdjson::simdjson_error& error) {
    Fail("MALFORMED_JSON", "It is not valid JSON ({}).", error.what());
  }
}

const Json* JsonParser::TryParse(std::string_view text) {
  try {
    return text.empty() ? nullptr : &Parse(text);
  } catch (const Error&) {
    return nullptr;
  }
}

const Json& Json::operator[](std::string_view key) const {
  static const Json kAbsent;
  for (const Json& member : *this) {
    if (member.key_ == key) return member;
  }
  return kAbsent;
}

std::string Json::String() const {
  if (kind_ != Kind::kString) FailExpecting("a string");
  return std::string(text_);
}

int64_t Json::Integer() const {
  const std::optional<int64_t> number = IfInteger();
  if (!number) FailExpecting("an integer");
  return *number;
}

bool Json::Boolean() const {
  if (kind_ != Kind::kBoolean) FailExpecting("true or false");
  return text_ == "true";
}

std::optional<std::string> Json::OptionalString() const {
  return is_null() ? std::nullopt : std::optional(String());
}

std::optional<int64_t> Json::OptionalInteger() const {
  return is_null() ? std::nullopt : std::optional(Integer());
}

std::optional<int64_t> Json::IfInteger() const {
  return kind_ == Kind::kNumber ? ParseInteger(text_) : std::nullopt;
}

std::optional<bool> Json::IfBoolean() const {
  return kind_ == Kind::kBoolean ? std::optional(Boolean()) : std::nullopt;
}

void Json::WriteTo(JsonWriter& writer) const {
  switch (kind_) {
    case Kind::kNull:
      writer.Null();
      break;
    case Kind::kBoolean:
    case Kind::kNumber:
      writer.Raw(text_);
      break;
    case Kind::kString:
      writer.String(text_);
      break;
    case Kind::kArray:
      writer.BeginArray();
      for (const Json& element : *this) {
        element.WriteTo(writer);
      }
      writer.EndArray();
      break;
    case Kind::kObject:
      writer.BeginObject();
      for (const Json& member : *this) {
        member.WriteTo(writer.Key(member.key_));
      }
      writer.EndObject();
  }
}

std::string Json::ToJson() const {
  JsonWriter writer;
  WriteTo(writer);
  return writer.Finish();
}

void Json::FailExpecting(std::string_view expected) const {
  if (key_.empty()) Fail("MALFORMED_JSON", "It lacks a value that must be {}.", expected);
  Fail("MALFORMED_JSON", "Its {} is not {}.", QuoteJson(key_), expected);
}

}  // namespace bayou::delta
