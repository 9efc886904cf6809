#include "commands/write/source_keys.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "base/skipping.h"
#include "commands/write/column_rules.h"
#include "engine/direct_scan.h"
#include "sql/functions/call.h"
#include "sql/functions/cast.h"

namespace bayou::commands {
namespace {

using Kind = Predicate::Kind;

// A key is described by its values while they are few, and then by ranges.
constexpr size_t kMaxValues = 4096;
constexpr size_t kMaxRanges = 64;

bool IsExactNumber(const DataType& type) {
  return type.is_integral() || type.id() == TypeId::kDecimal;
}

// The column of `relation` that `term` is, if it is no more than that.
std::optional<size_t> WholeColumn(const sql::Term& term, std::span<const sql::Mention> mentions,
                                  const sql::ScopeRelation& relation) {
  if (mentions.size() != 1) return std::nullopt;
  const size_t column = mentions[0].path[0];
  const bool is_whole = term.sql == ColumnTerm(relation.alias, relation.schema, column).sql;
  return is_whole ? std::optional(column) : std::nullopt;
}

std::optional<JoinKey> MakeKey(const ast::Expression& target_side,
                               const ast::Expression& source_side,
                               std::span<const sql::ScopeRelation> scope, Context& context) {
  if (!std::holds_alternative<ast::Reference>(target_side.node)) return std::nullopt;
  const auto column =
      context.analyzer().AnalyzeExpression(target_side, scope, sql::Subqueries::kAllowed);
  const auto value =
      context.analyzer().AnalyzeExpression(source_side, scope, sql::Subqueries::kAllowed);
  const auto is_target = [](const sql::Mention& mention) { return mention.relation == 0; };
  if (column.mentions.size() != 1 || !is_target(column.mentions[0]) || value.has_subquery ||
      std::ranges::any_of(value.mentions, is_target)) {
    return std::nullopt;
  }

  JoinKey key{.target_value = column.term};
  DataType type = DataType::Struct(scope[0].schema);
  for (const size_t position : column.mentions[0].path) {
    const Field field = type.fields()[position];
    key.column.push_back(field.name);
    type = field.type;
  }
  if (type != column.term.type || type.is_nested() || type == TypeId::kVoid) return std::nullopt;

  const auto [left, right] = sql::MakeComparable(column.term, value.term, context.terms());
  if (left.sql == column.term.sql && right.type == type) {
    key.source_value = right;
  } else if (IsExactNumber(type) && IsExactNumber(right.type)) {
    // A number that equals one of the column's survives the way back to its type.
    key.source_value = sql::Cast(right, type, context.terms(), sql::CastMode::kTry);
  } else {
    return std::nullopt;
  }
  key.target_column = WholeColumn(left, column.mentions, scope[0]);
  key.source_column = WholeColumn(key.source_value, value.mentions, scope[1]);
  return key;
}

// The rows of the least and the greatest value, unless all are NULL.
template <typename Less>
std::optional<std::pair<size_t, size_t>> FindExtremes(const Column& column, Less less) {
  std::optional<std::pair<size_t, size_t>> extremes;
  for (size_t row = 0; row < column.size; ++row) {
    if (column.IsNull(row)) continue;
    if (!extremes) extremes = {row, row};
    if (less(row, extremes->first)) extremes->first = row;
    if (less(extremes->second, row)) extremes->second = row;
  }
  return extremes;
}

std::optional<std::pair<size_t, size_t>> FindExtremes(const Column& column) {
  if (HasOffsets(column.type)) {
    return FindExtremes(
        column, [&](size_t a, size_t b) { return column.StringAt(a) < column.StringAt(b); });
  }
  const auto among = [&](auto numbers) {
    return FindExtremes(column, [&](size_t a, size_t b) { return numbers[a] < numbers[b]; });
  };
  const size_t integer_width = column.type.is_floating() ? 0 : ValueWidth(column.type);
  if (integer_width == sizeof(int32_t)) return among(column.values.As<int32_t>());
  if (integer_width == sizeof(int64_t)) return among(column.values.As<int64_t>());
  return FindExtremes(column, [&](size_t a, size_t b) {
    return ValueLess()(column.ValueAt(a), column.ValueAt(b));
  });
}

std::string_view BytesAt(const Column& column, size_t row) {
  const size_t width = ValueWidth(column.type);
  if (width == 0) return column.StringAt(row);
  return AsText(column.values.bytes().subspan(row * width, width));
}

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;  // NOLINT(readability-identifier-naming)
};

// What one key of the source may be.
class KeyValues {
 public:
  void Add(const Column& column) {
    has_null_ = has_null_ || column.CountNulls() > 0;
    if (const auto extremes = FindExtremes(column)) {
      ranges_.emplace_back(column.ValueAt(extremes->first), column.ValueAt(extremes->second));
    }
    for (size_t row = 0; row < column.size && !is_many(); ++row) {
      if (column.IsNull(row) || seen_.contains(BytesAt(column, row))) continue;
      seen_.emplace(BytesAt(column, row));
      values_.insert(column.ValueAt(row));
    }
  }

