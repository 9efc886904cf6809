// Building blocks for terms, without coercion. None of them repeats an argument's work.

#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "sql/functions/term.h"

namespace bayou::sql {

using Transform = std::function<Term(const Term&)>;

// Lets `body` use `value` any number of times, while it is computed once. DuckDB allows no
// subquery in a lambda, so a body that holds one repeats `value` instead.
Term Let(const Term& value, Context& context, const Transform& body);

// A struct whose fields are called as the terms' `name`s.
Term MakeStruct(std::span<const Term> fields);
// The position of a struct's field. Throws FIELD_NOT_FOUND or INVALID_EXTRACT_BASE_FIELD_TYPE.
size_t RequireField(const DataType& type, std::string_view name);
Term GetField(const Term& value, size_t position);

// `result`, or NULL where `guard` is NULL. With Let, it rebuilds a struct that may be NULL.
Term NullWhereNull(const Term& guard, const Term& result);

// These keep a NULL array or map NULL.
Term TransformArray(const Term& array, Context& context, const Transform& element);
Term TransformMap(const Term& map, Context& context, const Transform& key, const Transform& value);

// Throws an Error on each row that reaches it, and on no other. `message` is a string.
Term Raise(std::string_view error_class, const Term& message, const DataType& type);

}  // namespace bayou::sql
