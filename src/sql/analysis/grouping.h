#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sql/analysis/rows.h"
#include "sql/analysis/scope.h"

namespace bayou::sql::analysis {

// The aggregation of one SELECT. It becomes a query of its own under the select list, so that keys
// and aggregates are plain columns to every expression above it.
class Grouping {
 public:
  // `has_sets` is for ROLLUP, CUBE and GROUPING SETS. `ungrouped_error` is the class for reading
  // a column that is no key.
  Grouping(Statement& statement, bool has_sets, std::string_view ungrouped_error)
      : statement_(statement), has_sets_(has_sets), ungrouped_error_(ungrouped_error) {}

  // Each returns the position of the key, which is an earlier one if that is the same.
  size_t AddKey(const ast::Expression& expression, const Scope& input);
  size_t AddKey(std::string fingerprint, const Term& value);
  void AddSet(std::vector<size_t> keys) { sets_.push_back(std::move(keys)); }

  // Null if there is no such key.
  const Term* FindKey(const std::string& fingerprint) const;
  const Term* FindKey(const ast::Expression& expression, const Scope& scope) const;

  // Returns the column that holds `aggregate`.
  Term AddAggregate(const Term& aggregate);

  // grouping() or grouping_id(). `input` is the scope before the grouping.
  Term GroupingBits(const ast::Call& call, const Scope& input);

  // Replaces `rows` by their groups. Their attributes are left for the caller to replace.
  void StackOn(Rows& rows);

  std::string_view ungrouped_error() const { return ungrouped_error_; }

  // Under PIVOT, the rows that aggregates see.
  std::optional<Term> filter;

 private:
  struct Key {
    Term input;
    Term output;
  };

  std::string GroupByClause() const;

  Statement& statement_;
  const bool has_sets_;
  const std::string_view ungrouped_error_;
  Layers key_inputs_{statement_};
  std::vector<Key> keys_;
  std::unordered_map<std::string, size_t> key_positions_;
  // Only an expression as high as a key is worth a fingerprint.
  std::set<int> key_heights_;
  std::vector<std::vector<size_t>> sets_;
  std::vector<std::string> outputs_;
  std::unordered_map<std::string, Term> aggregates_;
};

// `value` as GROUP BY and DISTINCT give it back: -0.0 is 0.0.
Term Normalized(const Term& value);

// Whether `expression` aggregates its query's rows. A window function does not.
bool HasAggregate(const ast::Expression& expression);

}  // namespace bayou::sql::analysis
