// JSON as typed values, by Spark's rules. from_json and the reader of files share them.

#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "engine/kernels/batch.h"
#include "engine/kernels/json_tree.h"
#include "engine/kernels/text_options.h"

namespace bayou::engine {

class JsonReader {
 public:
  JsonReader(const TextOptions& options, Row& row) : options_(options), row_(row) {}
  virtual ~JsonReader() = default;

  // Returns whether all of `json` fits the type. A field that does not is left NULL. Every member
  // and element passes through here as well.
  virtual bool Read(const Json& json, Target target);
  // An element that does not fit makes the whole NULL, unless it is a struct that fits in part.
  bool ReadList(std::span<const Json> children, Target target);

 protected:
  // The field for a key that no field is called exactly.
  virtual std::optional<size_t> FindOtherField(const Schema& /*fields*/, std::string_view /*key*/) {
    return std::nullopt;
  }

 private:
  bool ReadStruct(const Json& json, Target target);
  bool ReadString(std::string_view text, Target target) const;
  bool ReadNumber(const Json& json, Target target) const;

  const TextOptions& options_;
  Row& row_;
};

// Of a value that is neither an array nor an object.
DataType InferScalarType(const Json& json);

// Void stands for null. Structs have their fields in order of name.
DataType InferJsonType(const Json& json,
                       const std::function<DataType(const Json&)>& scalar_type = InferScalarType);

}  // namespace bayou::engine
