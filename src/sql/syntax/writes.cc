// INSERT, UPDATE, DELETE and MERGE.

#include <memory>
#include <string>
#include <utility>

#include "base/error.h"
#include "sql/syntax/grammar.h"

namespace bayou::sql::grammar {
namespace {

using Action = ast::MergeClause::Action;

ast::Target AliasedTarget(TokenStream& in) {
  ast::Target target{.name = QualifiedName(in), .options = OptionsClause(in)};
  target.alias = OptionalAlias(in).value_or("");
  target.options.merge(OptionsClause(in));
  return target;
}

ast::Assignment Assignment(TokenStream& in) {
  ast::Name target = QualifiedName(in);
  if (!in.AcceptAny({"=", "=="})) {
    in.Unexpected("'='");
  }
  return {std::move(target), Expression(in)};
}

ast::PartitionValue PartitionValue(TokenStream& in) {
  return {.column = Identifier(in), .value = in.Accept("=") ? ValueExpression(in) : nullptr};
}

// (a, b) VALUES (1, 2)
std::vector<ast::Assignment> InsertedValues(TokenStream& in) {
  std::vector<ast::Name> columns = ParenthesizedList(in, QualifiedName);
  in.Expect("VALUES");
  ast::Expressions values = ParenthesizedList(in, Expression);
  if (values.size() != columns.size()) {
    in.Reject("MERGE_INSERT_VALUE_COUNT_MISMATCH",
              Format("INSERT has {} columns and {} values", columns.size(), values.size()));
  }
  std::vector<ast::Assignment> assignments;
  for (size_t i = 0; i < columns.size(); ++i) {
    assignments.push_back({std::move(columns[i]), std::move(values[i])});
  }
  return assignments;
}

void InsertAction(TokenStream& in, ast::MergeClause& clause) {
  in.Expect("INSERT");
  clause.action = Action::kInsert;
  clause.star = in.Accept("*");
  if (!clause.star) {
    clause.assignments = InsertedValues(in);
  }
}

void ChangeAction(TokenStream& in, ast::MergeClause& clause) {
  if (in.Accept("DELETE")) {
    clause.action = Action::kDelete;
    return;
  }
  in.Expect("UPDATE SET");
  clause.assignments = List(in, Assignment);
}

void MatchedAction(TokenStream& in, ast::MergeClause& clause) {
  clause.star = in.Accept("UPDATE SET *");
  if (!clause.star) {
    ChangeAction(in, clause);
  }
}

// What follows WHEN [NOT] MATCHED [BY ...]. `kind` is those words as error classes spell them.
void AddClause(TokenStream& in, std::string_view kind,
               void (*action)(TokenStream&, ast::MergeClause&),
               std::vector<ast::MergeClause>& clauses) {
  if (!clauses.empty() && !clauses.back().condition) {
    in.Reject(Format("NON_LAST_{}_CLAUSE_OMIT_CONDITION", kind),
              "Only the last WHEN clause of its kind may lack a condition");
  }
  ast::MergeClause& clause = clauses.emplace_back();
  if (in.Accept("AND")) {
    clause.condition = WrittenExpression(in);
  }
  in.Expect("THEN");
  action(in, clause);
}

// A source that is a bare name may mean a table of the leading WITH.
ast::RelationPtr MergeSource(TokenStream& in) {
  ast::RelationPtr source = PrimaryRelation(in);
  const auto* table = std::get_if<ast::Table>(&source->node);
  if (table == nullptr || table->name.size() > 1 || in.leading_with.tables.empty()) {
    return source;
  }
  return std::make_shared<ast::Relation>(
      ast::Relation{.node = ast::DerivedTable{SelectAllFrom(source, in.leading_with)},
                    .alias = source->alias.empty() ? table->name[0] : source->alias});
}

}  // namespace

std::vector<ast::PartitionValue> PartitionClause(TokenStream& in) {
  if (!in.Accept("PARTITION")) {
    return {};
  }
  return ParenthesizedList(in, PartitionValue);
}

std::optional<ast::WrittenExpression> WhereClause(TokenStream& in) {
  return in.Accept("WHERE") ? std::optional(WrittenExpression(in)) : std::nullopt;
}

ast::Insert Insert(TokenStream& in) {
  ast::Insert insert;
  insert.schema_evolution = in.Accept("WITH SCHEMA EVOLUTION");
  insert.overwrite = in.Accept("OVERWRITE");
  if (!insert.overwrite) {
    in.Expect("INTO");
  }
  if (in.At("LOCAL DIRECTORY") || (in.At("DIRECTORY") && in.At(Token::Kind::kString, 1))) {
    in.Refuse("INSERT OVERWRITE DIRECTORY");
  }
  in.Accept("TABLE");
  insert.target = {.name = QualifiedName(in), .options = OptionsClause(in)};
  insert.partition = PartitionClause(in);

  insert.by_name = in.Accept("BY NAME");
  if (!insert.by_name && in.At("(") && !in.Peek().opens_query) {
    insert.columns = ParenthesizedList(in, Identifier);
  }
  if (!insert.overwrite && in.Accept("IF NOT EXISTS")) {
    insert.absent_keys = ParenthesizedList(in, Identifier);
  } else if (!insert.overwrite && in.Accept("REPLACE WHERE")) {
    insert.replace_where = WrittenExpression(in);
  } else if (in.AtAny({"REPLACE USING", "REPLACE ON"})) {
    in.Refuse("REPLACE USING and REPLACE ON");
  }
  insert.query = Query(in);
  return insert;
}

ast::Update Update(TokenStream& in) {
  ast::Update update{.target = AliasedTarget(in)};
  in.Expect("SET");
  update.assignments = List(in, Assignment);
  update.where = WhereClause(in);
  return update;
}

ast::Delete Delete(TokenStream& in) {
  in.Expect("FROM");
  return {.target = AliasedTarget(in), .where = WhereClause(in)};
}

ast::Merge Merge(TokenStream& in) {
  ast::Merge merge;
  merge.schema_evolution = in.Accept("WITH SCHEMA EVOLUTION");
  in.Expect("INTO");
  merge.target = AliasedTarget(in);
  in.Expect("USING");
  merge.source = MergeSource(in);
  in.Expect("ON");
  merge.on = WrittenExpression(in);

  if (in.AtEnd()) {
    in.Reject("MERGE_WITHOUT_WHEN", "MERGE needs at least one WHEN clause");
  }
  do {
    if (in.Accept("WHEN MATCHED")) {
      AddClause(in, "MATCHED", MatchedAction, merge.matched);
    } else if (in.Accept("WHEN NOT MATCHED BY SOURCE")) {
      AddClause(in, "NOT_MATCHED_BY_SOURCE", ChangeAction, merge.not_matched_by_source);
    } else if (in.AcceptAny({"WHEN NOT MATCHED BY TARGET", "WHEN NOT MATCHED"})) {
      AddClause(in, "NOT_MATCHED_BY_TARGET", InsertAction, merge.not_matched);
    } else {
      in.Unexpected("WHEN MATCHED or WHEN NOT MATCHED");
    }
  } while (!in.AtEnd());
  return merge;
}

}  // namespace bayou::sql::grammar
