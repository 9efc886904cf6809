#include "sql/analyzer.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/analysis/expressions.h"
#include "sql/analysis/queries.h"
#include "sql/parser.h"

namespace bayou::sql {
namespace {

using analysis::Attribute;
using analysis::Attributes;

DataType ParseTypeOrColumns(std::string_view text) {
  try {
    return ParseDataType(text);
  } catch (const Error&) {
    return DataType::Struct(ParseSchema(text));
  }
}

Attributes AttributesOf(const ScopeRelation& relation, Context& context) {
  std::vector<std::string> names;
  for (size_t i = 0; i < relation.schema.size(); ++i) {
    names.push_back(Format("{}.c{}", relation.alias, relation.first_column + i));
  }
  return analysis::TableAttributes(relation.schema, names, relation.qualifier,
                                   relation.hidden_columns, context);
}

// For looking names up. The terms go into no statement.
Attributes NamesOf(const ScopeRelation& relation) {
  Context apart;
  return AttributesOf(relation, apart);
}

// The VALUES that `query` consists of, or null.
const ast::Values* BareValues(const ast::Query& query) {
  if (!query.order_by.empty() || query.limit || query.offset) return nullptr;
  if (const auto* inner = std::get_if<ast::QueryPtr>(&query.body)) {
    return query.with.tables.empty() ? BareValues(**inner) : nullptr;
  }
  const auto* select = std::get_if<ast::Select>(&query.body);
  const bool bare = select != nullptr && select->is_bare_relation && query.with.tables.empty() &&
                    select->from->alias.empty();
  return bare ? std::get_if<ast::Values>(&select->from->node) : nullptr;
}

// Walks as far along `name` as it can. `missing` gets what is left.
std::vector<size_t> WalkTarget(const ast::Name& name, const ScopeRelation& relation,
                               analysis::NameView& missing) {
  Attributes attributes = NamesOf(relation);
  attributes.resize(attributes.size() - relation.hidden_columns);
  missing = name;
  const auto match = analysis::AttributeIndex(attributes).Find(name);
  if (!match) return {};

  std::vector<size_t> path = {match->position};
  const DataType* type = &relation.schema[match->position].type;
  for (missing = match->fields; !missing.empty(); missing = missing.subspan(1)) {
    if (type->id() != TypeId::kStruct) {
      Fail("DELTA_UNSUPPORTED_FIELD_UPDATE_NON_STRUCT",
           "{} cannot be assigned: only a struct has fields to update, and this is {}.",
           analysis::Quoted(name), Describe(*type));
    }
    const std::optional<size_t> position = FindField(type->fields(), missing[0]);
    if (!position) break;
    path.push_back(*position);
    type = &type->fields()[*position].type;
  }
  return path;
}

}  // namespace

struct Analyzer::State {
  State(Catalog& catalog, Context& context)
      : statement(context), environment{.statement = &statement, .catalog = &catalog} {}

  AnalyzedQuery Finish(analysis::Block block, size_t nondeterministic_before) const {
    AnalyzedQuery query{.sql = std::move(block.sql),
                        .deterministic = statement.nondeterministic == nondeterministic_before,
                        .picked = std::move(block.picked)};
    for (const Attribute& attribute : block.attributes) {
      query.schema.push_back({attribute.term.name, attribute.term.type, attribute.term.nullable});
    }
    return query;
  }

