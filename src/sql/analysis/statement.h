// What the analysis of one statement shares.
//
// Every column of the generated SQL has a name that is unique in the statement, such as k12, and is
// never qualified. So a term stays valid under any number of `SELECT *, ...` layers and inside any
// subquery. Only a query's result is positional: c0, c1, ...

#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include "sql/analysis/attributes.h"
#include "sql/analyzer.h"
#include "sql/catalog.h"
#include "sql/functions/term.h"

namespace bayou::sql::analysis {

class Statement {
 public:
  explicit Statement(Context& context) : context(context) {}

  // k for a column, r for a relation, w for a common table.
  std::string NewName(char prefix) { return prefix + std::to_string(names_++); }

  // Lives for one level of recursion. The parser bounds each tree, but views nest trees.
  class Level {
   public:
    explicit Level(Statement& statement);
    ~Level() { --statement_.nesting_; }

   private:
    Statement& statement_;
  };

  // Counts a use of a view. Views that use each other twice multiply.
  void CountView();

  Context& context;
  // How many nondeterministic terms there have been.
  size_t nondeterministic = 0;
  size_t subqueries = 0;
  // What the subqueries of the current SELECT add to the depth of its plan.
  int subquery_depth = 0;
  std::vector<Mention> mentions;
  std::vector<const ast::Query*> open_views;

 private:
  size_t names_ = 0;
  int nesting_ = 0;
  int views_ = 0;
};

// Throws if DuckDB, which walks plans recursively, should not be given one this deep.
void CheckPlanDepth(int depth);
// Throws if generated SQL has grown out of proportion to any statement.
void CheckSize(const std::string& sql);

// A complete query.
struct Block {
  std::string sql;
  // The terms are those of the select list, and mean nothing outside `sql`.
  Attributes attributes;
  int depth = 0;
  std::optional<PickedColumns> picked;  // As in AnalyzedQuery.
};

// The tables of one WITH.
struct CommonTables {
  struct Table {
    std::string name;  // In DuckDB.
    Block block;
    bool deterministic = true;
    // While a recursive table's first part is analysed, it has no columns yet.
    bool has_columns = true;
    size_t uses = 0;
  };
  std::unordered_map<std::string, Table> by_folded_name;
  CommonTables* enclosing = nullptr;
};

struct Scope;

// What a query sees of its surroundings.
struct Environment {
  Statement* statement = nullptr;
  Catalog* catalog = nullptr;  // Null where subqueries are forbidden.
  CommonTables* common_tables = nullptr;
  const Scope* outer = nullptr;

  Context& context() const { return statement->context; }
};

}  // namespace bayou::sql::analysis
