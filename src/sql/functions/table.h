// The function table. Each family of functions lists its entries in a file of its own.

#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sql/functions/call.h"
#include "sql/functions/emit.h"

namespace bayou::sql {

class Invocation;

struct Function {
  // An entry whose name starts with "try_" gives NULL where its kernel fails.
  std::string_view name;
  // The kinds that ImplicitType knows, or "lambda", with commas between. "?" marks an optional
  // parameter, and "..." any number of them. Arguments are converted before `translate` sees them.
  std::string_view parameters;
  Term (*translate)(Invocation& call);
  // The kernel or the DuckDB SQL that `translate` uses. By default the name, without "try_".
  std::string_view target;
  bool deterministic = true;
};

struct Family {
  std::string_view title;
  FunctionKind kind;
  std::span<const Function> functions;
};

Family AggregateFunctions();
Family ArithmeticOperators();
Family ArrayFunctions();
Family ComparisonOperators();
Family ConditionalFunctions();
Family ConversionFunctions();
Family DatetimeFunctions();
Family GeneratorFunctions();
Family HashFunctions();
Family JsonFunctions();
Family LambdaFunctions();
Family MapAndStructFunctions();
Family MathFunctions();
Family PatternFunctions();
Family SessionFunctions();
Family StringFunctions();
Family WindowFunctions();

std::vector<Family> AllFamilies();

// A call that is being translated.
class Invocation : public Call {
 public:
  Invocation(Call call, const Function& function, Context& context);

  const Function& function;
  Context& context;

  size_t size() const { return arguments.size(); }
  Term& operator[](size_t position) { return arguments[position]; }
  std::string_view target() const;
  bool lenient() const { return function.name.starts_with("try_"); }

  // Adds `term` as the argument at `position`, if the call ends before it.
  void Default(size_t position, Term term);
  // Converts an argument to a type, or to a kind of parameter.
  void CastTo(size_t position, const DataType& type);
  void Coerce(size_t position, std::string_view kind);
  // Converts the arguments at `first`, and every `step` after it, to their common type.
  DataType Unify(size_t first = 0, size_t step = 1, bool promote_strings = true);
  // The value of an argument that must be foldable.
  Value Constant(size_t position);
  void RequireOrderable(const DataType& type) const;

  // Calls the target kernel on the arguments, or any kernel on any terms.
  Term Kernel(const DataType& result) const { return Kernel(target(), result, arguments); }
  Term Kernel(std::string_view kernel, const DataType& result, const Terms& terms) const;
  Term Apply(std::string_view other, Terms terms) const;

  // Throws DATATYPE_MISMATCH. `problem` continues a sentence about the call.
  [[noreturn]] void Mismatch(std::string_view subclass, std::string_view problem) const;
  [[noreturn]] void WrongCount(std::string_view expected) const;
};

// The translations that most entries need.

template <TypeId kResult>
Term ByKernel(Invocation& call) {
  return call.Kernel(kResult);
}

template <TypeId kResult>
Term ByDuckDb(Invocation& call) {
  return Native(call.target(), kResult, call.arguments);
}

// The result has the type of the first argument.
Term ByKernelKeepingType(Invocation& call);
Term ByKernelGivingStrings(Invocation& call);

}  // namespace bayou::sql
