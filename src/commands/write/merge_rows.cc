#include "commands/write/merge_rows.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "commands/cluster/spread.h"
#include "commands/session/plain_scan.h"
#include "commands/write/assignments.h"
#include "commands/write/fragments.h"
#include "commands/write/key_join.h"
#include "commands/write/keys.h"
#include "commands/write/merge_join.h"
#include "commands/write/merge_schema.h"
#include "commands/write/source_keys.h"
#include "engine/composed_source.h"
#include "sql/functions/cast.h"
#include "sql/parser.h"

namespace bayou::commands {
namespace {

using Clauses = std::vector<ast::MergeClause>;
using ClauseAction = ast::MergeClause::Action;
using Scope = std::span<const sql::ScopeRelation>;
using engine::SourcePtr;

// The join calls the target `t` and the source `s`. The rows that it selects have the columns of
// both, and the number of their action: MATCHED clauses come first, then NOT MATCHED, then NOT
// MATCHED BY SOURCE.
class MergeCommand {
 public:
  MergeCommand(const ast::Merge& statement, const sql::AnalyzedQuery& source, bool evolves,
               TableWrite& write)
      : statement_(statement),
        write_(write),
        context_(write.context()),
        evolves_(evolves),
        only_inserts_(statement.matched.empty() && statement.not_matched_by_source.empty()),
        source_(source) {
    if (!only_inserts_) CheckRemovable(write.table());
    write.Start(!only_inserts_);
    target_.emplace(write, statement.target.alias);
  }

  MergedRows Run(SourcePtr& spooled) {
    RowPlan plan = Analyze();
    const SourcePtr source = FixSource(spooled);
    const SourceSummary summary = SummarizeSource(source, keys_, context_);
    const bool reads_all = !statement_.not_matched_by_source.empty();
    const auto target = target_->Open(reads_all ? Predicate() : summary.matches);
    plan.from = SelectJoined(context_.Scan(target), context_.Scan(source));
    const std::optional<KeyJoin> key_join = AsKeyJoin(target, source, summary);
    if (key_join) plan.key_join = &*key_join;
    const MergeJoin join{source, on_, keys_};
    plan.join = &join;
    return Count(Change(plan), summary.rows);
  }

 private:
  // Every mistake in the statement shows here, before any row is read.
  RowPlan Analyze() try {
    const std::vector<sql::ScopeRelation> joined = JoinScope();
    on_ = AnalyzeCondition(*statement_.on.tree, joined).sql;
    keys_ = FindJoinKeys(statement_.on.tree, joined, context_);
    action_number_ = ChooseAction(joined);
    return {.action_number = kSelected + ".action",
            .actions = BindActions(),
            .has_target = !only_inserts_};
  } catch (const Error& error) {
    if (!error.error_class().starts_with("UNRESOLVED_COLUMN")) throw;
    throw Error("DELTA_MERGE_UNRESOLVED_EXPRESSION", error.message());
  }

  std::vector<sql::ScopeRelation> JoinScope() const {
    return {target_->Scope("t"), {source_.qualifier, source_.schema, "s"}};
  }

  sql::Term AnalyzeCondition(const ast::Expression& condition, Scope scope) {
    const sql::Term term =
        context_.analyzer().AnalyzeExpression(condition, scope, sql::Subqueries::kAllowed).term;
    if (!term.deterministic) {
      Fail("DELTA_NON_DETERMINISTIC_FUNCTION_NOT_SUPPORTED",
           "The conditions of MERGE must be deterministic. Compute the value in the source.");
    }
    return sql::Condition(term);
  }

  // The number of the first of `clauses` whose condition holds, or 0.
  std::string ChooseClause(const Clauses& clauses, Scope scope, size_t& number) {
    std::string cases;
    for (const ast::MergeClause& clause : clauses) {
      ++number;
      if (!clause.condition && cases.empty()) return std::to_string(number);
      const std::string condition =
          clause.condition ? AnalyzeCondition(*clause.condition->tree, scope).sql : "true";
      cases += Format(" WHEN {} THEN {}", condition, number);
    }
    return cases.empty() ? "0" : "CASE" + cases + " ELSE 0 END";
  }

