// The syntax tree of expressions and queries. Nodes are immutable and shared. The parser bounds a
// tree's height, so code may walk it recursively.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/type.h"

namespace bayou::sql::ast {

struct Expression;
struct Query;
struct Relation;
using ExpressionPtr = std::shared_ptr<const Expression>;
using QueryPtr = std::shared_ptr<const Query>;
using RelationPtr = std::shared_ptr<const Relation>;
using Expressions = std::vector<ExpressionPtr>;

// The parts of a dotted name, without their backticks: delta.`/a/b` is {"delta", "/a/b"}.
using Name = std::vector<std::string>;

// The options of a reader or writer. Keys are in lower case.
using Options = std::map<std::string, std::string>;

// Expressions.

struct Literal {
  enum class Kind : uint8_t {
    kNull,
    kBoolean,  // `text` is "true" or "false".
    kNumber,   // `text` is as written, with its sign and suffix: "-1.5e3BD".
    kString,   // `text` has its escapes resolved.
    kTyped,    // DATE '2024-01-31', X'ff' or INTERVAL '1 day': `keyword` is the word before `text`.
  };
  Kind kind = Kind::kNull;
  std::string text;
  std::string keyword;  // In upper case.
};

// INTERVAL 1 DAY 2 HOURS, or INTERVAL '1-2' YEAR TO MONTH.
struct Interval {
  struct Part {
    std::string value;
    std::string unit;
    std::string last_unit;  // What follows TO, if anything.
  };
  std::vector<Part> parts;
};

// A column, a field of one, or a lambda's variable.
struct Reference {
  Name name;
  bool quoted = false;  // Whether it begins with a backtick, and so cannot be a keyword.
};

struct Star {
  Name qualifier;
  std::vector<Name> except;
};

// The constant that a `:name` or `?` marker stands for.
struct Parameter {
  ExpressionPtr value;
};

struct SortKey {
  ExpressionPtr expression;
  bool descending = false;
  bool nulls_first = true;
};

struct FrameBound {
  enum class Kind : uint8_t { kPreceding, kCurrentRow, kFollowing };
  Kind kind = Kind::kCurrentRow;
  ExpressionPtr offset;  // Null for UNBOUNDED and CURRENT ROW.
};

struct Frame {
  bool by_rows = false;  // ROWS, as opposed to RANGE.
  FrameBound start;
  FrameBound end;
};

struct Window {
  std::string name;  // If set, the definition is in the query's WINDOW clause.
  Expressions partition_by;
  std::vector<SortKey> order_by;
  std::optional<Frame> frame;
};

// What may accompany the call of an aggregate or window function.
struct CallClauses {
  bool distinct = false;
  std::optional<bool> ignore_nulls;
  std::vector<SortKey> within_group;
  ExpressionPtr filter;
  std::optional<Window> over;
};

// A function, an operator, or special syntax such as EXTRACT(a FROM b), under the names that
// functions/call.h lists.
struct Call {
  enum class Notation : uint8_t { kFunction, kOperator };
  std::string function;  // In lower case.
  Expressions arguments;
  Notation notation = Notation::kFunction;
  std::shared_ptr<const CallClauses> clauses;  // Null if there are none.
};

struct Cast {
  ExpressionPtr operand;
  DataType type;
  bool null_on_error = false;
};

struct Case {
  ExpressionPtr operand;  // Null in CASE WHEN.
  Expressions conditions;
  Expressions results;
  ExpressionPtr otherwise;  // May be null.
};

struct Subquery {
  enum class Kind : uint8_t { kScalar, kExists, kIn };
  Kind kind = Kind::kScalar;
  QueryPtr query;
  Expressions operands;  // The left side of IN: one value, or a row of them.
};

// `operand.field`, where the operand is more than a name.
struct FieldAccess {
  ExpressionPtr operand;
  std::string field;
};

struct Subscript {
  ExpressionPtr operand;
  ExpressionPtr index;
};

// `operand:a.b[0]`.
struct PathAccess {
  ExpressionPtr operand;
  std::string path;       // As variant_get takes it: "$['a']['b'][0]".
  std::string last_name;  // Names the result's column.
};

struct Lambda {
  std::vector<std::string> variables;
  ExpressionPtr body;
};

// `operand AS name`, in a select list or a struct. Only a generator takes several names.
struct Alias {
  ExpressionPtr operand;
  std::vector<std::string> names;
};

struct Expression {
  std::variant<Literal, Interval, Reference, Star, Parameter, Call, Cast, Case, Subquery,
               FieldAccess, Subscript, PathAccess, Lambda, Alias>
      node;
  int height = 1;
};

// An expression that gets stored in a table or recorded in its history.
struct WrittenExpression {
  ExpressionPtr tree;
  std::string text;  // As in the statement.
};

// Visits the expressions directly inside `expression`, but none inside a subquery's own clauses.
void ForEachChild(const Expression& expression,
                  const std::function<void(const Expression&)>& visit);
void ForEachChild(const Window& window, const std::function<void(const Expression&)>& visit);

// The operands of a chain of ANDs, or else `condition` alone.
Expressions Conjuncts(const ExpressionPtr& condition);

// Whether `expression` is the bare word DEFAULT.
bool IsDefault(const Expression& expression);

// Relations: what FROM takes.

struct TimeTravel {
  enum class By : uint8_t { kVersion, kTimestamp };
  By by = By::kVersion;
  ExpressionPtr value;
};

struct Table {
  Name name;
  std::optional<TimeTravel> as_of;  // Also from the suffixes `@v12` and `@20240131235959000`.
  Options options;
};

struct TableFunction {
  std::string function;  // In lower case.
  Expressions arguments;
};

struct DerivedTable {
  QueryPtr query;
};

struct Values {
  std::vector<Expressions> rows;
};

// A statement of its own, or a relation in parentheses.
struct DescribeTable {
  enum class Aspect : uint8_t { kColumns, kExtended, kDetail, kHistory };
  Aspect aspect = Aspect::kColumns;
  Name table;                    // A quoted path arrives as {"delta", path}.
  Name column;                   // DESCRIBE t column; usually empty.
  std::optional<int64_t> limit;  // DESCRIBE HISTORY t LIMIT n.
};

enum class JoinKind : uint8_t { kInner, kLeft, kRight, kFull, kSemi, kAnti };

struct Join {
  JoinKind kind = JoinKind::kInner;
  RelationPtr right;
  bool lateral = false;
  bool natural = false;
  ExpressionPtr on;  // Null in a cross join.
  std::vector<std::string> using_columns;
};

struct LateralView {
  ExpressionPtr generator;
  bool outer = false;
  std::string name;
  std::vector<std::string> columns;
};

struct Pivot {
  Expressions aggregates;  // Each may be an Alias.
  std::vector<Name> columns;
  Expressions values;  // Each may be an Alias. With several columns, each is a struct.
};

struct Unpivot {
  struct Source {
    std::vector<Name> columns;
    std::optional<std::string> label;
  };
  bool include_nulls = false;
  std::vector<std::string> value_columns;
  std::string name_column;
  std::vector<Source> sources;
};

// A relation, and what is done to it from left to right.
struct Chain {
  using Step = std::variant<Join, LateralView, Pivot, Unpivot>;
  RelationPtr first;
  std::vector<Step> steps;
};

struct Relation {
  std::variant<Table, TableFunction, DerivedTable, Values, DescribeTable, Chain> node;
  std::string alias;
  std::vector<std::string> column_aliases;
};

// Queries.

struct GroupBy {
  bool all = false;
  Expressions keys;
  // ROLLUP, CUBE and GROUPING SETS, spelled out as positions in `keys`. Empty for plain grouping.
  std::vector<std::vector<size_t>> sets;
};

struct NamedWindow {
  std::string name;
  Window window;
};

// A bare VALUES, `TABLE t` and `FROM t` are each `SELECT *` from that relation.
struct Select {
  bool is_bare_relation = false;  // VALUES or TABLE, which take no other clause.
  bool distinct = false;
  Expressions items;
  RelationPtr from;  // From here on, every clause may be absent.
  ExpressionPtr where;
  std::optional<GroupBy> group_by;
  ExpressionPtr having;
  std::vector<NamedWindow> windows;
  ExpressionPtr qualify;
};

// One operator, applied from left to right to two or more queries.
struct SetOperation {
  enum class Kind : uint8_t { kUnion, kExcept, kIntersect };
  Kind kind = Kind::kUnion;
  bool all = false;
  std::vector<QueryPtr> operands;
};

struct CommonTable {
  std::string name;
  std::vector<std::string> columns;
  int64_t max_recursion = 100;
  QueryPtr query;
};

struct With {
  bool recursive = false;
  std::vector<CommonTable> tables;
};

struct Query {
  With with;
  std::variant<Select, SetOperation, QueryPtr> body;
  std::vector<SortKey> order_by;
  ExpressionPtr limit;
  ExpressionPtr offset;
  int height = 1;
};

}  // namespace bayou::sql::ast
