// The session's settings, and unique values.

#include "sql/functions/literal.h"
#include "sql/functions/table.h"

namespace bayou::sql {
namespace {

template <std::string Context::* kSetting>
Term Setting(Invocation& call) {
  return StringLiteral(call.context.*kSetting);
}

template <TypeId kResult>
Term Unique(Invocation& call) {
  Term term =
      call.target() == "uuid" ? Native("uuid()::VARCHAR", kResult, {}) : call.Kernel(kResult);
  term.nullable = false;
  return term;
}

constexpr Function kFunctions[] = {
    {"current_catalog", "", Setting<&Context::catalog>},
    {"current_schema", "", Setting<&Context::schema>},
    {"current_database", "", Setting<&Context::schema>},
    {"current_timezone", "", Setting<&Context::zone_id>},
    {"uuid", "", Unique<TypeId::kString>, "uuid", false},
    {"monotonically_increasing_id", "", Unique<TypeId::kLong>, "increasing_id", false},
};

}  // namespace

Family SessionFunctions() { return {"Session", FunctionKind::kScalar, kFunctions}; }

}  // namespace bayou::sql
