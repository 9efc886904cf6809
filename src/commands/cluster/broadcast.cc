#include "commands/cluster/broadcast.h"

#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "commands/cluster/shared_source.h"
#include "commands/cluster/staging.h"
#include "commands/cluster/task_rows.h"

namespace bayou::commands::cluster {
namespace {

using Batches = std::vector<store::SpooledBatch>;

delta::RowSet ToSet(const Batches& numbers) {
  delta::RowSet set;
  for (const store::SpooledBatch& batch : numbers) {
    set.Add(batch.Load()->columns[0].values.As<int64_t>());
  }
  return set;
}

// The source of a MERGE. Its rows are numbered in the order of its files, so alike in all tasks.
class NumberedSource {
 public:
  NumberedSource(const engine::SourcePtr& source, std::vector<size_t> columns, Context& context)
      : schema_(source->schema()), columns_(std::move(columns)), context_(context) {
    const engine::SourcePtr picked = engine::PickColumns(source, columns_);
    int64_t count = 0;
    for (store::SpooledBatch& batch :
         context.Collect({.schema = picked->schema(), .plain = picked})) {
      Batch rows = *std::exchange(batch, {}).Load();
      Column& numbers = rows.columns.emplace_back(TypeId::kLong);
      int64_t* first = numbers.values.Extend<int64_t>(rows.size);
      std::iota(first, first + rows.size, count);
      numbers.AppendNullFlags(nullptr, rows.size);
      count += static_cast<int64_t>(rows.size);
      batches_.push_back(context.spool()->Put(std::move(rows)));
    }
  }

  engine::SourcePtr All() const { return OpenColumns(schema_, columns_, batches_, context_); }

  // The numbers of the rows that match a row of the target among `inputs`.
  Batches FindMatches(const SharedJoin& join, const std::vector<engine::SourcePtr>& inputs) const {
    engine::Query query{.schema = {{"", TypeId::kLong}}};
    std::vector<std::string> scans;
    for (const engine::SourcePtr& input : inputs) {
      scans.push_back(query.sources.Add(input));
    }
    Schema schema = schema_;
    schema.push_back(query.schema[0]);
    std::vector<size_t> columns = columns_;
    columns.push_back(schema_.size());
    const std::string source = query.sources.Add(OpenColumns(schema, columns, batches_, context_));
    query.sql = Format("SELECT s.c{} FROM {} s SEMI JOIN {} t ON {}", schema_.size(), source,
                       scans[join.target.input], join.condition);
    return context_.Collect(query);
  }

  // The rows whose numbers are in `numbers`, or else those whose numbers are not.
  engine::SourcePtr Select(const delta::RowSet& numbers, bool among) const {
    Batches selected;
    for (const store::SpooledBatch& batch : batches_) {
      const std::shared_ptr<const Batch> rows = batch.Load();
      const auto own_numbers = rows->columns.back().values.As<int64_t>();
      std::vector<uint32_t> kept;
      for (uint32_t row = 0; row < rows->size; ++row) {
        if (numbers.Contains(own_numbers[row]) == among) kept.push_back(row);
      }
      if (kept.empty()) continue;
      Batch some = rows->EmptyCopy();
      some.AppendRows(*rows, kept);
      selected.push_back(context_.spool()->Put(std::move(some)));
    }
    return OpenColumns(schema_, columns_, std::move(selected), context_);
  }

 private:
  const Schema schema_;
  const std::vector<size_t> columns_;
  Context& context_;
  Batches batches_;  // `columns_`, and then the number.
};

// The source without the rows that this task would wrongly insert.
engine::SourcePtr OwnSource(Attempt& attempt, const std::vector<engine::SourcePtr>& inputs) {
  const SharedJoin& join = *attempt.work().join;
  const NumberedSource source(inputs[join.source.input], join.source.columns, attempt.context());
  if (!attempt.work().inserts()) return source.All();

  const Batches matches = source.FindMatches(join, inputs);
  for (const store::SpooledBatch& numbers : matches) {
    attempt.outbox().Send(0, Parcel{Parcel::Content::kMatched, *numbers.Load()});
  }
  return source.Select(ToSet(matches), true);
}

}  // namespace

void ChangeOwnFiles(Attempt& attempt) {
  const RowWork& work = attempt.work();
  const SharedFiles& files = attempt.task().files;
  std::vector<engine::SourcePtr> inputs = OpenInputs(attempt, files);
  if (work.join) inputs[work.join->source.input] = OwnSource(attempt, inputs);
  if (work.join && !work.has_target) return;

  TaskChanges changes(work.has_target ? files : SharedFiles());
  MatchRows(attempt, inputs, changes);
  ApplyChanges(attempt, changes);
}

void InsertUnmatched(Attempt& attempt) {
  const JoinSide& side = attempt.work().join->source;
  std::vector<engine::SourcePtr> inputs = OpenInputs(attempt, {});
  inputs[side.input] = NumberedSource(inputs[side.input], side.columns, attempt.context())
                           .Select(ToSet(attempt.TakeParcels(Parcel::Content::kMatched)), false);
  TaskChanges none;
  MatchRows(attempt, inputs, none);
}

void StageOwnRows(Attempt& attempt) {
  engine::Query query{attempt.work().query.sql, attempt.work().query.schema};
  for (const engine::SourcePtr& input : OpenInputs(attempt, attempt.task().files)) {
    query.sources.Add(input);
  }
  const Outputs& outputs = attempt.outputs();
  attempt.report().staged =
      StageRows(query, outputs.plan().folder.root(), outputs.upload(), attempt.context());
}

}  // namespace bayou::commands::cluster
