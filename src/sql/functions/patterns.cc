// LIKE and regular expressions.

#include "base/error.h"
#include "base/unicode.h"
#include "sql/functions/literal.h"
#include "sql/functions/table.h"

namespace bayou::sql {
namespace {

using enum TypeId;

Term Like(Invocation& call) {
  call.Default(2, StringLiteral("\\"));
  const Value escape = call.Constant(2);
  if (IsNull(escape) || CountCharacters(std::get<std::string>(escape)) != 1) {
    Fail("INVALID_ESC", "The escape of LIKE must be a single character.");
  }
  if (call.target() == "ilike") {
    call[0] = call.Apply("lower", {call[0]});
    call[1] = call.Apply("lower", {call[1]});
  }

  const auto* pattern = call[1].literal ? std::get_if<std::string>(&*call[1].literal) : nullptr;
  if (pattern && pattern->find(std::get<std::string>(escape)) == std::string::npos) {
    return Infix("LIKE", kBoolean, {call[0], call[1]});
  }
  return call.Kernel("like", kBoolean, call.arguments);
}

// The name says it all: "not ilike any".
Term LikeSeveral(Invocation& call) {
  const std::string_view name = call.function.name;
  return Share(call[0], call.context, [&](const Term& value) {
    Terms matches;
    for (size_t i = 1; i < call.size(); ++i) {
      const Term match = call.Apply(call.target(), {value, call[i]});
      matches.push_back(name.starts_with("not") ? call.Apply("not", {match}) : match);
    }
    return Infix(name.ends_with("any") ? "OR" : "AND", kBoolean, matches);
  });
}

Term StringToMap(Invocation& call) {
  call.Default(1, StringLiteral(","));
  call.Default(2, StringLiteral(":"));
  return call.Kernel(DataType::Map(kString, kString));
}

constexpr Function kFunctions[] = {
    {"like", "string, string, string?", Like},
    {"ilike", "string, string, string?", Like},
    {"like any", "string, string, string...", LikeSeveral, "like"},
    {"like all", "string, string, string...", LikeSeveral, "like"},
    {"not like any", "string, string, string...", LikeSeveral, "like"},
    {"not like all", "string, string, string...", LikeSeveral, "like"},
    {"ilike any", "string, string, string...", LikeSeveral, "ilike"},
    {"ilike all", "string, string, string...", LikeSeveral, "ilike"},
    {"not ilike any", "string, string, string...", LikeSeveral, "ilike"},
    {"not ilike all", "string, string, string...", LikeSeveral, "ilike"},
    {"rlike", "string, string", ByKernel<kBoolean>},
    {"regexp", "string, string", ByKernel<kBoolean>, "rlike"},
    {"regexp_like", "string, string", ByKernel<kBoolean>, "rlike"},
    {"regexp_extract", "string, string, int?", ByKernel<kString>},
    {"regexp_extract_all", "string, string, int?", ByKernelGivingStrings},
    {"regexp_replace", "string, string, string, int?", ByKernel<kString>},
    {"regexp_count", "string, string", ByKernel<kInteger>},
    {"regexp_instr", "string, string, int?", ByKernel<kInteger>},
    {"regexp_substr", "string, string", ByKernel<kString>},
    {"split", "string, string, int?", ByKernelGivingStrings},
    {"str_to_map", "string, string?, string?", StringToMap},
};

}  // namespace

Family PatternFunctions() { return {"Patterns", FunctionKind::kScalar, kFunctions}; }

}  // namespace bayou::sql