  // An unmatched row without a clause is of no interest, so its number is NULL. A matched one
  // stays, because repeated matches count on the ON condition alone.
  std::string ChooseAction(Scope joined) {
    size_t number = 0;
    const std::string matched = ChooseClause(statement_.matched, joined, number);
    const std::string not_matched = ChooseClause(statement_.not_matched, joined.last(1), number);
    const std::string by_source =
        ChooseClause(statement_.not_matched_by_source, joined.first(1), number);
    if (only_inserts_) return Format("nullif({}, 0)", not_matched);

    std::string cases;
    if (!statement_.not_matched.empty()) {
      cases +=
          Format(" WHEN t.c{} IS NULL THEN nullif({}, 0)", target_->scan_width() - 1, not_matched);
    }
    if (!statement_.not_matched_by_source.empty()) {
      cases += Format(" WHEN s.present IS NULL THEN nullif({}, 0)", by_source);
    }
    return cases.empty() ? matched : Format("CASE{} ELSE {} END", cases, matched);
  }

  std::vector<Action> BindActions() {
    std::vector<sql::ScopeRelation> selected = JoinScope();
    selected[0].alias = selected[1].alias = kSelected;
    selected[1].first_column = target_->scan_width();
    const sql::ScopeRelation columns{selected[0].qualifier, write_.definition().schema()};

    std::vector<Action> actions;
    const auto bind = [&](const Clauses& clauses, Scope scope) {
      const AssignmentBinder binder(columns, scope, {.allow_missing = evolves_}, context_);
      for (const ast::MergeClause& clause : clauses) {
        const auto kind =
            clause.action == ClauseAction::kUpdate ? Action::Kind::kUpdate : Action::Kind::kInsert;
        if (clause.action == ClauseAction::kDelete) {
          actions.push_back({Action::Kind::kDelete});
        } else {
          actions.push_back(clause.star ? ExpandStar(kind) : binder.Bind(kind, clause.assignments));
        }
      }
    };
    bind(statement_.matched, selected);
    bind(statement_.not_matched, Scope(selected).last(1));
    bind(statement_.not_matched_by_source, Scope(selected).first(1));
    return actions;
  }

  Action ExpandStar(Action::Kind kind) {
    const Schema& schema = write_.definition().schema();
    Action action{kind, std::vector<std::optional<sql::Term>>(schema.size())};
    for (size_t i = 0; i < schema.size(); ++i) {
      const std::optional<size_t> position = FindSourceColumn(schema[i], source_.schema, evolves_);
      if (!position) continue;
      CheckAssignable(schema[i], kind);
      const sql::Term value{Format("{}.c{}", kSelected, target_->scan_width() + *position),
                            source_.schema[*position].type};
      const auto previous = kind == Action::Kind::kUpdate
                                ? std::optional(ColumnTerm(kSelected, schema, i))
                                : std::nullopt;
      action.values[i] = Conform(value, schema[i].type, SpellName(schema[i].name),
                                 {.allow_missing = evolves_}, context_.terms(), previous);
    }
    return action;
  }

  // The source is read more than once, and must give the same rows. Only a plain scan is sure to.
  SourcePtr FixSource(SourcePtr& spooled) {
    if (SourcePtr plain = AsPlainScan(source_, context_)) return plain;
    if (!spooled || DataType::Struct(spooled->schema()) != DataType::Struct(source_.schema)) {
      spooled = cluster::SpreadQuery(source_.sql, source_.schema, write_);
      if (!spooled) spooled = context_.Materialize(source_.sql, source_.schema);
    }
    return spooled;
  }

