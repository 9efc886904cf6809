#include "commands/write/not_exists.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "commands/session/plain_scan.h"
#include "commands/write/source_keys.h"

namespace bayou::commands {
namespace {

// The SELECT that is all of `query`, if it has a FROM and a WHERE.
const ast::Select* AsFilter(const ast::Query& query) {
  const auto* select = std::get_if<ast::Select>(&query.body);
  const bool is_filter = select != nullptr && select->from && select->where;
  return is_filter && query.with.tables.empty() ? select : nullptr;
}

const ast::Query* AsNotExists(const ast::Expression& condition) {
  const auto* call = std::get_if<ast::Call>(&condition.node);
  if (call == nullptr || call->function != "not" || call->arguments.size() != 1) return nullptr;
  const auto* subquery = std::get_if<ast::Subquery>(&call->arguments[0]->node);
  const bool exists = subquery != nullptr && subquery->kind == ast::Subquery::Kind::kExists;
  return exists ? subquery->query.get() : nullptr;
}

ast::ExpressionPtr MakeOperator(std::string name, ast::Expressions operands, int height) {
  ast::Call call{std::move(name), std::move(operands), ast::Call::Notation::kOperator};
  return std::make_shared<ast::Expression>(ast::Expression{std::move(call), height});
}

class Narrower {
 public:
  Narrower(const ast::Relation& source, const OpenTable& target, Context& context)
      : source_(source), target_(target), context_(context) {}

  // Null if `condition` is not of the form.
  ast::ExpressionPtr Narrow(const ast::Expression& condition) {
    const ast::Query* subquery = AsNotExists(condition);
    const ast::Select* select = subquery != nullptr ? AsFilter(*subquery) : nullptr;
    if (select == nullptr || !IsTarget(*select->from)) return nullptr;

    const ast::Relation& from = *select->from;
    const std::string alias = from.alias.empty() ? target_.place.name.back() : from.alias;
    std::optional<Predicate> wanted = Summarize(*select, alias);
    if (!wanted) return nullptr;

    auto narrowed = std::make_shared<ast::Query>(*subquery);
    std::get<ast::Select>(narrowed->body).from = std::make_shared<ast::Relation>(
        ast::Relation{ast::Table{{Bind(*std::move(wanted))}}, alias});
    auto exists = std::make_shared<ast::Expression>(ast::Expression{
        ast::Subquery{ast::Subquery::Kind::kExists, std::move(narrowed)}, condition.height - 1});
    return MakeOperator("not", {std::move(exists)}, condition.height);
  }

 private:
  bool IsTarget(const ast::Relation& relation) {
    const auto* table = std::get_if<ast::Table>(&relation.node);
    return table != nullptr && !table->as_of && table->options.empty() &&
           relation.column_aliases.empty() && !context_.IsView(table->name) &&
           IsSameTable(table->name);
  }

  // The name may be one of files.
  bool IsSameTable(const ast::Name& name) try {
    return context_.Locate(name).root == target_.place.root;
  } catch (const Error&) {
    return false;
  }

  // Nothing if the source may give other rows when it is read again.
  std::optional<Predicate> Summarize(const ast::Select& subquery, const std::string& alias) try {
    const sql::AnalyzedQuery source = context_.analyzer().AnalyzeSource(source_);
    const auto rows = AsPlainScan(source, context_);
    if (!rows) return std::nullopt;

    const std::vector<sql::ScopeRelation> scope = {{{alias}, target_.definition().schema(), "t"},
                                                   {source.qualifier, source.schema, "s"}};
    ast::Expressions parts = subquery.items;
    parts.push_back(subquery.where);
    for (const ast::ExpressionPtr& part : parts) {
      if (std::holds_alternative<ast::Star>(part->node)) continue;
      const auto analyzed =
          context_.analyzer().AnalyzeExpression(*part, scope, sql::Subqueries::kAllowed);
      if (!analyzed.term.deterministic) return std::nullopt;
    }
    const std::vector<JoinKey> keys = FindJoinKeys(subquery.where, scope, context_);
    if (keys.empty()) return std::nullopt;
    return SummarizeSource(rows, keys, context_).matches;
  } catch (const Error&) {
    // A name may mean something only in a subquery, and a key may fail only for rows that the query
    // leaves out. A real fault shows again when the query runs.
    context_.workers().CheckCancelled();
    return std::nullopt;
  }

  // Returns a new name for the target's rows that may meet `wanted`.
  std::string Bind(Predicate wanted) {
    TableScan scan = context_.DescribeScan(target_.snapshot);
    scan.log = context_.ScansOf(target_.place);
    engine::FileSet files = DescribeTableScan(std::move(scan));
    files.predicate = std::move(wanted);
    std::string name = RandomUuid();
    context_.scope().bound[name] = std::make_shared<View>(
        View{.source = engine::MakeFileSource(std::move(files)), .hidden_columns = 1});
    return name;
  }

  const ast::Relation& source_;
  const OpenTable& target_;
  Context& context_;
};

}  // namespace

ast::QueryPtr NarrowNotExists(const ast::QueryPtr& query, const OpenTable& target,
                              Context& context) {
  const ast::Select* select = AsFilter(*query);
  if (select == nullptr) return query;

  ast::Expressions conjuncts = ast::Conjuncts(select->where);
  for (ast::ExpressionPtr& conjunct : conjuncts) {
    ast::ExpressionPtr narrowed = Narrower(*select->from, target, context).Narrow(*conjunct);
    if (!narrowed) continue;

    conjunct = std::move(narrowed);
    auto changed = std::make_shared<ast::Query>(*query);
    std::get<ast::Select>(changed->body).where =
        conjuncts.size() == 1 ? conjuncts[0]
                              : MakeOperator("and", conjuncts, select->where->height);
    return changed;
  }
  return query;
}

}  // namespace bayou::commands
