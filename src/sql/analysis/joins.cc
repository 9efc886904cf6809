// Joins, with ON, USING, NATURAL and LATERAL.

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/analysis/expressions.h"
#include "sql/analysis/queries.h"
#include "sql/functions/cast.h"

namespace bayou::sql::analysis {
namespace {

using enum ast::JoinKind;

std::string_view KeywordOf(ast::JoinKind kind) {
  constexpr std::string_view kKeywords[] = {"INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"};
  return kKeywords[static_cast<size_t>(kind)];
}

Term OnCondition(const ast::Expression& on, const Attributes& attributes,
                 const Environment& environment) {
  const AttributeIndex columns(attributes);
  const Term term = Translate(
      on, {.environment = environment, .columns = &columns, .clause = {"ON"}}, {.filters = true});
  if (term.type.id() != TypeId::kBoolean && term.type.id() != TypeId::kVoid) {
    Fail("JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE", "A join's condition must be a boolean, not {}.",
         Describe(term.type));
  }
  if (!term.deterministic) {
    Fail("INVALID_NON_DETERMINISTIC_EXPRESSIONS", "A join's condition must be deterministic.");
  }
  return Condition(term);
}

// The positions of a USING column on both sides, among the joined attributes.
struct KeyPair {
  size_t left = 0;
  size_t right = 0;
};

std::optional<size_t> FindVisible(const std::string& name, const AttributeIndex& index) {
  const std::optional<AttributeIndex::Match> match = index.Find({&name, 1});
  if (!match || !index.attributes()[match->position].visible()) return std::nullopt;
  return match->position;
}

std::vector<KeyPair> SharedKeys(const ast::Join& join, const Attributes& left,
                                const Attributes& right) {
  const AttributeIndex left_index(left);
  const AttributeIndex right_index(right);
  std::vector<std::string> names = join.using_columns;
  for (const Attribute& attribute : join.natural ? left : Attributes()) {
    if (attribute.visible() && FindVisible(attribute.term.name, right_index)) {
      names.push_back(attribute.term.name);
    }
  }
  std::vector<KeyPair> keys;
  for (const std::string& name : names) {
    const std::optional<size_t> in_left = FindVisible(name, left_index);
    const std::optional<size_t> in_right = FindVisible(name, right_index);
    if (!in_left || !in_right) {
      Fail("UNRESOLVED_USING_COLUMN_FOR_JOIN", "The {} side of the join has no column {}.",
           in_left ? "right" : "left", Quoted(name));
    }
    keys.push_back({*in_left, left.size() + *in_right});
  }
  return keys;
}

// Each key comes once, before the other columns.
Attributes MergeKeys(Attributes joined, const std::vector<KeyPair>& keys, ast::JoinKind kind,
                     Context& context) {
  Attributes merged;
  for (const KeyPair& key : keys) {
    const bool has_right = key.right < joined.size();
    merged.push_back(joined[kind == kRight ? key.right : key.left]);
    merged.back().visibility = Visibility::kVisible;
    if (kind == kFull) {
      merged.back() = {Apply("coalesce", {joined[key.left].term, joined[key.right].term}, context)};
      merged.back().term.name = joined[key.left].term.name;
    }
    // The side that is shown must not come twice in its `t.*`.
    joined[key.left].visibility =
        kind == kRight || kind == kFull ? Visibility::kQualifiedOnly : Visibility::kHidden;
    if (has_right) {
      joined[key.right].visibility =
          kind == kRight ? Visibility::kHidden : Visibility::kQualifiedOnly;
    }
  }
  merged.insert(merged.end(), joined.begin(), joined.end());
  return merged;
}

void MakeNullable(std::span<Attribute> attributes) {
  for (Attribute& attribute : attributes) {
    attribute.term.nullable = true;
  }
}

Rows AnalyzeRight(const Rows& left, const ast::Join& join, const Environment& environment) {
  if (!join.lateral) return AnalyzeRelation(*join.right, environment);
  if (join.kind != kInner && join.kind != kLeft) {
    Fail("INVALID_LATERAL_JOIN_TYPE", "A {} join cannot be LATERAL.", KeywordOf(join.kind));
  }
  const AttributeIndex columns(left.attributes);
  const Scope scope{.environment = environment, .columns = &columns};
  Environment lateral = environment;
  lateral.outer = &scope;
  return AnalyzeRelation(*join.right, lateral);
}

// `t, LATERAL explode(t.a)` needs no join: it is a LATERAL VIEW.
bool AddAsGenerator(Rows& left, const ast::Join& join, const Environment& environment) {
  const auto* call = std::get_if<ast::TableFunction>(&join.right->node);
  if (!join.lateral || join.kind != kInner || join.natural || !join.using_columns.empty() ||
      call == nullptr || FindFunctionKind(call->function) != FunctionKind::kGenerator) {
    return false;
  }
  AddGenerated(left, {call->function, call->arguments}, join.right->alias,
               join.right->column_aliases, environment);
  if (join.on) {
    left.Filter(OnCondition(*join.on, left.attributes, environment));
    left.Seal();
  }
  return true;
}

}  // namespace

void AddJoin(Rows& left, const ast::Join& join, const Environment& environment) {
  if (AddAsGenerator(left, join, environment)) return;
  const Rows right = AnalyzeRight(left, join, environment);
  const std::vector<KeyPair> keys = SharedKeys(join, left.attributes, right.attributes);
  Attributes& joined = left.attributes;
  const size_t left_size = joined.size();
  joined.insert(joined.end(), right.attributes.begin(), right.attributes.end());

  std::vector<std::string> conditions;
  if (join.on) conditions.push_back(OnCondition(*join.on, joined, environment).sql);
  for (const KeyPair& key : keys) {
    conditions.push_back(
        Apply("=", {joined[key.left].term, joined[key.right].term}, environment.context()).sql);
  }

  const std::string right_sql = right.is_join ? "(" + right.from + ")" : right.from;
  if (conditions.empty() && join.kind == kInner) {
    left.from += " CROSS JOIN " + right_sql;
  } else {
    left.from += Format(" {} JOIN {} ON {}", KeywordOf(join.kind), right_sql,
                        conditions.empty() ? "TRUE" : Join(conditions, " AND "));
  }
  left.is_join = true;
  left.depth = std::max(left.depth, right.depth) + 1;
  CheckPlanDepth(left.depth);
  CheckSize(left.from);

  if (join.kind == kRight || join.kind == kFull) MakeNullable(std::span(joined).first(left_size));
  if (join.kind == kLeft || join.kind == kFull) MakeNullable(std::span(joined).subspan(left_size));
  if (join.kind == kSemi || join.kind == kAnti) joined.resize(left_size);
  if (!keys.empty()) joined = MergeKeys(std::move(joined), keys, join.kind, environment.context());
}

}  // namespace bayou::sql::analysis
