#include "commands/cdc/write_changes.h"

#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "engine/spooled_source.h"

namespace bayou::commands::cdc {
namespace {

// A column of the table, and the column of the changes that sets it.
struct Mapping {
  size_t table = 0;
  size_t change = 0;
};

std::string HasAction(std::string_view alias, Change::Action action) {
  return Format("{}.c{} = {}", alias, +Change::kAction, static_cast<int>(action));
}

class ChangeWriter {
 public:
  ChangeWriter(const Decisions::Result& decided, const Shape& shape, TableWrite& write)
      : decided_(decided),
        shape_(shape),
        write_(write),
        table_(write.definition().schema()),
        changes_(engine::MakeSpooledSource(Change::Columns(shape), write.context().spool(),
                                           decided.changes)),
        interval_(Change::kFirstValue + shape.columns.size()) {
    for (size_t i = 0; i < shape.columns.size(); ++i) {
      mappings_.push_back({shape.columns[i].position, Change::kFirstValue + i});
    }
    if (shape.keeps_history) {
      mappings_.push_back({*FindField(table_, kStartColumn), interval_ + Change::kStart});
      mappings_.push_back({*FindField(table_, kEndColumn), interval_ + Change::kEnd});
    }
  }

  MergedRows InsertIntoNewTable() {
    Context& context = write_.context();
    Action insert{Action::Kind::kInsert, std::vector<std::optional<sql::Term>>(table_.size())};
    for (const Mapping& column : mappings_) {
      insert.values[column.table] = ColumnTerm(kSelected, changes_->schema(), column.change);
    }
    const RowPlan plan{.from = Format("{} {} WHERE {}", context.Scan(changes_), kSelected,
                                      HasAction(kSelected, Change::Action::kUpsert)),
                       .actions = {std::move(insert)}};
    write_.Start(false);
    return {ChangeRows(plan, nullptr, write_)};
  }

  MergedRows Merge(bool truncates) {
    std::vector<std::string> names;
    std::vector<std::string> values;
    for (const Mapping& column : mappings_) {
      names.push_back(TargetName(table_[column.table].name));
      values.push_back(Format("s.c{}", column.change));
    }
    const std::string assignments = Assignments();
    return MergeRows(
        Format("ON {} WHEN MATCHED AND {} THEN DELETE {} "
               "WHEN NOT MATCHED AND {} THEN INSERT ({}) VALUES ({})",
               Condition(truncates), HasAction("s", Change::Action::kDelete),
               assignments.empty() ? "" : "WHEN MATCHED THEN UPDATE SET " + assignments,
               HasAction("s", Change::Action::kUpsert), Join(names, ", "), Join(values, ", ")),
        changes_, write_);
  }

 private:
  // A column that this very statement adds cannot be named.
  std::string OldValue(size_t column) const {
    const bool is_old = column < write_.table().definition().schema().size();
    return is_old ? TargetName(table_[column].name) : "NULL";
  }

  std::string Condition(bool truncates) const {
    std::vector<std::string> equalities;
    for (const Mapping& key : std::span(mappings_).first(shape_.key_count)) {
      equalities.push_back(
          Format("{} {} s.c{}", OldValue(key.table), truncates ? "<=>" : "=", key.change));
    }
    if (shape_.keeps_history) {
      equalities.push_back(Format("{} <=> s.c{}", OldValue(mappings_[shape_.columns.size()].table),
                                  interval_ + Change::kStart));
      equalities.push_back(
          Format("{} <=> s.c{}", OldValue(mappings_.back().table), interval_ + Change::kOldEnd));
    }
    return Join(equalities, " AND ");
  }

  std::string Assignments() const {
    std::vector<std::string> assignments;
    const auto assign = [&](const Mapping& column, const std::string& value) {
      assignments.push_back(Format("{} = {}", TargetName(table_[column.table].name), value));
    };
    for (size_t i = shape_.key_count; i < shape_.columns.size() && decided_.updates_values; ++i) {
      const Mapping& column = mappings_[i];
      const std::string value = Format("s.c{}", column.change);
      assign(column, decided_.keeps_values
                         ? Format("if(substr(s.c{}, {}, 1) = '1', {}, {})", +Change::kKeeps, i + 1,
                                  OldValue(column.table), value)
                         : value);
    }
    if (shape_.keeps_history) assign(mappings_.back(), Format("s.c{}", mappings_.back().change));
    return Join(assignments, ", ");
  }

  const Decisions::Result& decided_;
  const Shape& shape_;
  TableWrite& write_;
  const Schema table_;
  const std::shared_ptr<const engine::Source> changes_;
  const size_t interval_;  // Where the changes have it.
  std::vector<Mapping> mappings_;
};

}  // namespace

MergedRows WriteChanges(const Decisions::Result& decided, const Shape& shape, bool truncates,
                        TableWrite& write) {
  if (decided.changes.empty()) return {};
  ChangeWriter writer(decided, shape, write);
  return write.table().snapshot ? writer.Merge(truncates) : writer.InsertIntoNewTable();
}

}  // namespace bayou::commands::cdc