  std::optional<KeyJoin> AsKeyJoin(SourcePtr target, SourcePtr source,
                                   const SourceSummary& summary) const {
    const auto is_plain = [](const Clauses& it) { return it.empty() || !it[0].condition; };
    if (keys_.size() != ast::Conjuncts(statement_.on.tree).size() ||
        !is_plain(statement_.matched) || !is_plain(statement_.not_matched) ||
        !statement_.not_matched_by_source.empty()) {
      return std::nullopt;
    }

    KeyJoin join{.target = std::move(target),
                 .source = std::move(source),
                 .source_rows = static_cast<size_t>(summary.rows),
                 .source_key_bytes = summary.key_bytes};
    for (const JoinKey& key : keys_) {
      if (!key.target_column || !key.source_column || key.source_value.type.is_floating()) {
        return std::nullopt;
      }
      join.keys.push_back({*key.target_column, *key.source_column, key.matches_null});
    }
    if (!statement_.matched.empty()) join.matched_action = 1;
    if (!statement_.not_matched.empty()) join.unmatched_action = join.matched_action + 1;
    return join;
  }

  std::string SelectJoined(const std::string& target, const std::string& source) const {
    std::string items = only_inserts_ ? "" : "t.*, ";
    for (size_t i = 0; i < source_.schema.size(); ++i) {
      items += Format("s.c{} AS c{}, ", i, target_->scan_width() + i);
    }

    const bool keeps_source = !statement_.not_matched.empty();
    std::string join;
    if (only_inserts_) {
      join = Format("{} s ANTI JOIN {} t", source, target);
    } else if (statement_.not_matched_by_source.empty()) {
      join = Format("{} t {} JOIN {} s", target, keeps_source ? "RIGHT" : "INNER", source);
    } else {
      join = Format("{} t {} JOIN (SELECT *, true AS present FROM {}) s", target,
                    keeps_source ? "FULL" : "LEFT", source);
    }
    return Format("(SELECT {0}{1} AS action FROM {2} ON {3}) {4} WHERE {4}.action IS NOT NULL",
                  items, action_number_, join, on_, kSelected);
  }

  ChangedRows Change(const RowPlan& plan) {
    // However many source rows match, a lone DELETE means the same.
    const Clauses& matched = statement_.matched;
    const bool only_deletes =
        matched.size() == 1 && matched[0].action == ClauseAction::kDelete && !matched[0].condition;
    try {
      return ChangeRows(plan, &*target_, write_,
                        only_deletes ? Repeats::kIgnored : Repeats::kRefused);
    } catch (const RepeatedRow& repeated) {
      Fail("DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE",
           "Several source rows match the row with {} in {}. Keep one source row for each key, for "
           "example with row_number().",
           DescribeRow(repeated), write_.table().place.ToString());
    }
  }

  // "order_id = 12345": the target's columns that the ON condition mentions.
  std::string DescribeRow(const RepeatedRow& repeated) {
    const Schema& schema = write_.definition().schema();
    const auto on = context_.analyzer().AnalyzeExpression(*statement_.on.tree, JoinScope(),
                                                          sql::Subqueries::kAllowed);
    Schema shown;
    std::vector<std::string> items;
    for (size_t i = 0; i < schema.size(); ++i) {
      const auto is_column = [&](const sql::Mention& it) {
        return it.relation == 0 && it.path[0] == i;
      };
      const bool is_last_chance = shown.empty() && i + 1 == schema.size();
      if (std::ranges::none_of(on.mentions, is_column) && !is_last_chance) continue;
      items.push_back(Format("t.c{} AS c{}", i, shown.size()));
      shown.push_back(schema[i]);
    }
    return SpellFirstRow(
        Format("(SELECT {} FROM {} t WHERE t.c{} = {} AND t.c{} = {})", Join(items, ", "),
               target_->Scan(), schema.size() + HiddenColumn::kFile, repeated.file,
               schema.size() + HiddenColumn::kRow, repeated.row),
        shown, context_);
  }

