// Data types.

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "sql/parser.h"
#include "sql/syntax/grammar.h"

namespace bayou::sql {
namespace {

constexpr std::pair<std::string_view, TypeId> kPlainTypes[] = {
    {"BOOLEAN", TypeId::kBoolean},
    {"TINYINT", TypeId::kByte},
    {"BYTE", TypeId::kByte},
    {"SMALLINT", TypeId::kShort},
    {"SHORT", TypeId::kShort},
    {"INT", TypeId::kInteger},
    {"INTEGER", TypeId::kInteger},
    {"BIGINT", TypeId::kLong},
    {"LONG", TypeId::kLong},
    {"FLOAT", TypeId::kFloat},
    {"REAL", TypeId::kFloat},
    {"DOUBLE", TypeId::kDouble},
    {"STRING", TypeId::kString},
    {"BINARY", TypeId::kBinary},
    {"DATE", TypeId::kDate},
    {"TIMESTAMP WITHOUT TIME ZONE", TypeId::kTimestampNtz},
    {"TIMESTAMP WITH LOCAL TIME ZONE", TypeId::kTimestamp},
    {"TIMESTAMP", TypeId::kTimestamp},
    {"TIMESTAMP_LTZ", TypeId::kTimestamp},
    {"TIMESTAMP_NTZ", TypeId::kTimestampNtz},
    {"VARIANT", TypeId::kVariant},
    {"VOID", TypeId::kVoid},
};

// Reads one type, and notes the length limits inside it, which DataType has no place for.
class TypeReader {
 public:
  explicit TypeReader(TokenStream& in) : in_(in) {}

  DataType Read() {
    if (in_.Accept("ARRAY <")) {
      spelling_ += "array<";
      const DataType element = ReadChild(0);
      Close();
      return DataType::Array(element);
    }
    if (in_.Accept("MAP <")) {
      spelling_ += "map<";
      const DataType key = ReadChild(0);
      in_.Expect(",");
      spelling_ += ',';
      const DataType value = ReadChild(1);
      Close();
      return DataType::Map(key, value);
    }
    if (in_.AtAny({"STRUCT <", "STRUCT <>"})) {
      return ReadStruct();
    }
    if (in_.AtAny({"CHAR", "CHARACTER", "VARCHAR"})) {
      return ReadLimitedString();
    }
    DataType type = ReadPrimitive();
    spelling_ += type.ToString();
    return type;
  }

  // In the form of DataType::ToString.
  const std::string& spelling() const { return spelling_; }
  const std::vector<LengthLimit>& limits() const { return limits_; }

 private:
  DataType ReadChild(size_t position) {
    if (path_.size() == kMaxTypeNesting) {
      in_.Reject("SQL_LIMIT_EXCEEDED", Format("The type nests more than {} deep", kMaxTypeNesting));
    }
    path_.push_back(position);
    DataType type = Read();
    path_.pop_back();
    return type;
  }

  void Close() {
    in_.Expect(">");
    spelling_ += '>';
  }

  DataType ReadStruct() {
    in_.Expect("STRUCT");
    if (in_.AcceptAny({"<>", "< >"})) {
      spelling_ += "struct<>";
      return DataType::Struct({});
    }
    in_.Expect("<");
    spelling_ += "struct<";
    Schema fields;
    do {
      Field field{.name = in_.ExpectIdentifier()};
      in_.Accept(":");
      spelling_ += (fields.empty() ? "" : ",") + SpellName(field.name) + ":";
      field.type = ReadChild(fields.size());
      field.nullable = !in_.Accept("NOT NULL");
      if (in_.Accept("COMMENT")) {
        grammar::SetComment(field, grammar::String(in_));
      }
      fields.push_back(std::move(field));
    } while (in_.Accept(","));
    Close();
    return DataType::Struct(std::move(fields));
  }

  DataType ReadLimitedString() {
    const bool padded = !in_.At("VARCHAR");
    in_.Next();
    if (!in_.Accept("(")) {
      in_.Reject("DATATYPE_MISSING_SIZE", "CHAR and VARCHAR need a length, as in VARCHAR(10)");
    }
    const int length = ReadSize();
    in_.Expect(")");
    SkipCollation();
    limits_.push_back({.path = path_, .length = length, .padded = padded});
    spelling_ += Format("{}({})", padded ? "char" : "varchar", length);
    return TypeId::kString;
  }

