// What the names of an expression can mean, and what the expression may contain.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/analysis/attributes.h"
#include "sql/analysis/rows.h"
#include "sql/analysis/statement.h"
#include "sql/syntax/tree.h"

namespace bayou::sql::analysis {

class Grouping;

// Where an expression stands, for errors.
struct Clause {
  std::string_view name;
  std::string_view aggregate_error = "UNSUPPORTED_EXPR_FOR_OPERATOR";
};

// The items of a SELECT so far, which later items and clauses may name.
struct SelectList {
  enum class Reader : uint8_t {
    kLaterItem,  // The input's columns come first.
    kFilter,     // HAVING and QUALIFY: the input's columns come first, if they are grouped.
    kOrderBy,    // The items come first.
  };

  explicit SelectList(Layers& layers) : layers(layers) {}

  // The value of an item. Where repeating its text would be wrong or could snowball, the item is
  // moved into a layer.
  Term Share(size_t position);

  Layers& layers;
  Attributes items;
  AttributeIndex index{items};
  Reader reader = Reader::kLaterItem;
};

// How many names were found in a scope, and how many further out.
struct Usage {
  size_t local = 0;
  size_t outer = 0;
};

// Cheap to copy and change. Whatever is null is not available here.
struct Scope {
  Environment environment;
  const AttributeIndex* columns = nullptr;
  Clause clause;
  // If set, columns can be read only through the keys and aggregates of this grouping.
  Grouping* grouping = nullptr;
  SelectList* select_list = nullptr;
  // Where window functions are computed.
  Layers* windows = nullptr;
  std::span<const ast::NamedWindow> named_windows;
  // The variables of the enclosing lambdas, the innermost last.
  std::span<const Attribute> variables;
  int lambda_depth = 0;
  Usage* usage = nullptr;

  Statement& statement() const { return *environment.statement; }
  Context& context() const { return environment.context(); }
};

// What a name means.
struct Binding {
  enum class Kind : uint8_t { kColumn, kItem, kVariable };

  const Attribute& attribute() const;

  const Scope* scope = nullptr;
  Kind kind = Kind::kColumn;
  size_t position = 0;
  std::vector<std::string> fields;  // To take from the attribute, one inside the other.
};

// Looks in `scope`, then in those around it.
std::optional<Binding> Lookup(NameView name, const Scope& scope);
// The same, but throws UNRESOLVED_COLUMN.
Binding Resolve(NameView name, const Scope& scope);

// The value of a binding. Throws if its scope is grouped and it is not.
Term Read(const Binding& binding);

// Text that is equal for expressions that mean the same, which is how GROUP BY's keys are
// recognised. Their SQL cannot serve, as it has fresh names in it.
std::string Fingerprint(const Binding& binding);
std::string Fingerprint(const ast::Expression& expression, const Scope& scope);

// The name by which `expression` reads a column, or null. A call of window() reads the column
// `window`, which its SELECT adds.
const ast::Name* ColumnName(const ast::Expression& expression);

}  // namespace bayou::sql::analysis
