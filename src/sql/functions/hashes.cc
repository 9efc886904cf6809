// Hashes and checksums.

#include "sql/functions/coercion.h"
#include "sql/functions/table.h"

namespace bayou::sql {
namespace {

using enum TypeId;

template <TypeId kResult>
Term HashValues(Invocation& call) {
  for (const Term& argument : call.arguments) {
    if (!IsOrderable(argument.type)) call.Mismatch("HASH_MAP_TYPE", "cannot hash maps or variants");
  }
  Term term = call.Kernel(kResult);
  term.nullable = false;
  return term;
}

Term Sha2(Invocation& call) {
  if (call[1].literal == Value(int64_t{256})) return Native("sha256({})", kString, {call[0]});
  return call.Kernel(kString);
}

constexpr Function kFunctions[] = {
    {"hash", "any, any...", HashValues<kInteger>},
    {"xxhash64", "any, any...", HashValues<kLong>},
    {"md5", "binary", ByDuckDb<kString>, "md5({})"},
    {"sha", "binary", ByDuckDb<kString>, "sha1({})"},
    {"sha1", "binary", ByDuckDb<kString>, "sha1({})"},
    {"sha2", "binary, int", Sha2},
    {"crc32", "binary", ByKernel<kLong>},
};

}  // namespace

Family HashFunctions() { return {"Hashes", FunctionKind::kScalar, kFunctions}; }

}  // namespace bayou::sql
