// The columns of a relation, and how names find them.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sql/analyzer.h"
#include "sql/functions/term.h"
#include "sql/syntax/tree.h"

namespace bayou::sql::analysis {

using NameView = std::span<const std::string>;

enum class Visibility : uint8_t {
  kVisible,
  kHidden,         // Left out of every `*`, like _metadata.
  kQualifiedOnly,  // A key that a USING join has merged: `t.key` and `t.*` still reach it.
};

struct Attribute {
  Term term;  // Its `name` is the column's.
  std::shared_ptr<const ast::Name> qualifier;
  Visibility visibility = Visibility::kVisible;
  // Set if the column belongs to a ScopeRelation.
  std::optional<Mention> origin;

  bool visible() const { return visibility == Visibility::kVisible; }
  // Whether `prefix` is a tail of the qualifier.
  bool AnswersTo(NameView prefix) const;
};

using Attributes = std::vector<Attribute>;

// A term for a DuckDB column called `sql`, which holds the values of `term`.
Term Stored(std::string sql, const Term& term);

// The attributes of a table, whose columns DuckDB calls `names`.
Attributes TableAttributes(const Schema& schema, NameView names, const ast::Name& qualifier,
                           size_t hidden_columns, Context& context);

// Gives new names to the visible attributes, if `names` has any. Hidden ones are dropped then.
void Rename(Attributes& attributes, NameView names);

// Finds attributes in constant time. The list may grow, but must not change otherwise.
class AttributeIndex {
 public:
  explicit AttributeIndex(const Attributes& attributes) : attributes_(attributes) {}

  struct Match {
    size_t position = 0;
    NameView fields;  // What is left of the name after the column.
  };

  // As in Spark, the longest qualifier wins, and visible columns come before hidden ones.
  std::optional<Match> Find(NameView name,
                            std::string_view ambiguity_class = "AMBIGUOUS_REFERENCE") const;

  const Attributes& attributes() const { return attributes_; }

 private:
  std::optional<size_t> FindColumn(NameView name, bool visible,
                                   std::string_view ambiguity_class) const;

  const Attributes& attributes_;
  // From folded names. It is filled on demand, since `SELECT *` looks nothing up.
  mutable std::unordered_multimap<std::string, size_t> positions_;
};

// `a`.`b c`, for a message.
std::string Quoted(NameView name);
std::string Quoted(std::string_view name);

// Throws UNRESOLVED_COLUMN, and suggests the nearest of `candidates`.
[[noreturn]] void FailUnresolved(NameView name, const Attributes& candidates);

}  // namespace bayou::sql::analysis
