// Prints calls of DuckDB's functions and of our kernels. Nothing here converts an argument.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/kernel_call.h"
#include "sql/functions/term.h"

namespace bayou::sql {

using Terms = std::vector<Term>;

// A term for `sql`, which reads `inputs` and is NULL only if one of them is.
Term Derive(std::string sql, const DataType& type, std::span<const Term> inputs);

// Replaces each "{}" of `pattern` by the next argument. The last takes all that remain, with commas
// between them.
Term Native(std::string_view pattern, const DataType& type, const Terms& arguments);

// The arguments with `separator` between them, in parentheses.
Term Infix(std::string_view separator, const DataType& type, const Terms& arguments);

// `call` needs no argument types: they are taken from `arguments`.
Term Kernel(KernelCall call, const Terms& arguments, std::string_view function = kKernelFunction);

// A conversion on which DuckDB and Spark agree.
Term NativeCast(const Term& term, const DataType& type);

// DuckDB replaces a call on a constant NULL by a NULL, which has no type if the function's result
// depends on its arguments' types. This restores the type, and otherwise costs nothing.
Term Pinned(const Term& term);

// Marks a term that can fail on some rows.
Term Fallible(Term term);

// The same DuckDB value as another Spark type.
Term Retype(Term term, const DataType& type);

// A new lambda parameter.
Term Parameter(const DataType& type, Context& context);
// The lambda itself, as an argument for Native.
Term LambdaOf(const Terms& parameters, const Term& body);

// Like Let, but it repeats a short, deterministic value, which keeps the body open to DuckDB's
// optimizer.
Term Share(const Term& value, Context& context, const std::function<Term(const Term&)>& body);

// The value of a foldable term.
Value Evaluate(const Term& term, Context& context);

bool IsUtc(const Context& context);

// An interval that mixes months, days and microseconds. Only date arithmetic understands it.
DataType CalendarIntervalType();

// A struct type that DuckDB can hold, which needs distinct, non-empty names.
DataType CheckedStruct(Schema fields);
// The same for every struct inside a type that a user has spelled.
void CheckStructs(const DataType& type);

}  // namespace bayou::sql
