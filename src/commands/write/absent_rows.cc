#include "commands/write/absent_rows.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "commands/write/keys.h"
#include "delta/column_metadata.h"
#include "engine/key_scan.h"

namespace bayou::commands {
namespace {

using engine::SourcePtr;

// The candidates are the new rows as they would be stored: their keys, and then the other columns
// that the statement gives.
class AbsentRows {
 public:
  AbsentRows(const RowPlan& plan, std::span<const std::string> keys, TableWrite& write)
      : plan_(plan),
        given_(plan.actions[0].values),
        write_(write),
        context_(write.context()),
        table_(write.definition().schema()),
        key_count_(keys.size()) {
    for (const std::string& key : keys) {
      AddKey(sql::ResolveAssignmentTarget({key}, {.schema = table_})[0]);
    }
    for (size_t i = 0; i < table_.size(); ++i) {
      if (given_[i] && std::ranges::count(columns_, i) == 0) columns_.push_back(i);
    }
  }

  MergedRows Insert(const SourcePtr& rows) {
    SourcePtr candidates = PickCandidates(rows);
    if (!candidates) candidates = context_.Materialize(SelectCandidates(), Fields(columns_.size()));

    // Plain equality joins faster, and most sources need nothing else.
    const engine::KeyCounts keys =
        engine::CountKeys(*candidates, key_count_,
                          context_.resources().database->limits().memory_bytes, context_.workers())
            .value_or(engine::KeyCounts{.has_repeats = true, .has_nulls = true});
    if (keys.has_repeats && !context_.explains()) candidates = WithoutRepeats(candidates);
    return MergeRows(Clauses(keys.has_nulls ? "<=>" : "="), candidates, write_);
  }

 private:
  void AddKey(size_t column) {
    const Field& field = table_[column];
    CheckKeyType(field);
    if (std::ranges::count(columns_, column) > 0) {
      Fail("COLUMN_ALREADY_EXISTS", "IF NOT EXISTS lists {} twice.", SpellName(field.name));
    }
    if (!given_[column] && delta::IdentityOf(field)) {
      Fail("UNSUPPORTED_FEATURE", "The key {} would be new in every row, as it is an identity.",
           SpellName(field.name));
    }
    columns_.push_back(column);
  }

  Schema Fields(size_t count) const {
    Schema fields;
    for (const size_t column : std::span(columns_).first(count)) {
      fields.push_back({table_[column].name, table_[column].type});
    }
    return fields;
  }

  sql::Term Stored(const sql::Term& value, size_t column) const {
    return AsStored(value, write_.definition(), column, context_.terms());
  }

  // Null unless every value is a column of `rows`, as it is.
  SourcePtr PickCandidates(const SourcePtr& rows) const {
    std::vector<size_t> picked;
    for (size_t i = 0; rows && i < columns_.size() && given_[columns_[i]]; ++i) {
      const std::string value = Stored(*given_[columns_[i]], columns_[i]).sql;
      for (size_t position = 0; position < rows->schema().size(); ++position) {
        if (value == ColumnTerm(kSelected, rows->schema(), position).sql &&
            rows->schema()[position].type == table_[columns_[i]].type) {
          picked.push_back(position);
        }
      }
    }
    return picked.size() == columns_.size() ? engine::PickColumns(rows, picked) : nullptr;
  }

  // A key that the statement leaves out has its default, or is generated from the other columns.
  std::string SelectCandidates() const {
    std::vector<std::string> inner;
    for (size_t i = 0; i < table_.size(); ++i) {
      const sql::Term value = given_[i] ? *given_[i] : DefaultOf(table_[i], context_);
      inner.push_back(Format("{} AS c{}", Stored(value, i).sql, i));
    }
    std::vector<std::string> outer;
    for (const size_t column : columns_) {
      const Field& field = table_[column];
      outer.push_back(!given_[column] && IsGenerated(field)
                          ? Stored(GenerationOf(field, table_, kNewRow, context_).term, column).sql
                          : ColumnTerm(kNewRow, table_, column).sql);
    }
    return Format("SELECT {} FROM (SELECT {} FROM {}) {}", Join(outer, ", "), Join(inner, ", "),
                  plan_.from, kNewRow);
  }

