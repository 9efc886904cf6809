// GROUP BY, with ROLLUP, CUBE and GROUPING SETS spelled out.

#include <utility>
#include <vector>

#include "base/error.h"
#include "sql/syntax/grammar.h"

namespace bayou::sql::grammar {
namespace {

using Set = std::vector<size_t>;
using Sets = std::vector<Set>;

constexpr size_t kMaxSets = 4096;
constexpr size_t kMaxSetSize = 64;

class GroupingReader {
 public:
  explicit GroupingReader(TokenStream& in) : in_(in) {}

  ast::GroupBy Read() {
    std::vector<Sets> analytics;
    Sets plain;
    do {
      if (AtAnalytics()) {
        analytics.push_back(ReadAnalytics());
      } else if (!in_.Accept("( )")) {
        plain.push_back({AddKey(Expression(in_))});
      }
    } while (in_.Accept(","));

    if (!analytics.empty()) {
      grouping_.sets = {Flatten(plain)};
      for (const Sets& sets : analytics) {
        grouping_.sets = Product(grouping_.sets, sets);
      }
    } else if (in_.Accept("WITH ROLLUP")) {
      grouping_.sets = Rollup(plain);
    } else if (in_.Accept("WITH CUBE")) {
      grouping_.sets = Cube(plain);
    } else if (in_.At("GROUPING SETS (")) {
      grouping_.sets = ReadAnalytics();
    }
    return std::move(grouping_);
  }

 private:
  bool AtAnalytics() const { return in_.AtAny({"ROLLUP (", "CUBE (", "GROUPING SETS ("}); }

  size_t AddKey(ast::ExpressionPtr key) {
    grouping_.keys.push_back(std::move(key));
    return grouping_.keys.size() - 1;
  }

  // `()`, `(a, b)` or `a`.
  Set ReadSet() {
    Set set;
    if (in_.Accept("( )")) {
      return set;
    }
    const ast::ExpressionPtr key = Expression(in_);
    const auto* row = std::get_if<ast::Call>(&key->node);
    const bool is_row = row != nullptr && row->function == "struct" &&
                        row->notation == ast::Call::Notation::kOperator;
    for (const ast::ExpressionPtr& part : is_row ? row->arguments : ast::Expressions{key}) {
      set.push_back(AddKey(part));
    }
    return set;
  }

  Sets ReadAnalytics() {
    const TokenStream::Level level(in_);
    const auto read_set = [this](TokenStream&) { return ReadSet(); };
    if (in_.Accept("ROLLUP")) {
      return Rollup(ParenthesizedList(in_, read_set));
    }
    if (in_.Accept("CUBE")) {
      return Cube(ParenthesizedList(in_, read_set));
    }
    in_.Expect("GROUPING SETS (");
    Sets sets;
    do {
      for (Set& set : AtAnalytics() ? ReadAnalytics() : Sets{ReadSet()}) {
        Add(std::move(set), sets);
      }
    } while (in_.Accept(","));
    in_.Expect(")");
    return sets;
  }

  void Add(Set set, Sets& sets) const {
    if (sets.size() == kMaxSets || set.size() > kMaxSetSize) {
      in_.Reject("SQL_LIMIT_EXCEEDED",
                 Format("The limit is {} grouping sets of {} keys", kMaxSets, kMaxSetSize));
    }
    sets.push_back(std::move(set));
  }

  static Set Flatten(const Sets& parts) {
    Set all;
    for (const Set& part : parts) {
      all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  }

  Sets Product(const Sets& left, const Sets& right) const {
    Sets product;
    for (const Set& first : left) {
      for (const Set& second : right) {
        Add(Flatten({first, second}), product);
      }
    }
    return product;
  }

  Sets Rollup(Sets parts) const {
    Sets sets;
    for (; !parts.empty(); parts.pop_back()) {
      Add(Flatten(parts), sets);
    }
    Add({}, sets);
    return sets;
  }

  Sets Cube(const Sets& parts) const {
    Sets sets = {Set{}};
    for (const Set& part : parts) {
      sets = Product(sets, {part, Set{}});
    }
    return sets;
  }

  TokenStream& in_;
  ast::GroupBy grouping_;
};

}  // namespace

ast::GroupBy GroupBy(TokenStream& in) {
  if (in.At("ALL") && !in.AtAny({",", "(", "."}, 1)) {
    in.Next();
    return {.all = true};
  }
  return GroupingReader(in).Read();
}

}  // namespace bayou::sql::grammar