  MergedRows Count(ChangedRows changed, int64_t source_rows) const {
    MergedRows merged{std::move(changed), source_rows};
    const Clauses& by_source = statement_.not_matched_by_source;
    const auto counts = std::span(merged.changed.by_action).last(by_source.size());
    for (size_t i = 0; i < by_source.size(); ++i) {
      const bool updates = by_source[i].action == ClauseAction::kUpdate;
      (updates ? merged.updated_by_source : merged.deleted_by_source) += counts[i];
    }
    return merged;
  }

  const ast::Merge& statement_;
  TableWrite& write_;
  Context& context_;
  const bool evolves_;
  const bool only_inserts_;
  const sql::AnalyzedQuery& source_;
  std::optional<Target> target_;
  std::string on_;
  std::vector<JoinKey> keys_;
  std::string action_number_;
};

}  // namespace

MergedRows MergeRows(const ast::Merge& statement, const sql::AnalyzedQuery& source, bool evolves,
                     TableWrite& write, SourcePtr* kept) {
  SourcePtr own;
  return MergeCommand(statement, source, evolves, write).Run(kept != nullptr ? *kept : own);
}

MergedRows MergeRows(const std::string& clauses, const SourcePtr& source, TableWrite& write) {
  sql::PickedColumns picked{write.context().Scan(source)};
  sql::AnalyzedQuery query{.sql = "SELECT * FROM " + picked.from, .qualifier = {"s"}};
  for (const Field& field : source->schema()) {
    picked.columns.push_back(query.schema.size());
    query.schema.push_back({Format("c{}", query.schema.size()), field.type});
  }
  query.picked = std::move(picked);

  const ast::Statement statement = sql::ParseStatement("MERGE INTO t AS t USING s " + clauses);
  return MergeRows(std::get<ast::Merge>(statement.node), query, false, write);
}

std::string TargetName(const std::string& column) { return "t." + SpellName(column); }

Rows CommitMerge(std::string operation, delta::TextMap parameters, const MergedRows& merged,
                 TableWrite& write) {
  const ChangedRows& changed = merged.changed;
  TagFragments(write.FinishFiles().added);
  const FileCounts files = write.CountFiles();
  write.Commit(std::move(operation), std::move(parameters),
               {{"numSourceRows", merged.source_rows},
                {"numOutputRows", files.copied_rows + changed.updated + changed.inserted},
                {"numTargetRowsInserted", changed.inserted},
                {"numTargetRowsUpdated", changed.updated},
                {"numTargetRowsDeleted", changed.deleted},
                {"numTargetRowsCopied", files.copied_rows},
                {"numTargetRowsMatchedUpdated", changed.updated - merged.updated_by_source},
                {"numTargetRowsMatchedDeleted", changed.deleted - merged.deleted_by_source},
                {"numTargetRowsNotMatchedBySourceUpdated", merged.updated_by_source},
                {"numTargetRowsNotMatchedBySourceDeleted", merged.deleted_by_source},
                {"numTargetFilesAdded", files.added_files},
                {"numTargetFilesRemoved", files.removed_files},
                {"numTargetBytesAdded", files.added_bytes},
                {"numTargetBytesRemoved", files.removed_bytes},
                {"numTargetChangeFilesAdded", files.change_files},
                {"numTargetDeletionVectorsAdded", files.added_vectors},
                {"numTargetDeletionVectorsRemoved", files.removed_vectors},
                {"numTargetDeletionVectorsUpdated", files.updated_vectors}},
               changed.inserted + changed.updated + changed.deleted);
  return MergeResult(changed);
}

Rows MergeResult(const ChangedRows& changed) {
  Rows rows({{"num_affected_rows", TypeId::kLong},
             {"num_updated_rows", TypeId::kLong},
             {"num_deleted_rows", TypeId::kLong},
             {"num_inserted_rows", TypeId::kLong}});
  rows.Add({changed.updated + changed.deleted + changed.inserted, changed.updated, changed.deleted,
            changed.inserted});
  return rows;
}

}  // namespace bayou::commands