  // Joins `s` to `other`, whose keys are in the columns `position`.
  template <typename Position>
  std::string SameKeys(const std::string& other, Position position) const {
    std::vector<std::string> equalities;
    for (size_t i = 0; i < key_count_; ++i) {
      equalities.push_back(Format("s.c{} IS NOT DISTINCT FROM {}.c{}", i, other, position(i)));
    }
    return Join(equalities, " AND ");
  }

  // Null if there are none.
  SourcePtr FindRepeatedKeys(const SourcePtr& rows) const {
    SourcePtr repeated =
        context_.Materialize(Format("SELECT {0} FROM {1} GROUP BY {0} HAVING count(*) > 1",
                                    ListColumns(key_count_), context_.Scan(rows)),
                             Fields(key_count_));
    return repeated->EstimateRows() > 0 ? repeated : nullptr;
  }

  // Whole rows are compared only where their keys repeat.
  SourcePtr WithoutRepeats(const SourcePtr& candidates) const {
    const SourcePtr repeated = FindRepeatedKeys(candidates);
    if (!repeated) return candidates;

    const auto select = [&](std::string_view items, std::string_view join) {
      return context_.Materialize(
          Format("SELECT {} FROM {} s {} JOIN {} r ON {}", items, context_.Scan(candidates), join,
                 context_.Scan(repeated), SameKeys("r", std::identity())),
          Fields(columns_.size()));
    };
    const SourcePtr distinct = select("DISTINCT s.*", "SEMI");
    if (const SourcePtr ambiguous = FindRepeatedKeys(distinct)) CheckPresent(ambiguous);
    return engine::Concatenate({select("s.*", "ANTI"), distinct});
  }

  void CheckPresent(const SourcePtr& ambiguous) const {
    const Schema keys = Fields(key_count_);
    Target target(write_, "");
    const SourcePtr absent = context_.Materialize(
        Format("SELECT s.* FROM {} s ANTI JOIN {} t ON {} LIMIT 1", context_.Scan(ambiguous),
               target.Scan(SummarizeColumns(ambiguous, keys, 0, context_)),
               SameKeys("t", [&](size_t i) { return columns_[i]; })),
        keys);
    if (absent->EstimateRows() == 0) return;
    Fail("INSERT_AMBIGUOUS_KEY",
         "Different source rows have {}, which {} lacks. Keep one row for each key, for example "
         "with row_number().",
         SpellFirstRow(context_.Scan(absent), keys, context_), write_.table().place.ToString());
  }

  std::string Clauses(std::string_view equals) const {
    const size_t old_columns = write_.table().definition().schema().size();
    std::vector<std::string> on;
    std::vector<std::string> names;
    std::vector<std::string> values;
    for (size_t i = 0; i < columns_.size(); ++i) {
      const std::string name = TargetName(table_[columns_[i]].name);
      if (i < key_count_) {
        on.push_back(Format("{} {} s.c{}", columns_[i] < old_columns ? name : "NULL", equals, i));
      }
      if (!given_[columns_[i]] && IsGenerated(table_[columns_[i]])) continue;
      names.push_back(name);
      values.push_back(Format("s.c{}", i));
    }
    return Format("ON {} WHEN NOT MATCHED THEN INSERT ({}) VALUES ({})", Join(on, " AND "),
                  Join(names, ", "), Join(values, ", "));
  }

  const RowPlan& plan_;
  const std::vector<std::optional<sql::Term>>& given_;
  TableWrite& write_;
  Context& context_;
  const Schema table_;
  const size_t key_count_;
  std::vector<size_t> columns_;  // The table's, for each of the candidates'.
};

}  // namespace

MergedRows InsertAbsentRows(const RowPlan& plan, const SourcePtr& rows,
                            std::span<const std::string> keys, TableWrite& write) {
  return AbsentRows(plan, keys, write).Insert(rows);
}

}  // namespace bayou::commands