  analysis::Statement statement;
  analysis::Environment environment;
};

Analyzer::Analyzer(Catalog& catalog, Context& context)
    : state_(std::make_unique<State>(catalog, context)) {
  context.parse_type = ParseTypeOrColumns;
}

Analyzer::~Analyzer() = default;

AnalyzedQuery Analyzer::AnalyzeQuery(const ast::Query& query) {
  const size_t before = state_->statement.nondeterministic;
  return state_->Finish(analysis::AnalyzeQuery(query, state_->environment), before);
}

AnalyzedQuery Analyzer::AnalyzeSource(const ast::Relation& relation) {
  const size_t before = state_->statement.nondeterministic;
  analysis::Rows rows = analysis::AnalyzeRelation(relation, state_->environment);
  std::erase_if(rows.attributes, [](const Attribute& attribute) { return !attribute.visible(); });
  AnalyzedQuery query = state_->Finish(analysis::Project(rows, rows.attributes), before);
  query.picked = rows.Pick(rows.attributes);

  const auto& qualifier = rows.attributes[0].qualifier;
  const auto shares_it = [&](const Attribute& other) { return other.qualifier == qualifier; };
  if (qualifier && std::ranges::all_of(rows.attributes, shares_it)) query.qualifier = *qualifier;
  return query;
}

std::optional<ValueRows> Analyzer::AnalyzeValues(const ast::Query& query) {
  const ast::Values* values = BareValues(query);
  if (values == nullptr) return std::nullopt;
  analysis::CheckRowLengths(*values);
  const analysis::Scope scope{.environment = state_->environment, .clause = {"VALUES"}};
  ValueRows rows;
  rows.reserve(values->rows.size());
  for (const ast::Expressions& row : values->rows) {
    std::vector<std::optional<Term>>& cells = rows.emplace_back(row.size());
    for (size_t i = 0; i < row.size(); ++i) {
      if (!ast::IsDefault(*row[i])) cells[i] = analysis::Translate(*row[i], scope);
    }
  }
  return rows;
}

AnalyzedExpression Analyzer::AnalyzeExpression(const ast::Expression& expression,
                                               std::span<const ScopeRelation> scope,
                                               Subqueries subqueries) {
  Attributes attributes;
  for (size_t relation = 0; relation < scope.size(); ++relation) {
    size_t column = 0;
    for (Attribute& attribute : AttributesOf(scope[relation], state_->environment.context())) {
      attribute.origin = Mention{relation, {column++}};
      attributes.push_back(std::move(attribute));
    }
  }
  const analysis::AttributeIndex columns(attributes);
  analysis::Scope inside{
      .environment = state_->environment, .columns = &columns, .clause = {"this expression"}};
  if (subqueries == Subqueries::kForbidden) inside.environment.catalog = nullptr;

  analysis::Statement& statement = state_->statement;
  statement.mentions.clear();
  statement.subquery_depth = 0;
  const size_t subqueries_before = statement.subqueries;
  AnalyzedExpression result{.term =
                                Translate(expression, inside, analysis::Truth{.filters = true})};
  result.has_subquery = statement.subqueries > subqueries_before;
  result.mentions = std::exchange(statement.mentions, {});
  std::ranges::sort(result.mentions);
  result.mentions.erase(std::ranges::unique(result.mentions).begin(), result.mentions.end());
  return result;
}

Constant Analyzer::Evaluate(const ast::Expression& expression) {
  return analysis::EvaluateConstant(expression, state_->environment, "NON_FOLDABLE_ARGUMENT",
                                    "This value");
}

AsOf Analyzer::Evaluate(const ast::TimeTravel& travel) {
  return analysis::EvaluateTimeTravel(travel, state_->environment);
}

std::optional<std::vector<size_t>> FindAssignmentTarget(const ast::Name& name,
                                                        const ScopeRelation& relation) {
  analysis::NameView missing;
  std::vector<size_t> path = WalkTarget(name, relation, missing);
  return missing.empty() ? std::optional(std::move(path)) : std::nullopt;
}

std::vector<size_t> ResolveAssignmentTarget(const ast::Name& name, const ScopeRelation& relation) {
  analysis::NameView missing;
  std::vector<size_t> path = WalkTarget(name, relation, missing);
  if (path.empty()) analysis::FailUnresolved(name, NamesOf(relation));
  if (!missing.empty()) {
    Fail("FIELD_NOT_FOUND", "{} cannot be assigned: its struct has no field {}.",
         analysis::Quoted(name), analysis::Quoted(missing[0]));
  }
  return path;
}

}  // namespace bayou::sql
