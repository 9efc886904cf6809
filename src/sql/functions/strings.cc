// Strings and binaries.

#include <algorithm>
#include <utility>

#include "sql/functions/cast.h"
#include "sql/functions/coercion.h"
#include "sql/functions/literal.h"
#include "sql/functions/table.h"

namespace bayou::sql {
namespace {

using enum TypeId;

// Makes the arguments from `first` to `end` all strings, unless they are all binaries.
DataType UnifyText(Invocation& call, size_t first, size_t end) {
  const auto is_binary = [](const Term& term) { return term.type == kBinary; };
  if (std::all_of(call.arguments.begin() + first, call.arguments.begin() + end, is_binary)) {
    return kBinary;
  }
  for (size_t i = first; i < end; ++i) {
    call.Coerce(i, "string");
  }
  return kString;
}

Term Concat(Invocation& call) {
  if (call.size() == 0) return StringLiteral("");
  const auto is_array = [](const Term& term) { return term.type.id() == kArray; };
  if (std::ranges::all_of(call.arguments, is_array)) return call.Kernel(call.Unify());
  const DataType type = UnifyText(call, 0, call.size());
  // DuckDB's operator nests, and copies the text once more at each level.
  constexpr size_t kMostNative = 4;
  return call.size() <= kMostNative ? Pinned(Infix("||", type, call.arguments)) : call.Kernel(type);
}

Term ConcatWithSeparator(Invocation& call) {
  bool has_array = false;
  for (size_t i = 1; i < call.size(); ++i) {
    if (call[i].type.id() != kArray) continue;
    if (call[i].type.element().is_nested()) call.Mismatch("UNEXPECTED_INPUT_TYPE", "needs strings");
    call.CastTo(i, DataType::Array(kString));
    has_array = true;
  }
  if (has_array || call.size() == 1) return call.Kernel(kString);
  return Native("concat_ws({})", kString, call.arguments);
}

Term Elt(Invocation& call) { return call.Kernel(UnifyText(call, 1, call.size())); }

Term Length(Invocation& call) {
  return Native(call[0].type == kString ? "length({})::INTEGER" : "octet_length({})::INTEGER",
                kInteger, call.arguments);
}

Term OctetLength(Invocation& call) {
  return Native(call[0].type == kString ? "strlen({})::INTEGER" : "octet_length({})::INTEGER",
                kInteger, call.arguments);
}

Term BitLength(Invocation& call) { return call.Apply("*", {OctetLength(call), IntegerLiteral(8)}); }

Term Left(Invocation& call) {
  return call.Apply("substring", {call[0], IntegerLiteral(1), call[1]});
}

// The kernels take the text first, but Spark's functions of two arguments take it last.
Term Trim(Invocation& call) {
  if (call.size() == 2) std::swap(call[0], call[1]);
  return call.Kernel(kString);
}

Term Pad(Invocation& call) {
  if (call.size() == 2 || call[2].type == kBinary) {
    if (call[0].type == kBinary) return call.Kernel(kBinary);
  }
  call.Coerce(0, "string");
  if (call.size() == 3) call.Coerce(2, "string");
  return call.Kernel(kString);
}

Term Overlay(Invocation& call) { return call.Kernel(UnifyText(call, 0, 2)); }

Term Search(Invocation& call) {
  if (UnifyText(call, 0, 2) == kBinary) return call.Kernel(kBoolean);
  if (call.target() == "contains") return Native("contains({})", kBoolean, call.arguments);
  return Native(call.target() == "startswith" ? "starts_with({})" : "suffix({})", kBoolean,
                call.arguments);
}

Term Replace(Invocation& call) {
  call.Default(2, StringLiteral(""));
  return Native("replace({})", kString, call.arguments);
}

Term Mask(Invocation& call) {
  call.Default(1, StringLiteral("X"));
  call.Default(2, StringLiteral("x"));
  call.Default(3, StringLiteral("n"));
  call.Default(4, NullLiteral(kString));
  return call.Kernel(kString);
}

constexpr Function kFunctions[] = {
    {"||", "any, any", Concat, "concat"},
    {"concat", "any...", Concat},
    {"concat_ws", "string, string|array...", ConcatWithSeparator},
    {"elt", "int, any, any...", Elt},
    {"length", "string|binary", Length},
    {"len", "string|binary", Length},
    {"char_length", "string|binary", Length},
    {"character_length", "string|binary", Length},
    {"octet_length", "string|binary", OctetLength},
    {"bit_length", "string|binary", BitLength},
    {"upper", "string", ByKernel<kString>},
    {"ucase", "string", ByKernel<kString>, "upper"},
    {"lower", "string", ByKernel<kString>},
    {"lcase", "string", ByKernel<kString>, "lower"},
    {"initcap", "string", ByKernel<kString>},
    {"substring", "string|binary, int, int?", ByKernelKeepingType},
    {"substr", "string|binary, int, int?", ByKernelKeepingType, "substring"},
    {"left", "string|binary, int", Left},
    {"right", "string, int", ByKernel<kString>},
    {"substring_index", "string, string, int", ByKernel<kString>},
    {"split_part", "string, string, int", ByKernel<kString>},
    {"overlay", "string|binary, string|binary, int, int?", Overlay},
    {"trim", "string, string?", Trim},
    {"ltrim", "string, string?", Trim},
    {"rtrim", "string, string?", Trim},
    {"btrim", "string, string?", ByKernel<kString>, "trim"},
    {"lpad", "string|binary, int, string|binary?", Pad},
    {"rpad", "string|binary, int, string|binary?", Pad},
    {"instr", "string, string", ByDuckDb<kInteger>, "instr({})::INTEGER"},
    {"locate", "string, string, int?", ByKernel<kInteger>},
    {"position", "string, string, int?", ByKernel<kInteger>, "locate"},
    {"find_in_set", "string, string", ByKernel<kInteger>},
    {"contains", "any, any", Search},
    {"startswith", "any, any", Search},
    {"endswith", "any, any", Search},
    {"replace", "string, string, string?", Replace},
    {"translate", "string, string, string", ByKernel<kString>},
    {"repeat", "string, int", ByKernel<kString>},
    {"space", "int", ByKernel<kString>},
    {"reverse", "string|array", ByKernelKeepingType},
    {"ascii", "string", ByKernel<kInteger>},
    {"chr", "bigint", ByKernel<kString>},
    {"char", "bigint", ByKernel<kString>, "chr"},
    {"levenshtein", "string, string, int?", ByKernel<kInteger>},
    {"soundex", "string", ByKernel<kString>},
    {"luhn_check", "string", ByKernel<kBoolean>},
    {"mask", "string, string?, string?, string?, string?", Mask},
    {"quote", "string", ByKernel<kString>},
    {"format_string", "string, any...", ByKernel<kString>},
    {"printf", "string, any...", ByKernel<kString>, "format_string"},
    {"format_number", "only numeric, int|string", ByKernel<kString>},
    {"hex", "bigint|binary|string", ByKernel<kString>},
    {"unhex", "string", ByKernel<kBinary>},
    {"base64", "binary", ByKernel<kString>},
    {"unbase64", "string", ByKernel<kBinary>},
    {"encode", "string, string", ByKernel<kBinary>},
    {"url_encode", "string", ByKernel<kString>},
    {"url_decode", "string", ByKernel<kString>},
    {"try_url_decode", "string", ByKernel<kString>},
    {"parse_url", "string, string, string?", ByKernel<kString>},
    {"try_parse_url", "string, string, string?", ByKernel<kString>},
};

}  // namespace

Family StringFunctions() { return {"Strings", FunctionKind::kScalar, kFunctions}; }

}  // namespace bayou::sql
