// A FROM clause under construction.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/analysis/attributes.h"
#include "sql/analysis/statement.h"

namespace bayou::sql::analysis {

struct Rows {
  // A FROM item that only picks columns, and what those are called in it.
  struct Origin {
    std::string from;
    PickedColumns picked;
    std::vector<std::string> names;
  };

  std::string from;   // Empty for the one row of a SELECT without FROM.
  std::string where;  // Empty between relations: Seal moves it into `from`.
  Attributes attributes;
  bool is_join = false;
  int depth = 0;
  std::optional<Origin> origin;  // What `from` was at first.

  void Filter(const Term& condition);
  // SELECT `list` FROM ... WHERE ...
  std::string Select(std::string_view list) const;
  // Replaces the rows by `SELECT list FROM them suffix`.
  void Wrap(std::string_view list, std::string_view suffix = "");
  void Seal();

  // What `SELECT items` from these rows picks, if they are still their origin and it does no more.
  std::optional<PickedColumns> Pick(const Attributes& items) const;
};

// Makes a FROM item with positional columns, which has no alias yet, into rows with unique names.
// `block` describes the columns; their names and qualifiers are kept.
Rows Expose(std::string_view from, const Block& block, Statement& statement);
Rows Expose(const Block& block, Statement& statement);
Rows Expose(const Source& source, Statement& statement);

// `SELECT term AS c0, ... FROM rows`, with `modifier` after SELECT.
Block Project(const Rows& rows, Attributes attributes, std::string_view modifier = "");

// Columns that are computed before the select list: windows, generators, and values that are used
// twice. They are stacked in as few `SELECT *, ...` as their dependencies allow.
class Layers {
 public:
  explicit Layers(Statement& statement) : statement_(statement) {}

  // Returns the column that holds `term`.
  Term Add(const Term& term);
  // `term`, or its column if it is not deterministic, which DuckDB's windows refuse.
  Term Settle(const Term& term) { return term.deterministic ? term : Add(term); }
  // Repeats each row for each element of `arrays`, which have one length. Returns the elements.
  std::vector<Term> Unnest(const std::vector<Term>& arrays);

  // Whether `term` reads one of these columns.
  bool Feed(const Term& term) const;

  void StackOn(Rows& rows) const;

 private:
  struct Layer {
    std::string list = "*";
    std::vector<std::string> names;
    bool open = true;

    bool Feeds(const Term& term) const;
  };

  Term AddToTop(const std::string& sql, const Term& like);

  Statement& statement_;
  std::vector<Layer> layers_;
};

}  // namespace bayou::sql::analysis
