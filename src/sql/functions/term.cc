#include "sql/functions/term.h"

#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "base/unicode.h"

namespace bayou::sql {
namespace {

std::string Enclose(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char c : text) {
    if (c == quote) quoted += quote;
    quoted += c;
  }
  return quoted + quote;
}

bool FitsInSqlText(std::string_view text) {
  return text.find('\0') == std::string_view::npos && IsValidUtf8(text);
}

std::string SpellStruct(const Schema& fields) {
  std::vector<std::string> parts;
  for (const Field& field : fields) {
    parts.push_back(QuoteName(field.name) + " " + SpellType(field.type));
  }
  return "STRUCT(" + Join(parts, ", ") + ")";
}

}  // namespace

std::string QuoteName(std::string_view name) {
  return Enclose(!name.empty() && FitsInSqlText(name) ? name : "hex " + ToHex(name), '"');
}

std::string QuoteString(std::string_view text) {
  if (FitsInSqlText(text)) return Enclose(text, '\'');
  return Format("decode(unhex('{}'))", ToHex(RepairUtf8(text)));
}

std::string SpellType(const DataType& type) {
  switch (type.id()) {
    case TypeId::kVoid:
    case TypeId::kBoolean:
      return "BOOLEAN";
    case TypeId::kByte:
      return "TINYINT";
    case TypeId::kShort:
      return "SMALLINT";
    case TypeId::kInteger:
    case TypeId::kYearMonthInterval:
      return "INTEGER";
    case TypeId::kLong:
    case TypeId::kDayTimeInterval:
      return "BIGINT";
    case TypeId::kFloat:
      return "FLOAT";
    case TypeId::kDouble:
      return "DOUBLE";
    case TypeId::kDecimal:
      return Format("DECIMAL({},{})", type.precision(), type.scale());
    case TypeId::kString:
      return "VARCHAR";
    case TypeId::kBinary:
      return "BLOB";
    case TypeId::kDate:
      return "DATE";
    case TypeId::kTimestamp:
    case TypeId::kTimestampNtz:
      return "TIMESTAMP";
    case TypeId::kStruct:
    case TypeId::kVariant:
      return SpellStruct(type.fields());
    case TypeId::kArray:
      return SpellType(type.element()) + "[]";
    case TypeId::kMap:
      return Format("MAP({}, {})", SpellType(type.key()), SpellType(type.value()));
  }
  FailInternally("Unknown type");
}

std::string Describe(const DataType& type) { return '"' + ToUpper(type.ToString()) + '"'; }

}  // namespace bayou::sql