  void Add(KeyValues other) {
    has_null_ = has_null_ || other.has_null_;
    values_.merge(other.values_);
    std::ranges::move(other.ranges_, std::back_inserter(ranges_));
  }

  Predicate ToPredicate(const JoinKey& key) {
    Predicate any{Kind::kOr};
    if (has_null_ && key.matches_null) any.children.push_back({Kind::kIsNull, key.column});
    if (!is_many()) {
      any.children.push_back({Kind::kIn, key.column, {values_.begin(), values_.end()}});
      return any;
    }
    const std::vector<Range> ranges = DisjointRanges();
    const size_t step = (ranges.size() + kMaxRanges - 1) / kMaxRanges;
    for (size_t first = 0; first < ranges.size(); first += step) {
      const Value& last = ranges[std::min(first + step, ranges.size()) - 1].second;
      any.children.push_back(Both({Kind::kGreaterOrEqual, key.column, {ranges[first].first}},
                                  {Kind::kLessOrEqual, key.column, {last}}));
    }
    return any;
  }

 private:
  using Range = std::pair<Value, Value>;

  bool is_many() const { return values_.size() > kMaxValues; }

  std::vector<Range> DisjointRanges() {
    std::ranges::sort(ranges_, ValueLess(), &Range::first);
    std::vector<Range> disjoint;
    for (Range& range : ranges_) {
      if (disjoint.empty() || Compare(disjoint.back().second, range.first) < 0) {
        disjoint.push_back(std::move(range));
      } else if (Compare(disjoint.back().second, range.second) < 0) {
        disjoint.back().second = std::move(range.second);
      }
    }
    return disjoint;
  }

  bool has_null_ = false;
  std::set<Value, ValueLess> values_;
  // The bytes of those that were added one by one, which are quicker to look up.
  std::unordered_set<std::string, TextHash, std::equal_to<>> seen_;
  std::vector<Range> ranges_;  // One for each batch.
};

struct Totals {
  int64_t rows = 0;
  size_t bytes = 0;
  std::vector<KeyValues> keys;
};

class KeySink final : public engine::Sink {
 public:
  KeySink(Totals& totals, std::mutex& mutex) : totals_(totals), mutex_(mutex) {
    own_.keys.resize(totals.keys.size());
  }

  void Add(Batch& rows, size_t) override {
    own_.rows += static_cast<int64_t>(rows.size);
    own_.bytes += rows.ByteSize();
    for (size_t i = 0; i < own_.keys.size(); ++i) {
      own_.keys[i].Add(rows.columns[i]);
    }
  }

  void Finish() override {
    const std::lock_guard lock(mutex_);
    totals_.rows += own_.rows;
    totals_.bytes += own_.bytes;
    for (size_t i = 0; i < own_.keys.size(); ++i) {
      totals_.keys[i].Add(std::move(own_.keys[i]));
    }
  }

 private:
  Totals& totals_;
  std::mutex& mutex_;
  Totals own_;
};

}  // namespace

std::vector<JoinKey> FindJoinKeys(const ast::ExpressionPtr& condition,
                                  std::span<const sql::ScopeRelation> scope, Context& context) {
  std::vector<JoinKey> keys;
  for (const ast::ExpressionPtr& conjunct : ast::Conjuncts(condition)) {
    const auto* call = std::get_if<ast::Call>(&conjunct->node);
    if (call == nullptr || call->arguments.size() != 2) continue;
    if (call->function != "=" && call->function != "==" && call->function != "<=>") continue;

    std::optional<JoinKey> key = MakeKey(*call->arguments[0], *call->arguments[1], scope, context);
    if (!key) key = MakeKey(*call->arguments[1], *call->arguments[0], scope, context);
    if (!key) continue;
    key->matches_null = call->function == "<=>";
    keys.push_back(std::move(*key));
  }
  return keys;
}

SourceSummary SummarizeSource(const std::shared_ptr<const engine::Source>& source,
                              std::span<const JoinKey> keys, Context& context) {
  std::string items;
  Schema schema;
  std::vector<size_t> columns;
  for (const JoinKey& key : keys) {
    items += key.source_value.sql + ", ";
    schema.push_back({"", key.source_value.type});
    if (key.source_column) columns.push_back(*key.source_column);
  }
  Totals totals{.keys = std::vector<KeyValues>(keys.size())};
  std::mutex mutex;
  const auto make_sink = [&] { return std::make_unique<KeySink>(totals, mutex); };
  if (columns.size() == keys.size()) {
    engine::ScanDirectly(*source, columns, make_sink, context.workers());
  } else {
    context.Run(Format("SELECT {}true FROM {} s", items, context.Scan(source)), std::move(schema),
                engine::RowOrder::kAny, make_sink);
  }

  SourceSummary summary{totals.rows, totals.bytes, {totals.rows == 0 ? Kind::kOr : Kind::kTrue}};
  for (size_t i = 0; i < keys.size(); ++i) {
    summary.matches = Both(std::move(summary.matches), totals.keys[i].ToPredicate(keys[i]));
  }
  return summary;
}

}  // namespace bayou::commands
