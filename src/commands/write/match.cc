#include "commands/write/match.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "base/heap.h"
#include "base/row_list.h"
#include "commands/write/key_join.h"
#include "commands/write/not_null.h"

namespace bayou::commands {
namespace {

using Fate = FileChanges::Fate;

// A thread hands its changes over once they take this much, a row counting as some bytes more.
constexpr size_t kFlushBytes = 4 << 20;
constexpr size_t kBytesPerChange = 64;
// Rows in the source's order fall on all files at once. They wait for this much for each file.
constexpr size_t kFlushBytesPerFile = 256 << 10;
constexpr int64_t kManyRows = 1 << 20;

// Rows of the target.
struct Positions {
  size_t size() const { return rows.size(); }

  bool IsSorted() const {
    for (size_t i = 1; i < size(); ++i) {
      if (std::pair(files[i], rows[i]) < std::pair(files[i - 1], rows[i - 1])) return false;
    }
    return true;
  }

  std::vector<int64_t> files;
  std::vector<int64_t> rows;
};

// What the threads of one Match share.
struct Matching {
  const RowPlan& plan;
  const RowQuery& query;
  ChangedFiles* target;
  Repeats repeats;
  Outputs& outputs;
  store::Spool& spool;
  std::mutex mutex;
  std::vector<int64_t> rows_by_number;  // From action number 0.
};

class MatchSink final : public engine::Sink {
 public:
  MatchSink(Matching& matching, size_t flush_bytes)
      : shared_(matching),
        flush_bytes_(flush_bytes),
        table_(*matching.outputs.plan().table),
        outputs_(matching.outputs),
        counts_(matching.rows_by_number.size()) {
    const std::vector<size_t>& carried = shared_.query.carried_columns;
    for (const size_t column : shared_.query.updated_columns) {
      updated_slots_.push_back(std::ranges::find(carried, column) - carried.begin());
      new_values_.columns.emplace_back(table_.schema()[column].type);
    }
  }

  void Add(Batch& rows, size_t) override {
    // The control columns step aside, so that the values can be passed on as they are.
    const auto first_control = rows.columns.begin() + std::ssize(shared_.query.carried_columns);
    control_.assign(std::make_move_iterator(first_control),
                    std::make_move_iterator(rows.columns.end()));
    rows.columns.erase(first_control, rows.columns.end());

    Classify(rows.size);
    if (!inserted_rows_.empty()) Insert(rows);
    for (size_t i = 0; i < updated_slots_.size(); ++i) {
      new_values_.columns[i].AppendRows(rows.columns[updated_slots_[i]], updated_rows_);
    }
    new_values_.size += updated_rows_.size();
    const size_t changes = deleted_.size() + updated_.size() + left_.size();
    if (new_values_.ByteSize() + changes * kBytesPerChange >= flush_bytes_) Flush();
    std::ranges::move(control_, std::back_inserter(rows.columns));
  }

  void Finish() override {
    Flush();
    const std::lock_guard lock(shared_.mutex);
    std::ranges::transform(counts_, shared_.rows_by_number, shared_.rows_by_number.begin(),
                           std::plus());
  }

 private:
  void Classify(size_t count) {
    inserted_rows_.clear();
    updated_rows_.clear();
    const auto numbers = control_[RowQuery::kAction].values.As<int32_t>();
    for (uint32_t i = 0; i < count; ++i) {
      ++counts_[numbers[i]];
      if (numbers[i] == 0) {
        AddPosition(i, left_);
        continue;
      }
      switch (shared_.plan.actions[numbers[i] - 1].kind) {
        case Action::Kind::kInsert:
          inserted_rows_.push_back(i);
          break;
        case Action::Kind::kDelete:
          AddPosition(i, deleted_);
          break;
        case Action::Kind::kUpdate:
          AddPosition(i, updated_);
          updated_rows_.push_back(i);
          break;
      }
    }
  }

  void AddPosition(size_t i, Positions& positions) const {
    positions.files.push_back(control_[RowQuery::kFile].values.As<int64_t>()[i]);
    positions.rows.push_back(control_[RowQuery::kRow].values.As<int64_t>()[i]);
  }

