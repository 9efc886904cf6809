// Casts that are written as functions, and numbers to and from formatted text.

#include "base/error.h"
#include "base/number_format.h"
#include "base/text.h"
#include "sql/functions/cast.h"
#include "sql/functions/coercion.h"
#include "sql/functions/literal.h"
#include "sql/functions/table.h"

namespace bayou::sql {
namespace {

using enum TypeId;

template <TypeId kType>
Term CastTo(Invocation& call) {
  return Cast(call[0], kType == kDecimal ? DataType::Decimal(10, 0) : kType, call.context);
}

Term TypeOf(Invocation& call) {
  const DataType& type = call[0].type;
  Term name = StringLiteral(type == CalendarIntervalType() ? "interval" : type.ToString());
  if (call[0].foldable) return name;
  // The argument stays in the text, since it may be the query's only aggregate.
  Term term = Native("(CASE WHEN TRUE OR {} IS NULL THEN {} END)", kString, {call[0], name});
  term.nullable = false;
  return term;
}

// Checks the format here, since a try_ function must not hide a fault in it.
std::optional<DataType> TypeOfFormat(Invocation& call) {
  const Value format = call.Constant(1);
  if (IsNull(format)) return std::nullopt;
  return NumberFormat(std::get<std::string>(format)).type();
}

Term ToNumber(Invocation& call) {
  const std::optional<DataType> type = TypeOfFormat(call);
  return type ? call.Kernel(*type) : NullLiteral(DataType::Decimal(10, 0));
}

std::string ConstantWord(Invocation& call, size_t position) {
  const Value word = call.Constant(position);
  return IsNull(word) ? "" : ToLower(std::get<std::string>(word));
}

Term BinaryToChar(Invocation& call) {
  const std::string format = ConstantWord(call, 1);
  if (format == "base64" || format == "hex") return call.Apply(format, {call[0]});
  if (format == "utf-8") return call.Apply("decode", call.arguments);
  Fail("INVALID_PARAMETER_VALUE.BINARY_FORMAT", "The format must be 'base64', 'hex' or 'utf-8'.");
}

Term ToChar(Invocation& call) {
  if (IsDatetime(call[0].type)) return call.Apply("date_format", call.arguments);
  if (call[0].type == kBinary) return BinaryToChar(call);
  call.CastTo(0, call[0].type.is_numeric() ? DecimalFor(call[0].type) : DataType::Decimal(38, 18));
  TypeOfFormat(call);
  return call.Kernel(kString);
}

Term ToBinary(Invocation& call) {
  call.Default(1, StringLiteral("hex"));
  const std::string format = ConstantWord(call, 1);
  if (format == "utf-8" || format == "utf8") return Cast(call[0], kBinary, call.context);
  if (format == "hex" || format == "base64")
    return call.Kernel("to_binary_" + format, kBinary, {call[0]});
  if (format.empty() || call.lenient()) return NullLiteral(kBinary);
  call.Mismatch("INVALID_ARG_VALUE", "needs 'hex', 'base64' or 'utf-8' as its format");
}

constexpr Function kFunctions[] = {
    {"boolean", "any", CastTo<kBoolean>},
    {"tinyint", "any", CastTo<kByte>},
    {"smallint", "any", CastTo<kShort>},
    {"int", "any", CastTo<kInteger>},
    {"bigint", "any", CastTo<kLong>},
    {"float", "any", CastTo<kFloat>},
    {"double", "any", CastTo<kDouble>},
    {"decimal", "any", CastTo<kDecimal>},
    {"string", "any", CastTo<kString>},
    {"binary", "any", CastTo<kBinary>},
    {"date", "any", CastTo<kDate>},
    {"timestamp", "any", CastTo<kTimestamp>},
    {"typeof", "any", TypeOf},
    {"to_number", "string, string", ToNumber},
    {"try_to_number", "string, string", ToNumber},
    {"to_char", "numeric|date|timestamp|timestamp_ntz|binary, string", ToChar},
    {"to_varchar", "numeric|date|timestamp|timestamp_ntz|binary, string", ToChar, "to_char"},
    {"to_binary", "string, string?", ToBinary},
    {"try_to_binary", "string, string?", ToBinary},
};

}  // namespace

Family ConversionFunctions() { return {"Conversions", FunctionKind::kScalar, kFunctions}; }

}  // namespace bayou::sql
