// The one entry point for Spark's operators and functions.
//
// Syntax is called by these names, with the arguments in this order:
//
//   + - * / % div & | ^ << >> >>> ||   left, right ("+", "-" and "~" also take one operand)
//   = == <> != < <= > >= <=>           left, right; IS DISTINCT FROM is not(<=>)
//   and, or                            two or more operands
//   not, isnull, isnotnull             operand; x IS TRUE is x <=> true, IS UNKNOWN is isnull
//   in                                 value, candidate...; a row (a, b) is struct(a, b)
//   between                            value, low, high
//   like, ilike                        value, pattern [, escape]
//   like any, like all                 value, pattern...; so too with "not like", "ilike" and
//                                      "not ilike"
//   rlike                              value, pattern
//   when                               condition, result, ... [, otherwise]     CASE WHEN
//   case                               value, candidate, result, ... [, otherwise]
//   []                                 base, index or key; base.name is base['name']
//   variant_get                        doc, '$.a[0]'                            doc:a[0]
//   extract                            'YEAR', source
//   timestampadd, timestampdiff        'DAY', ...; so too date_add, dateadd, datediff and date_diff
//                                      with three arguments
//   trim, ltrim, rtrim                 [characters,] text
//   position, substring, overlay       as their plain forms
//   count                              nothing, for count(*)

#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sql/functions/term.h"

namespace bayou::sql {

enum class FunctionKind { kScalar, kAggregate, kWindow, kGenerator };

// The kind of the function called `name`, in any case. An aggregate also works over a window.
std::optional<FunctionKind> FindFunctionKind(std::string_view name);

struct Lambda {
  size_t parameter_count = 1;
  // Translates the body with these terms as the parameters. It may be called more than once.
  std::function<Term(std::span<const Term> parameters)> body;
};

struct SortKey {
  Term term;
  bool descending = false;
  bool nulls_first = true;
};

struct Window {
  // What follows OVER in DuckDB's SQL, with its parentheses.
  std::string sql;
  bool ordered = false;
};

struct Call {
  std::string name;
  std::vector<Term> arguments;
  // Lambdas always follow the other arguments.
  std::vector<Lambda> lambdas;
  bool distinct = false;
  // IGNORE NULLS is true, RESPECT NULLS false.
  std::optional<bool> ignore_nulls;
  std::optional<Term> filter;
  std::vector<SortKey> within_group;
  std::optional<Window> window;
};

// Checks and coerces the arguments, and translates the call. Throws UNRESOLVED_ROUTINE for an
// unknown name.
//
// An aggregate gives an expression over DuckDB's aggregates. A generator gives an array of structs:
// an element for each row, a field for each column under its default name, and no row for NULL.
// An outer generator's array is never NULL or empty.
Term Apply(Call call, Context& context);
Term Apply(std::string_view name, std::vector<Term> arguments, Context& context);

// Converts both sides as `left = right` would, for a comparison that the caller spells, such as
// IN (subquery).
std::pair<Term, Term> MakeComparable(const Term& left, const Term& right, Context& context);

}  // namespace bayou::sql
