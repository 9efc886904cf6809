// ALTER TABLE.

#include <optional>
#include <string>
#include <utility>

#include "sql/syntax/grammar.h"

namespace bayou::sql::grammar {
namespace {

using Action = decltype(ast::AlterTable::action);

std::optional<ast::ColumnPosition> Position(TokenStream& in) {
  if (in.Accept("FIRST")) {
    return ast::ColumnPosition{};
  }
  if (in.Accept("AFTER")) {
    return ast::ColumnPosition{Identifier(in)};
  }
  return std::nullopt;
}

ast::AddColumns::Column AddedColumn(TokenStream& in) {
  ast::AddColumns::Column column{.parent = QualifiedName(in)};
  column.definition = ColumnDefinition(in, std::move(column.parent.back()));
  column.parent.pop_back();
  column.position = Position(in);
  while (ColumnClause(in, column.definition)) {
  }
  return column;
}

// Hive's form names the column twice, and then gives its type: CHANGE a a INT COMMENT 'text'.
void RestatedColumn(TokenStream& in, ast::AlterColumns::Change& change) {
  if (Identifier(in) != change.column.back()) {
    in.Refuse("renaming with CHANGE COLUMN; use RENAME COLUMN");
  }
  change.type = DeclaredType(in);
  if (in.Accept("COMMENT")) {
    change.comment = String(in);
  }
  change.position = Position(in);
}

ast::AlterColumns::Change ColumnChange(TokenStream& in) {
  ast::AlterColumns::Change change{.column = QualifiedName(in)};
  if (in.AcceptAny({"TYPE", "SET DATA TYPE"})) {
    change.type = DeclaredType(in);
  } else if (in.Accept("COMMENT")) {
    change.comment = String(in);
  } else if (in.Accept("SET NOT NULL")) {
    change.nullable = false;
  } else if (in.Accept("DROP NOT NULL")) {
    change.nullable = true;
  } else if (in.Accept("SET DEFAULT")) {
    change.default_value = WrittenExpression(in);
  } else if (in.Accept("DROP DEFAULT")) {
    change.drop_default = true;
  } else if (in.Accept("SYNC IDENTITY")) {
    change.sync_identity = true;
  } else if (in.AtAny({"FIRST", "AFTER"})) {
    change.position = Position(in);
  } else if (in.AtIdentifier() && in.AtIdentifier(1) && !in.AtAny({"SET", "DROP"})) {
    RestatedColumn(in, change);
  } else {
    in.Unexpected("TYPE, COMMENT, FIRST, AFTER, SET, DROP or SYNC IDENTITY");
  }
  return change;
}

// What follows DROP.
Action Drop(TokenStream& in) {
  if (in.AcceptAny({"COLUMN", "COLUMNS"})) {
    const bool if_exists = in.Accept("IF EXISTS");
    return ast::DropColumns{LooseList(in, QualifiedName), if_exists};
  }
  if (in.Accept("CONSTRAINT")) {
    const bool if_exists = in.Accept("IF EXISTS");
    return ast::DropConstraint{Identifier(in), if_exists};
  }
  if (!in.Accept("FEATURE")) {
    in.Unexpected("COLUMN, CONSTRAINT or FEATURE");
  }
  return ast::DropFeature{PropertyKey(in), in.Accept("TRUNCATE HISTORY")};
}

Action AlterAction(TokenStream& in) {
  if (in.AtAny({"ADD PARTITION", "DROP PARTITION", "PARTITION", "RECOVER PARTITIONS"})) {
    in.Reject("DELTA_OPERATION_NOT_ALLOWED", "A Delta table's partitions follow from its rows");
  }
  if (in.AtAny({"REPLACE COLUMNS", "SET LOCATION"})) {
    in.Refuse("REPLACE COLUMNS and SET LOCATION");
  }
  if (in.AcceptAny({"ADD COLUMN", "ADD COLUMNS"})) {
    return ast::AddColumns{LooseList(in, AddedColumn)};
  }
  if (in.Accept("ADD")) {
    return Constraint(in);
  }
  if (in.Accept("DROP")) {
    return Drop(in);
  }
  if (in.AcceptAny({"ALTER", "CHANGE"})) {
    in.Accept("COLUMN");
    return ast::AlterColumns{List(in, ColumnChange)};
  }
  if (in.Accept("RENAME COLUMN")) {
    ast::Name column = QualifiedName(in);
    in.Expect("TO");
    return ast::RenameColumn{std::move(column), Identifier(in)};
  }
  if (in.Accept("RENAME TO")) {
    return ast::RenameTable{QualifiedName(in)};
  }
  if (in.Accept("SET TBLPROPERTIES")) {
    return ast::SetProperties{Properties(in)};
  }
  if (in.Accept("UNSET TBLPROPERTIES")) {
    const bool if_exists = in.Accept("IF EXISTS");
    return ast::UnsetProperties{ParenthesizedList(in, PropertyKey), if_exists};
  }
  if (in.Accept("CLUSTER BY NONE")) {
    return ast::ClusterBy{};
  }
  if (in.Accept("CLUSTER BY")) {
    return ast::ClusterBy{ParenthesizedList(in, QualifiedName)};
  }
  in.Unexpected("ADD, DROP, ALTER, RENAME, SET, UNSET or CLUSTER BY");
}

}  // namespace

ast::Statement AlterTable(TokenStream& in) {
  ast::Name table = QualifiedName(in);
  if (std::optional<ast::AlterState> state = AlterState(in, table)) {
    return {std::move(*state)};
  }
  return {ast::AlterTable{std::move(table), AlterAction(in)}};
}

}  // namespace bayou::sql::grammar
