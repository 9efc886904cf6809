// APPLY CHANGES INTO, and the statements on the state that it keeps.

#include <memory>
#include <utility>

#include "base/text.h"
#include "sql/syntax/grammar.h"

namespace bayou::sql::grammar {
namespace {

// Databricks' STREAM(name) reads only what is new. Reading all of it gives the same table.
ast::RelationPtr ChangeSource(TokenStream& in) {
  if (in.Accept("STREAM (")) {
    auto source = std::make_shared<ast::Relation>(ast::Relation{.node = Table(in)});
    in.Expect(")");
    if (!in.At("KEYS (")) source->alias = OptionalAlias(in).value_or("");
    return source;
  }
  if (in.AtIdentifier(1) && !in.At("KEYS (", 1) && !in.At("AS", 1)) in.Accept("STREAM");
  return PrimaryRelation(in);
}

void SourceAndKeys(TokenStream& in, ast::ApplyChanges& apply) {
  apply.source = ChangeSource(in);
  // After a source without an alias, KEYS (a, b) has been read as one, with its column names.
  if (!in.At("KEYS") && SameName(apply.source->alias, "keys") &&
      !apply.source->column_aliases.empty()) {
    auto source = std::make_shared<ast::Relation>(*apply.source);
    source->alias.clear();
    apply.keys = std::exchange(source->column_aliases, {});
    apply.source = std::move(source);
    return;
  }
  in.Expect("KEYS");
  apply.keys = ParenthesizedList(in, Identifier);
}

// *, * EXCEPT (a, b), (a, b) or a, b
ast::ColumnChoice ColumnChoice(TokenStream& in) {
  if (!in.Accept("*")) {
    return {.all_except = false, .names = LooseList(in, Identifier)};
  }
  if (!in.Accept("EXCEPT")) return {};
  return {.names = ParenthesizedList(in, Identifier)};
}

// Several expressions are one struct, in which the first counts most.
ast::WrittenExpression Sequence(TokenStream& in) {
  const size_t start = in.position();
  ast::Expressions parts = List(in, Expression);
  ast::ExpressionPtr tree =
      parts.size() == 1 ? std::move(parts[0]) : MakeOperator(in, "struct", std::move(parts));
  return {std::move(tree), in.TextSince(start)};
}

}  // namespace

ast::ApplyChanges ApplyChanges(TokenStream& in) {
  ast::ApplyChanges apply;
  apply.schema_evolution = in.Accept("WITH SCHEMA EVOLUTION");
  in.Expect("INTO");
  apply.target = {.name = QualifiedName(in), .options = OptionsClause(in)};
  in.Expect("FROM");
  SourceAndKeys(in, apply);
  apply.where = WhereClause(in);

  apply.ignore_null_updates = in.Accept("IGNORE NULL UPDATES");
  if (apply.ignore_null_updates && in.At("ON")) in.Refuse("IGNORE NULL UPDATES ON some columns");
  while (true) {
    if (!apply.delete_when && in.Accept("APPLY AS DELETE WHEN")) {
      apply.delete_when = WrittenExpression(in);
    } else if (!apply.truncate_when && in.Accept("APPLY AS TRUNCATE WHEN")) {
      apply.truncate_when = WrittenExpression(in);
    } else {
      break;
    }
  }
  in.Expect("SEQUENCE BY");
  apply.sequence = Sequence(in);
  if (in.Accept("COLUMNS")) apply.columns = ColumnChoice(in);

  if (in.Accept("STORED AS")) {
    in.Expect("SCD TYPE");
    const int64_t type = in.ExpectInteger();
    if (type != 1 && type != 2) in.Refuse("SCD types other than 1 and 2");
    apply.keeps_history = type == 2;
  }
  if (in.At("TRACK HISTORY") && !apply.keeps_history) {
    in.Reject("PARSE_SYNTAX_ERROR", "TRACK HISTORY needs STORED AS SCD TYPE 2");
  }
  if (in.Accept("TRACK HISTORY ON")) apply.tracked = ColumnChoice(in);
  return apply;
}

std::optional<ast::AlterState> AlterState(TokenStream& in, const ast::Name& table) {
  ast::AlterState alter{.table = table};
  if (in.Accept("KEEP STATE")) {
    alter.action = ast::AlterState::Action::kKeep;
  } else if (in.Accept("EXPIRE STATE")) {
    alter.action = ast::AlterState::Action::kExpire;
  } else if (!in.Accept("RESET STATE")) {
    return std::nullopt;
  }
  if (!in.AtEnd() && !in.At("BEFORE")) alter.name = String(in);
  if (alter.action == ast::AlterState::Action::kExpire) {
    in.Expect("BEFORE");
    alter.before = WrittenExpression(in);
  }
  return alter;
}

}  // namespace bayou::sql::grammar