  void Insert(Batch& rows) {
    Batch some;
    if (inserted_rows_.size() < rows.size) {
      some = rows.EmptyCopy();
      some.AppendRows(rows, inserted_rows_);
    }
    Batch& inserted = some.size > 0 ? some : rows;
    CheckNotNull(table_, shared_.query.carried_columns, inserted);
    outputs_.Insert(inserted);
  }

  void Flush() {
    CheckNotNull(table_, shared_.query.updated_columns, new_values_);
    HandOver(deleted_, Fate::kDeleted);
    HandOver(left_, Fate::kLeft);
    HandOver(updated_, Fate::kUpdated);
    new_values_.Clear();
  }

  // Gives each file its share of `positions`, in the order of its rows.
  void HandOver(Positions& positions, Fate fate) {
    std::vector<uint32_t> order(positions.size());
    std::iota(order.begin(), order.end(), 0);
    const bool sorted = positions.IsSorted();
    if (!sorted) {
      SortRows(order, positions.rows);
      SortRows(order, positions.files);
    }

    std::vector<int64_t> rows;
    for (size_t first = 0; first < order.size(); first += rows.size()) {
      const int64_t file = positions.files[order[first]];
      rows.clear();
      for (size_t i = first; i < order.size() && positions.files[order[i]] == file; ++i) {
        rows.push_back(positions.rows[order[i]]);
      }

      FileChanges& changes = shared_.target->ChangesOf(file);
      const std::optional<int64_t> repeated = changes.Claim(rows, fate);
      if (repeated && shared_.repeats == Repeats::kRefused) throw RepeatedRow{file, *repeated};
      if (fate != Fate::kUpdated) continue;

      Batch values = new_values_.EmptyCopy();
      if (sorted) {
        values.AppendRange(new_values_, first, rows.size());
      } else {
        values.AppendRows(new_values_, std::span(order).subspan(first, rows.size()));
      }
      changes.AddValues(rows, std::move(values), shared_.spool);
    }
    positions.files.clear();
    positions.rows.clear();
  }

  Matching& shared_;
  const size_t flush_bytes_;
  const delta::Definition& table_;
  Outputs::Lease outputs_;
  std::vector<int64_t> counts_;
  std::vector<size_t> updated_slots_;  // Where the query has the updated columns.

  // About the current batch.
  std::vector<Column> control_;
  std::vector<uint32_t> inserted_rows_;
  std::vector<uint32_t> updated_rows_;

  // Not yet handed over. `new_values_` has a row for each of `updated_`.
  Positions deleted_;
  Positions left_;
  Positions updated_;
  Batch new_values_;
};

}  // namespace

std::vector<int64_t> Match(const RowPlan& plan, const RowQuery& query, ChangedFiles* target,
                           Repeats repeats, Outputs& outputs, Context& context) {
  Matching matching{plan, query, target, repeats, outputs, *context.spool()};
  matching.rows_by_number.resize(plan.actions.size() + 1);
  const auto make_scattering_sink = [&] {
    const size_t wanted = target->file_count() * kFlushBytesPerFile;
    const size_t allowed = context.resources().memory_limit / 16 / context.workers().thread_count();
    return std::make_unique<MatchSink>(matching, std::max(kFlushBytes, std::min(wanted, allowed)));
  };
  if (plan.key_join == nullptr ||
      !RunKeyJoin(*plan.key_join, query, make_scattering_sink, context)) {
    context.Run(query.sql, query.schema, engine::RowOrder::kAny,
                [&] { return std::make_unique<MatchSink>(matching, kFlushBytes); });
  }
  // What a large join has freed is of no use to the threads that apply its changes.
  const int64_t rows = std::reduce(matching.rows_by_number.begin(), matching.rows_by_number.end());
  if (target != nullptr && rows >= kManyRows) ReturnFreeMemory();
  return {matching.rows_by_number.begin() + 1, matching.rows_by_number.end()};
}

}  // namespace bayou::commands
