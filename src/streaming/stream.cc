#include "streaming/stream.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/calendar.h"
#include "base/error.h"
#include "base/text.h"
#include "sql/parser.h"
#include "streaming/batch_rows.h"
#include "streaming/identity.h"

namespace bayou::streaming {
namespace {

std::vector<InputPtr> CheckedInputs(const ViewPtr& rows) {
  Transformation transformation = rows ? Inspect(*rows) : Transformation();
  if (transformation.inputs.empty()) {
    Fail("WRITE_STREAM_NOT_ALLOWED", "writeStream needs rows that come from readStream.");
  }
  if (transformation.stateful_step) {
    Fail("UNSUPPORTED_FEATURE.STATEFUL_STREAM",
         "bayou does not support {} on a stream, since it keeps no state between micro-batches. "
         "To apply that to each batch by itself, use foreachBatch.",
         *transformation.stateful_step);
  }
  return std::move(transformation.inputs);
}

// Without state, `update` gives the same rows as `append`. Delta's sink refuses it all the same.
void CheckOutputMode(const std::string& mode, bool is_table) {
  if (SameName(mode, "append") || (SameName(mode, "update") && !is_table)) return;
  Fail(SameName(mode, "update") ? "DELTA_UNSUPPORTED_OUTPUT_MODE"
                                : "UNSUPPORTED_FEATURE.OUTPUT_MODE",
       "This stream cannot have the output mode {}. Use append.", mode);
}

}  // namespace

Stream::Stream(std::shared_ptr<commands::SessionState> session, std::shared_ptr<Workers> workers,
               const commands::Outcome& rows, const StreamSink& sink, BatchFunction function)
    : session_(std::move(session)),
      workers_(std::move(workers)),
      rows_(rows.view),
      inputs_(CheckedInputs(rows_)) {
  if (!sink.table.empty() + !sink.statement.empty() + (function != nullptr) != 1) {
    Fail("STREAM_SINK_MISSING", "A stream needs one sink: a table, a statement or a function.");
  }
  Options options(sink.options);
  CheckOutputMode(options.Take("outputMode").value_or("append"), !sink.table.empty());

  Context context(*session_, {}, workers_, 0);
  for (const InputPtr& input : inputs_) {
    readers_.push_back(input->StartReading(context));
  }
  Identity identity = TakeIdentity(options, function != nullptr, context);
  name_ = identity.name;
  is_numbered_ = identity.transaction.has_value();
  ledger_.emplace(name_, inputs_, std::move(identity.transaction));
  sink_ =
      MakeSink(sink, rows.query.schema, std::move(options), std::move(function), identity.folder);
}

std::unique_ptr<Sink> Stream::MakeSink(const StreamSink& sink, const Schema& schema,
                                       Options options, BatchFunction function,
                                       const std::optional<std::string>& folder) {
  const SinkHost host{*session_, workers_, name_};
  if (!sink.table.empty()) {
    return MakeTableSink(host,
                         {sql::ParseName(sink.table), schema, sink.partition_by, sink.cluster_by},
                         std::move(options));
  }
  if (!sink.partition_by.empty() || !sink.cluster_by.empty()) {
    Fail("UNSUPPORTED_FEATURE", "partitionBy and clusterBy are for a stream into a table.");
  }
  // Spark ignores the options of foreachBatch, and scripts rely on that.
  if (function) return MakeFunctionSink(host, std::move(function), folder);
  options.RefuseRest("a stream into a statement");
  return MakeStatementSink(host, sql::ParseStatement(sink.statement));
}

bool Stream::LoadLedger(Context& context) {
  const commands::OpenTable table = context.FindTable(sink_->place());
  ledger_->Load(table, context);
  return table.snapshot != nullptr;
}

void Stream::Discover() {
  Context context(*session_, {}, workers_, 0);
  LoadLedger(context);
  for (size_t i = 0; i < readers_.size() && !ledger_->has_version(); ++i) {
    readers_[i]->Discover(ledger_->cursor(i), context);
  }
}

std::optional<BatchProgress> Stream::RunBatch(Extent extent) {
  // A batch fails to commit only if the ledger, or whether its table exists, has changed.
  std::optional<std::pair<std::string, bool>> failed_at;
  while (true) {
    workers_->CheckCancelled();
    const int64_t start_millis = NowMillis();
    const auto start = std::chrono::steady_clock::now();
    Context context(*session_, {}, workers_, 0);
    const bool has_table = LoadLedger(context);

    std::optional<BatchProgress> progress;
    if (ledger_->has_version()) {
      progress = Skip();
    } else if (const std::pair at(ledger_->token(), has_table);
               std::exchange(failed_at, at) == at) {
      Fail("STREAM_BATCH_NOT_COMMITTED", "The sink made no commit to {} for batch {}.",
           sink_->place().ToString(), ledger_->batch_id());
    } else {
      const std::vector<Slice> slices = ReadSlices(extent, context);
      bool is_due = is_numbered_ || ledger_->planned() || ledger_->is_buried() ||
                    (!has_table && sink_->is_created_by_first_batch());
      for (size_t i = 0; i < slices.size(); ++i) {
        is_due |= slices[i].range.end != ledger_->cursor(i).offset;
      }
      if (!is_due) return std::nullopt;
      progress = Deliver(slices, has_table);
    }
    if (!progress) continue;

    progress->start_millis = start_millis;
    progress->duration = std::chrono::duration_cast<std::chrono::microseconds>(
        std::chrono::steady_clock::now() - start);
    return progress;
  }
}

std::vector<Slice> Stream::ReadSlices(Extent extent, Context& context) {
  std::vector<Slice> slices;
  for (size_t i = 0; i < readers_.size(); ++i) {
    slices.push_back(ledger_->planned() ? readers_[i]->Reread(ledger_->planned()->at(i), context)
                                        : readers_[i]->Read(ledger_->cursor(i), extent, context));
  }
  return slices;
}

std::optional<BatchProgress> Stream::Deliver(const std::vector<Slice>& slices, bool has_table) {
  MicroBatch batch{.has_table = has_table};
  std::vector<BatchRows> counted;
  std::map<const engine::Source*, ViewPtr> views;
  for (size_t i = 0; i < slices.size(); ++i) {
    batch.ranges.push_back(slices[i].range);
    batch.has_input |= !slices[i].is_empty;
    views[inputs_[i].get()] = counted.emplace_back(*inputs_[i], slices[i]).view();
  }
  batch.rows = Substitute(rows_, views);

  BatchProgress progress{.batch_id = ledger_->batch_id()};
  const Delivery delivery = sink_->Deliver(batch, *ledger_);
  if (!delivery.is_committed) return std::nullopt;

  progress.output_rows = delivery.output_rows;
  for (size_t i = 0; i < slices.size(); ++i) {
    const Range& range = slices[i].range;
    readers_[i]->OnCommitted(range);
    progress.sources.push_back(
        {inputs_[i]->description(), range.start, range.end, counted[i].count()});
  }
  return progress;
}

BatchProgress Stream::Skip() {
  BatchProgress progress{
      .batch_id = ledger_->transaction()->version, .output_rows = 0, .skipped = true};
  for (size_t i = 0; i < readers_.size(); ++i) {
    readers_[i]->OnSkipped();
    progress.sources.push_back({inputs_[i]->description()});
  }
  return progress;
}

bool Stream::Any(Reader::Supply supply) const {
  return std::ranges::any_of(readers_, [&](const auto& one) { return one->supply() == supply; });
}

bool Stream::All(Reader::Supply supply) const {
  return std::ranges::all_of(readers_, [&](const auto& one) { return one->supply() == supply; });
}

}  // namespace bayou::streaming
