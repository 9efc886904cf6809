// The rules of the grammar that more than one file needs. Each consumes its construct from the
// stream, or throws.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/type.h"
#include "sql/syntax/statement.h"
#include "sql/syntax/token_stream.h"
#include "sql/syntax/tree.h"

namespace bayou::sql::grammar {

// item, item, ...
template <typename Rule>
auto List(TokenStream& in, Rule item) {
  std::vector<decltype(item(in))> items;
  do {
    items.push_back(item(in));
  } while (in.Accept(","));
  return items;
}

// (item, item, ...)
template <typename Rule>
auto ParenthesizedList(TokenStream& in, Rule item) {
  in.Expect("(");
  auto items = List(in, item);
  in.Expect(")");
  return items;
}

// A list whose parentheses are optional.
template <typename Rule>
auto LooseList(TokenStream& in, Rule item) {
  return in.At("(") ? ParenthesizedList(in, item) : List(in, item);
}

// One item, or a list of them in parentheses.
template <typename Rule>
auto OneOrList(TokenStream& in, Rule item) {
  return in.At("(") ? ParenthesizedList(in, item) : std::vector<decltype(item(in))>{item(in)};
}

// Names and constants: names.cc.

std::string Identifier(TokenStream& in);
// a.b.c, or IDENTIFIER('a.b.c').
ast::Name QualifiedName(TokenStream& in);
// A qualified name, or a path in quotes.
ast::Name TableOrPath(TokenStream& in);
// Adjacent strings are one. A parameter may stand for it.
std::string String(TokenStream& in);
// The constant that a `?` or `:name` stands for.
ast::ExpressionPtr MarkerValue(TokenStream& in);
std::string PropertyKey(TokenStream& in);
// A string, a number, TRUE or FALSE, as text.
std::string PropertyValue(TokenStream& in);
// ('key' = 'value', ...)
ast::Properties Properties(TokenStream& in);
// The same, with keys in lower case.
ast::Options OptionList(TokenStream& in);
// WITH (key = value, ...), if it is there.
ast::Options OptionsClause(TokenStream& in);
// [AS] name, if it is there. Without AS, a word that starts the next clause is not a name.
std::optional<std::string> OptionalAlias(TokenStream& in);

// Types: types.cc.

DataType Type(TokenStream& in);
// An unnamed field. If the type has CHAR or VARCHAR in it, the metadata holds it as declared.
Field DeclaredType(TokenStream& in);
// name [:] type [NOT NULL] [COMMENT 'text']
Field TypedField(TokenStream& in);
void SetComment(Field& field, std::string_view comment);

// Expressions: operators.cc, operands.cc and calls.cc.

ast::ExpressionPtr Make(TokenStream& in, decltype(ast::Expression::node) node);
ast::ExpressionPtr MakeString(TokenStream& in, std::string text);
ast::ExpressionPtr MakeOperator(TokenStream& in, std::string_view name, ast::Expressions operands);

ast::ExpressionPtr Expression(TokenStream& in);
ast::WrittenExpression WrittenExpression(TokenStream& in);
// An expression without AND, OR, NOT or a predicate such as IN at its top.
ast::ExpressionPtr ValueExpression(TokenStream& in);
// An expression that may have an alias.
ast::ExpressionPtr NamedExpression(TokenStream& in);
// What an operator takes.
ast::ExpressionPtr Operand(TokenStream& in);
// The stream is at the "(" after the function's name.
ast::ExpressionPtr FunctionCall(TokenStream& in, const ast::Name& name);
ast::SortKey SortKey(TokenStream& in);
// What follows OVER.
ast::Window Window(TokenStream& in);

// Queries: queries.cc, grouping.cc and relations.cc.

ast::QueryPtr Query(TokenStream& in);
ast::QueryPtr ParenthesizedQuery(TokenStream& in);
// WITH ..., if it is there.
ast::With With(TokenStream& in);
// A query whose WITH has been read.
ast::QueryPtr QueryAfterWith(TokenStream& in, ast::With with);
// SELECT * FROM relation, under `with`.
ast::QueryPtr SelectAllFrom(ast::RelationPtr relation, ast::With with);
// What follows GROUP BY.
ast::GroupBy GroupBy(TokenStream& in);
// What follows FROM.
ast::RelationPtr Relations(TokenStream& in);
// One relation with its alias, and no joins.
ast::RelationPtr PrimaryRelation(TokenStream& in);
// A table's name, with any time travel and options.
ast::Table Table(TokenStream& in);
// What follows "read_files (".
ast::Table ReadFiles(TokenStream& in);
std::optional<ast::TimeTravel> TimeTravel(TokenStream& in);

// Statements: statements.cc, writes.cc, changes.cc, files.cc, create.cc and alter.cc. Each but the
// first starts after the words in its name.

ast::Statement Statement(TokenStream& in);
ast::DescribeTable DescribeTable(TokenStream& in);
ast::Insert Insert(TokenStream& in);
ast::Update Update(TokenStream& in);
ast::Delete Delete(TokenStream& in);
ast::Merge Merge(TokenStream& in);
ast::Statement CopyInto(TokenStream& in);
ast::Statement Create(TokenStream& in);
ast::Statement ReplaceTable(TokenStream& in);
ast::Statement AlterTable(TokenStream& in);
ast::ApplyChanges ApplyChanges(TokenStream& in);
// RESET, KEEP or EXPIRE STATE ..., if it is there.
std::optional<ast::AlterState> AlterState(TokenStream& in, const ast::Name& table);

// PARTITION (a = 1, b), if it is there.
std::vector<ast::PartitionValue> PartitionClause(TokenStream& in);
// WHERE ..., if it is there.
std::optional<ast::WrittenExpression> WhereClause(TokenStream& in);
// What follows a column's name: its type, and clauses such as NOT NULL.
ast::ColumnDefinition ColumnDefinition(TokenStream& in, std::string name);
// One more of those clauses, if it is there.
bool ColumnClause(TokenStream& in, ast::ColumnDefinition& column);
// CONSTRAINT name CHECK (condition)
ast::CheckConstraint Constraint(TokenStream& in);

}  // namespace bayou::sql::grammar
