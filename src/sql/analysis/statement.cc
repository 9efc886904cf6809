#include "sql/analysis/statement.h"

#include "base/error.h"
#include "sql/parser.h"

namespace bayou::sql::analysis {

Statement::Level::Level(Statement& statement) : statement_(statement) {
  if (statement.nesting_ == kMaxNesting) {
    Fail("SQL_LIMIT_EXCEEDED", "The statement and its views nest more than {} deep.", kMaxNesting);
  }
  ++statement.nesting_;
}

void Statement::CountView() {
  if (++views_ > kMaxViewUses) {
    Fail("SQL_LIMIT_EXCEEDED", "The statement uses views more than {} times.", kMaxViewUses);
  }
}

void CheckPlanDepth(int depth) {
  if (depth > kMaxPlanDepth) {
    Fail("SQL_LIMIT_EXCEEDED",
         "The statement stacks more than {} queries, joins and subqueries on each other.",
         kMaxPlanDepth);
  }
}

void CheckSize(const std::string& sql) {
  if (sql.size() > 4 * kMaxStatementBytes) {
    Fail("SQL_LIMIT_EXCEEDED", "The statement is too large once its views and stars are expanded.");
  }
}

}  // namespace bayou::sql::analysis
