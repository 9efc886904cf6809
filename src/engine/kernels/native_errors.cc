#include "engine/kernels/native_errors.h"

#include "base/error.h"
#include "base/text_cursor.h"

namespace bayou::engine {
namespace {

bool Has(std::string_view message, std::string_view words) {
  return message.find(words) != std::string_view::npos;
}

// From "Overflow in addition of INT32 (2147483647 + 1)!".
Error OperatorOverflow(std::string_view message) {
  const std::string_view operation = message.substr(message.rfind('(') + 1);
  const bool is_small = Has(message, " INT8 ") || Has(message, " INT16 ");
  return {is_small ? "BINARY_ARITHMETIC_OVERFLOW" : "ARITHMETIC_OVERFLOW",
          Format("{} overflows. Cast to a wider type, or use try_add, try_subtract or "
                 "try_multiply to get NULL.",
                 operation.substr(0, operation.find(')')))};
}

}  // namespace

std::optional<Error> RecognizeError(std::string_view message) {
  if (TextCursor cursor(message); cursor.Take('[')) {
    const std::string_view name = cursor.TakeWhile("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.");
    if (!name.empty() && cursor.Take("] "))
      return Error(std::string(name), std::string(cursor.rest()));
  }
  if (message.starts_with("Overflow in ") && message.ends_with(")!"))
    return OperatorOverflow(message);
  if (message.starts_with("Overflow in SUM of DECIMAL") ||
      message.starts_with("Overflow in HUGEINT")) {
    return Error("NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION", "A sum has more than 38 digits.");
  }
  if (message.starts_with("More than one row returned by a subquery")) {
    return Error("SCALAR_SUBQUERY_TOO_MANY_ROWS",
                 "A subquery that is used as a value returned more than one row.");
  }
  return std::nullopt;
}

std::string FirstLine(std::string_view message) {
  return std::string(message.substr(0, message.find('\n')));
}

}  // namespace bayou::engine
