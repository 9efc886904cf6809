// Reads JSON. Numbers stay text until they are asked for, so that wide decimals lose nothing.
// Every failure is MALFORMED_JSON, which callers turn into an error that names the source.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/json_writer.h"

namespace bayou::delta {

// A value inside the document that a JsonParser read last. The values of a document lie in one
// array, each followed by its descendants.
class Json {
 public:
  enum class Kind : uint8_t { kNull, kBoolean, kNumber, kString, kArray, kObject };

  class Iterator {
   public:
    explicit Iterator(const Json* value) : value_(value) {}
    const Json& operator*() const { return *value_; }
    void operator++() { value_ += value_->extent_; }
    bool operator==(const Iterator&) const = default;

   private:
    const Json* value_;
  };

  Json() = default;
  Json(const Json&) = delete;
  Json(Json&&) = default;

  Kind kind() const { return kind_; }
  bool is_null() const { return kind_ == Kind::kNull; }
  // The name of a member of an object.
  std::string_view key() const { return key_; }
  // A string without its quotes and escapes, or the token of a number or a boolean.
  std::string_view text() const { return text_; }

  // The elements or members. Other kinds have none.
  Iterator begin() const { return Iterator(this + 1); }
  Iterator end() const { return Iterator(this + extent_); }
  // A null if there is no such member.
  const Json& operator[](std::string_view key) const;

  // These fail for any other kind. The optional forms accept a null too.
  std::string String() const;
  int64_t Integer() const;
  bool Boolean() const;
  std::optional<std::string> OptionalString() const;
  std::optional<int64_t> OptionalInteger() const;
  // These are nothing for any other kind.
  std::optional<int64_t> IfInteger() const;
  std::optional<bool> IfBoolean() const;

  void WriteTo(JsonWriter& writer) const;
  std::string ToJson() const;

 private:
  friend class JsonParser;

  [[noreturn]] void FailExpecting(std::string_view expected) const;

  Kind kind_ = Kind::kNull;
  uint32_t extent_ = 1;
  std::string_view key_;
  std::string_view text_;
};

// Reuses its memory from one document to the next.
class JsonParser {
 public:
  JsonParser();
  ~JsonParser();

  // The result lasts until the next call.
  const Json& Parse(std::string_view text);
  // Null if `text` is not JSON.
  const Json* TryParse(std::string_view text);

 private:
  class Builder;
  std::unique_ptr<Builder> builder_;
};

}  // namespace bayou::delta
