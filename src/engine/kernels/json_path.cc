// Reading parts of JSON text without a schema.

#include "engine/kernels/json_path.h"

#include <span>

#include "base/text.h"
#include "base/text_cursor.h"
#include "engine/kernels/json_tree.h"
#include "engine/kernels/row.h"

namespace bayou::engine {
namespace {

using Path = std::span<const PathStep>;
using Kind = Json::Kind;

// After the opening bracket.
std::optional<PathStep> TakeBracketed(TextCursor& cursor) {
  PathStep step;
  if (cursor.Take('*')) {
    step.kind = PathStep::Kind::kEveryElement;
  } else if (const std::optional<int64_t> index = cursor.TakeNumber(1, 18)) {
    step = {.kind = PathStep::Kind::kIndex, .index = static_cast<size_t>(*index)};
  } else if (const std::string_view quote = cursor.TakeBytes(1); quote == "'" || quote == "\"") {
    step.name = cursor.TakeUntil(quote);
    cursor.Take(quote);
  } else {
    return std::nullopt;
  }
  return cursor.Take(']') ? std::optional(step) : std::nullopt;
}

// How a match is written: bare at the top, as JSON under a wildcard, and without the brackets of
// its arrays under a double wildcard.
enum class Style { kRaw, kQuoted, kFlat };

bool IsWildcard(Path path) {
  return !path.empty() && path[0].kind == PathStep::Kind::kEveryElement;
}

void Match(const Json& json, Path path, Style style, std::vector<std::string>& matches);

void MatchEveryElement(const Json& array, Path rest, Style style,
                       std::vector<std::string>& matches) {
  const bool doubled = IsWildcard(rest);
  const Style inner = doubled || style == Style::kFlat ? Style::kFlat : Style::kQuoted;
  std::vector<std::string> found;
  for (const Json& element : array.children) {
    Match(element, rest.subspan(doubled ? 1 : 0), inner, found);
  }
  if (found.empty()) return;
  const bool bare = found.size() == 1 && !doubled && style != Style::kQuoted;
  matches.push_back(bare ? found[0] : "[" + Join(found, ",") + "]");
}

void Match(const Json& json, Path path, Style style, std::vector<std::string>& matches) {
  if (path.empty() && !(style == Style::kFlat && json.kind == Kind::kArray)) {
    matches.push_back(style == Style::kRaw ? json.ToText() : json.ToString());
  } else if (path.empty()) {
    for (const Json& element : json.children) {
      Match(element, path, style, matches);
    }
  } else if (path[0].kind == PathStep::Kind::kField) {
    const size_t before = matches.size();
    for (const Json& child : json.children) {
      if (json.kind != Kind::kObject || matches.size() > before) break;
      if (child.key == path[0].name && child.kind != Kind::kNull)
        Match(child, path.subspan(1), style, matches);
    }
  } else if (json.kind == Kind::kArray && IsWildcard(path)) {
    MatchEveryElement(json, path.subspan(1), style, matches);
  } else if (json.kind == Kind::kArray && path[0].index < json.children.size()) {
    const Path rest = path.subspan(1);
    Match(json.children[path[0].index], rest, IsWildcard(rest) ? Style::kQuoted : style, matches);
  }
}

void GetJsonObject(Row& row) {
  const auto& path = row.Prepared<std::optional<std::vector<PathStep>>>(row[1].text(), [&] {
    // Only the paths of variants may have double quotes.
    return row[1].text().find("[\"") == std::string_view::npos ? ParsePath(row[1].text())
                                                               : std::nullopt;
  });
  const Json* json = path ? ParseFirstArgument(row, JsonParser::Syntax::kRelaxed) : nullptr;
  std::vector<std::string> matches;
  if (json) Match(*json, *path, Style::kRaw, matches);
  if (!matches.empty()) row.result().SetText(matches[0]);
}

void JsonTuple(Row& row) {
  row.result().StartList();
  const Target fields = row.result().Append();
  fields.Field(0);
  const Json* json = ParseFirstArgument(row, JsonParser::Syntax::kRelaxed);
  if (!json || json->kind != Kind::kObject) return;
  for (const Json& child : json->children) {
    for (size_t i = 1; i < row.size() && child.kind != Kind::kNull; ++i) {
      if (!row[i].is_null() && row[i].text() == child.key)
        fields.Field(i - 1).SetText(child.ToText());
    }
  }
}

void ArrayLength(Row& row) {
  const Json* json = ParseFirstArgument(row, JsonParser::Syntax::kRelaxed);
  if (json && json->kind == Kind::kArray) row.result().SetInteger(std::ssize(json->children));
}

void ObjectKeys(Row& row) {
  const Json* json = ParseFirstArgument(row, JsonParser::Syntax::kRelaxed);
  if (!json || json->kind != Kind::kObject) return;
  row.result().StartList();
  for (const Json& child : json->children) {
    row.result().Append().SetText(child.key);
  }
}

constexpr Kernel kKernels[] = {
    {"get_json_object", GetJsonObject},
    {"json_tuple", JsonTuple, Kernel::kSeesNulls},
    {"json_array_length", ArrayLength},
    {"json_object_keys", ObjectKeys},
};

}  // namespace

std::optional<std::vector<PathStep>> ParsePath(std::string_view path) {
  TextCursor cursor(path);
  if (!cursor.Take('$')) return std::nullopt;
  std::vector<PathStep> steps;
  while (!cursor.AtEnd()) {
    std::optional<PathStep> step;
    if (cursor.Take('[')) {
      step = TakeBracketed(cursor);
    } else if (cursor.Take('.')) {
      const std::string_view name = cursor.TakeUntil(".[");
      if (!name.empty()) step = PathStep{.name = std::string(name)};
    }
    if (!step) return std::nullopt;
    steps.push_back(std::move(*step));
  }
  return steps;
}

Kernels JsonPathKernels() { return kKernels; }

}  // namespace bayou::engine
