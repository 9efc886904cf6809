// What schema_of_json and schema_of_variant share.

#pragma once

#include <string>
#include <string_view>

#include "base/type.h"

namespace bayou::engine {

// The type of an array's elements, given two of them. Structs have their fields in order of name.
// Types with nothing in common give `fallback`.
DataType MergeInferred(const DataType& left, const DataType& right, TypeId fallback);

// "ARRAY<STRUCT<a: BIGINT>>", with these words for a struct and for void.
std::string SpellInferred(const DataType& type, std::string_view struct_word,
                          std::string_view void_word);

}  // namespace bayou::engine
