#include "columns.h"

#include <algorithm>
#include <string_view>

#include <simdjson.h>

namespace bayou::cli {
namespace {

// By default to_json drops NULL fields, and cuts timestamps to milliseconds.
constexpr std::string_view kJsonOptions =
    R"(map('ignoreNullFields', 'false', )"
    R"('timestampFormat', "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX", )"
    R"('timestampNTZFormat', "yyyy-MM-dd'T'HH:mm:ss.SSSSSS"))";

Kind KindOf(simdjson::dom::element type) {
  std::string_view name;
  if (type.get(name) != simdjson::SUCCESS || name == "variant") return Kind::kNested;
  if (name == "boolean") return Kind::kBoolean;
  if (name == "binary") return Kind::kBinary;
  for (const std::string_view number :
       {"byte", "short", "integer", "long", "float", "double", "decimal"}) {
    if (name.starts_with(number)) return Kind::kNumber;
  }
  return Kind::kText;
}

// Spark's base64 breaks its lines, as MIME does.
std::string TextExpression(const std::string& name, Kind kind) {
  if (kind == Kind::kBinary) return "replace(base64(" + name + "), '\\r\\n', '')";
  if (kind == Kind::kNested) return "to_json(" + name + ", " + std::string(kJsonOptions) + ")";
  return name;
}

}  // namespace

std::vector<Column> ColumnsOf(const Result& result) {
  simdjson::dom::parser parser;
  const simdjson::dom::element schema = parser.parse(result.SchemaJson());
  const simdjson::dom::array fields = schema["fields"];

  std::vector<Column> columns;
  for (const simdjson::dom::element field : fields) {
    const std::string_view name = field["name"];
    columns.push_back({std::string(name), KindOf(field["type"])});
  }
  return columns;
}

Result ExactText(Session& session, const Result& result, const std::vector<Column>& columns) {
  const auto needs_encoding = [](const Column& column) {
    return column.kind == Kind::kBinary || column.kind == Kind::kNested;
  };
  if (std::ranges::none_of(columns, needs_encoding)) return result.AsText();

  // Columns are renamed by position, since their own names may repeat.
  std::string names;
  std::string expressions;
  for (size_t i = 0; i < columns.size(); ++i) {
    const std::string name = "c" + std::to_string(i);
    const char* separator = i == 0 ? "" : ", ";
    names += separator + name;
    expressions += separator + TextExpression(name, columns[i].kind);
  }
  Parameters parameters;
  parameters.tables.emplace("result", result);
  return session.Sql("SELECT " + expressions + " FROM result AS t(" + names + ")", parameters)
      .AsText();
}

}  // namespace bayou::cli
