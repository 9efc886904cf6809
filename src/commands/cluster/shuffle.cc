#include "commands/cluster/shuffle.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "commands/cluster/shared_source.h"
#include "commands/cluster/task_rows.h"

namespace bayou::commands::cluster {
namespace {

using Content = Parcel::Content;
using Fate = FileChanges::Fate;

// The scheduler's cost is by the message, and it holds several of them at once.
constexpr size_t kParcelBytes = 1 << 20;

// Takes rows whose last column is the task that they go to.
class ScatteringSink final : public engine::Sink {
 public:
  ScatteringSink(Attempt& attempt, Content content, const Schema& schema)
      : attempt_(attempt), content_(content), waiting_(schema) {
    const Context& context = attempt.context();
    flush_bytes_ =
        std::min(kParcelBytes * attempt.task().next_stage_size,
                 context.resources().memory_limit / 8 / context.workers().thread_count());
  }

  void Add(Batch& rows, size_t) override {
    waiting_.AppendRange(rows, 0, rows.size);
    if (waiting_.ByteSize() >= flush_bytes_) Finish();
  }

  void Finish() override {
    std::vector<std::vector<uint32_t>> members(attempt_.task().next_stage_size);
    const auto tasks = waiting_.columns.back().values.As<int32_t>();
    for (uint32_t row = 0; row < waiting_.size; ++row) {
      members[tasks[row]].push_back(row);
    }
    for (int32_t task = 0; task < std::ssize(members); ++task) {
      if (members[task].empty()) continue;
      Parcel parcel{content_};
      parcel.rows.size = members[task].size();
      for (const Column& column : std::span(waiting_.columns).first(waiting_.columns.size() - 1)) {
        parcel.rows.columns.emplace_back(column.type).AppendRows(column, members[task]);
      }
      attempt_.outbox().Send(task, std::move(parcel));
    }
    waiting_.Clear();
  }

 private:
  Attempt& attempt_;
  const Content content_;
  size_t flush_bytes_ = 0;
  Batch waiting_;
};

// Gathers changes of one kind, file after file, into parcels for the files' owners.
class ChangeSender {
 public:
  ChangeSender(Attempt& attempt, Content content) : attempt_(attempt), parcel_{content} {}

  void Add(int64_t file, Updates changes) {
    const std::vector<int64_t>& first_files = attempt_.work().join->first_files;
    const int32_t owner = std::ranges::upper_bound(first_files, file) - first_files.begin() - 1;
    if (owner != owner_ || parcel_.rows.ByteSize() >= kParcelBytes) Flush();
    owner_ = owner;

    Batch& rows = changes.values;
    rows.size = changes.rows.size();
    rows.columns.push_back(Column::Repeat(TypeId::kLong, file, rows.size));
    Column& positions = rows.columns.emplace_back(TypeId::kLong);
    std::ranges::copy(changes.rows, positions.values.Extend<int64_t>(rows.size));
    positions.AppendNullFlags(nullptr, rows.size);
    if (parcel_.rows.size == 0) {
      parcel_.rows = std::move(rows);
    } else {
      parcel_.rows.AppendRange(rows, 0, rows.size);
    }
  }

  void Flush() {
    if (parcel_.rows.size == 0) return;
    attempt_.outbox().Send(owner_, Parcel{parcel_.content, std::exchange(parcel_.rows, {})});
  }