  DataType ReadPrimitive() {
    for (const auto& [phrase, id] : kPlainTypes) {
      if (in_.Accept(phrase)) {
        SkipCollation();
        return id;
      }
    }
    if (in_.AcceptAny({"DECIMAL", "DEC", "NUMERIC"})) {
      return ReadDecimal();
    }
    if (in_.Accept("INTERVAL")) {
      return ReadInterval();
    }
    if (in_.AtAny({"ARRAY", "MAP", "STRUCT"})) {
      in_.Reject("INCOMPLETE_TYPE_DEFINITION", "This type needs its parts, as in ARRAY<INT>");
    }
    if (in_.At(Token::Kind::kWord)) {
      in_.Reject("UNSUPPORTED_DATATYPE", Format("bayou has no type {}", ToUpper(in_.Peek().text)));
    }
    in_.Unexpected("a data type");
  }

  DataType ReadDecimal() {
    if (!in_.Accept("(")) {
      return DataType::Decimal(10, 0);
    }
    const int precision = ReadSize();
    const int scale = in_.Accept(",") ? ReadSize() : 0;
    if (precision > DataType::kMaxPrecision) {
      in_.Reject("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "A decimal has at most 38 digits");
    }
    if (precision == 0 || scale > precision) {
      in_.Reject("UNSUPPORTED_DATATYPE", "A decimal's precision must be at least 1 and its scale");
    }
    in_.Expect(")");
    return DataType::Decimal(precision, scale);
  }

  DataType ReadInterval() {
    constexpr std::string_view kYearMonth[] = {"YEAR", "MONTH"};
    constexpr std::string_view kDayTime[] = {"DAY", "HOUR", "MINUTE", "SECOND"};
    if (in_.AtAny({"YEAR", "MONTH"})) {
      return ReadUnits(TypeId::kYearMonthInterval, kYearMonth);
    }
    if (!in_.AtAny({"DAY", "HOUR", "MINUTE", "SECOND"})) {
      in_.Reject("UNSUPPORTED_DATATYPE", "INTERVAL needs its units, as in INTERVAL DAY TO SECOND");
    }
    return ReadUnits(TypeId::kDayTimeInterval, kDayTime);
  }

  DataType ReadUnits(TypeId id, std::span<const std::string_view> units) {
    const auto read_unit = [&](int earliest) {
      for (int unit = earliest; unit < units.size(); ++unit) {
        if (in_.Accept(units[unit])) {
          return unit;
        }
      }
      in_.Unexpected("a smaller unit");
    };
    const int first = read_unit(0);
    return DataType::Interval(id, first, in_.Accept("TO") ? read_unit(first + 1) : first);
  }

  int ReadSize() {
    const int64_t size = in_.ExpectInteger();
    if (size < 0 || size > INT32_MAX) {
      in_.Reject("PARSE_SYNTAX_ERROR", Format("A type cannot have the size {}", size));
    }
    return static_cast<int>(size);
  }

  void SkipCollation() {
    if (in_.Accept("COLLATE") && !in_.Accept("UTF8_BINARY")) {
      in_.Refuse("collations");
    }
  }

  TokenStream& in_;
  std::vector<size_t> path_;
  std::string spelling_;
  std::vector<LengthLimit> limits_;
};

// The text of a JSON string. SQL reads the escapes that names need in the same way.
std::string FromJsonString(std::string_view json) { return Unquote(Lexer(json).Next()); }

}  // namespace

DataType grammar::Type(TokenStream& in) { return TypeReader(in).Read(); }

Field grammar::DeclaredType(TokenStream& in) {
  TypeReader reader(in);
  Field field{.type = reader.Read()};
  if (!reader.limits().empty()) {
    field.metadata.emplace(ast::kDeclaredTypeKey, QuoteJson(reader.spelling()));
  }
  return field;
}

Field grammar::TypedField(TokenStream& in) {
  std::string name = in.ExpectIdentifier();
  in.Accept(":");
  Field field = DeclaredType(in);
  field.name = std::move(name);
  field.nullable = !in.Accept("NOT NULL");
  if (in.Accept("COMMENT")) {
    SetComment(field, String(in));
  }
  return field;
}

void grammar::SetComment(Field& field, std::string_view comment) {
  field.metadata["comment"] = QuoteJson(comment);
}

std::vector<LengthLimit> ParseLengthLimits(const Field& column) {
  if (column.metadata.empty()) {
    return {};
  }
  const auto declared = column.metadata.find(std::string(ast::kDeclaredTypeKey));
  if (declared == column.metadata.end()) {
    return {};
  }
  const std::string text = FromJsonString(declared->second);
  const Parameters none;
  TokenStream in(text, none);
  TypeReader reader(in);
  reader.Read();

  // The metadata comes from a table's log, and may not describe the column.
  std::vector<LengthLimit> limits = reader.limits();
  std::erase_if(limits, [&](const LengthLimit& limit) {
    const DataType* type = &column.type;
    for (const size_t position : limit.path) {
      if (position >= type->fields().size()) {
        return true;
      }
      type = &type->fields()[position].type;
    }
    return type->id() != TypeId::kString;
  });
  return limits;
}

}  // namespace bayou::sql