 private:
  Attempt& attempt_;
  Parcel parcel_;
  int32_t owner_ = 0;
};

// Ranges that cover `rows`, each with few enough of them for a parcel.
std::vector<parquet::RowRange> Cover(const delta::RowSet& rows, size_t bytes) {
  std::vector<parquet::RowRange> ranges;
  const int64_t end = rows.empty() ? 0 : rows.Last() + 1;
  const int64_t step = end / static_cast<int64_t>(bytes / (8 * kParcelBytes) + 1) + 1;
  for (int64_t first = 0; first < end; first += step) {
    if (rows.CountWithin(first, step) > 0) ranges.push_back({first, step});
  }
  return ranges;
}

void SendChanges(Attempt& attempt, const TaskChanges& changes) {
  ChangeSender deletes(attempt, Content::kDeleted);
  ChangeSender updates(attempt, Content::kUpdated);
  for (const auto& [number, file] : changes.files()) {
    for (const auto range : Cover(file.deleted(), file.deleted().size() * 2 * sizeof(int64_t))) {
      deletes.Add(number, {RowsWithin(file.deleted(), range)});
    }
    for (const auto range : Cover(file.updated(), file.value_bytes())) {
      updates.Add(number, file.LoadUpdates(range));
    }
  }
  deletes.Flush();
  updates.Flush();
}

void TakeChanges(const Batch& parcel, Fate fate, TaskChanges& changes, store::Spool& spool) {
  const size_t value_count = parcel.columns.size() - 2;
  const auto files = parcel.columns[value_count].values.As<int64_t>();
  const auto positions = parcel.columns[value_count + 1].values.As<int64_t>();
  for (size_t first = 0, count = 0; first < parcel.size; first += count) {
    count = std::ranges::upper_bound(files, files[first]) - files.begin() - first;
    FileChanges& file = changes.ChangesOf(files[first]);
    // All matches of a row have met in one task, which has refused any repeat.
    file.Claim(positions.subspan(first, count), fate);
    if (fate != Fate::kUpdated) continue;

    Batch values;
    values.size = count;
    for (const Column& column : std::span(parcel.columns).first(value_count)) {
      values.columns.emplace_back(column.type).AppendRange(column, first, count);
    }
    file.AddValues(positions.subspan(first, count), std::move(values), spool);
  }
}

}  // namespace

void Scatter(Attempt& attempt) {
  const RowWork& work = attempt.work();
  Context& context = attempt.context();
  const bool is_target = attempt.task().step == Task::Step::kScatterTarget;
  const JoinSide& side = is_target ? work.join->target : work.join->source;
  const SharedSource& input = work.inputs[side.input];

  std::string items;
  for (const size_t column : side.columns) {
    items += Format("c{}, ", column);
  }
  Schema schema = PickFields(input.schema, side.columns);
  schema.push_back({"", TypeId::kInteger});
  // Without the constant, all keys of a task would share bits of the hash that its join uses.
  std::string sql =
      Format("SELECT {}CAST(hash({}, 1) % {} AS INTEGER) FROM {} {}", items, Join(side.keys, ", "),
             attempt.task().next_stage_size,
             context.Scan(Open(input, attempt.task().files, context)), is_target ? "t" : "s");
  const Content content = is_target ? Content::kTargetRows : Content::kSourceRows;
  context.Run(std::move(sql), schema, engine::RowOrder::kAny,
              [&] { return std::make_unique<ScatteringSink>(attempt, content, schema); });
}

void JoinScattered(Attempt& attempt) {
  const SharedJoin& join = *attempt.work().join;
  std::vector<engine::SourcePtr> inputs = OpenInputs(attempt, {});
  const auto receive = [&](const JoinSide& side, Content content) {
    inputs[side.input] = OpenColumns(inputs[side.input]->schema(), side.columns,
                                     attempt.TakeParcels(content), attempt.context());
  };
  receive(join.target, Content::kTargetRows);
  receive(join.source, Content::kSourceRows);

  TaskChanges changes;
  MatchRows(attempt, inputs, changes);
  SendChanges(attempt, changes);
}

void ApplyReceived(Attempt& attempt) {
  TaskChanges changes(attempt.task().files);
  const auto receive = [&](Content content, Fate fate) {
    for (store::SpooledBatch& parcel : attempt.TakeParcels(content)) {
      TakeChanges(*std::exchange(parcel, {}).Load(), fate, changes, *attempt.context().spool());
    }
  };
  receive(Content::kDeleted, Fate::kDeleted);
  receive(Content::kUpdated, Fate::kUpdated);
  ApplyChanges(attempt, changes);
}

}  // namespace bayou::commands::cluster
