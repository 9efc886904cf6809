#include "engine/sink_collector.h"

#include <duckdb/common/types/column/column_data_collection.hpp>
#include <duckdb/execution/operator/helper/physical_result_collector.hpp>
#include <duckdb/execution/physical_plan_generator.hpp>
#include <duckdb/main/prepared_statement_data.hpp>

#include "base/error.h"
#include "engine/query_state.h"
#include "engine/vectors.h"

namespace bayou::engine {
namespace {

using duckdb::unique_ptr;

struct ThreadSink : duckdb::LocalSinkState {
  std::unique_ptr<Sink> sink;  // Made for the first rows.
  Batch rows;
};

class SinkCollector final : public duckdb::PhysicalResultCollector {
 public:
  SinkCollector(duckdb::ClientContext& context, duckdb::PreparedStatementData& data, RowOrder order,
                const SinkFactory& make_sink)
      : PhysicalResultCollector(*data.physical_plan, data),
        context_(context),
        query_(QueryState::Of(context)),
        make_sink_(make_sink) {
    query_.Guard([&] { CheckTypes(types, query_.query().schema); });
    using Planner = duckdb::PhysicalPlanGenerator;
    ordered_ = order == RowOrder::kKept && Planner::PreserveInsertionOrder(context, plan);
    numbered_ = ordered_ && Planner::UseBatchIndex(context, plan);
  }

  bool ParallelSink() const override { return !ordered_ || numbered_; }
  bool SinkOrderDependent() const override { return ordered_ && !numbered_; }

  duckdb::OperatorPartitionInfo RequiredPartitionInfo() const override {
    return numbered_ ? duckdb::OperatorPartitionInfo::BatchIndex()
                     : duckdb::OperatorPartitionInfo::NoPartitionInfo();
  }

  unique_ptr<duckdb::LocalSinkState> GetLocalSinkState(duckdb::ExecutionContext&) const override {
    return duckdb::make_uniq<ThreadSink>();
  }

  duckdb::SinkResultType Sink(duckdb::ExecutionContext&, duckdb::DataChunk& chunk,
                              duckdb::OperatorSinkInput& input) const override {
    auto& local = input.local_state.Cast<ThreadSink>();
    query_.Guard([&] {
      if (chunk.size() == 0) return;
      if (!local.sink) {
        local.sink = make_sink_();
        local.rows = Batch(query_.query().schema);
      }
      ReadChunk(chunk, local.rows);
      local.sink->Add(local.rows, numbered_ ? local.partition_info.batch_index.GetIndex() : 0);
    });
    return duckdb::SinkResultType::NEED_MORE_INPUT;
  }

  duckdb::SinkCombineResultType Combine(duckdb::ExecutionContext&,
                                        duckdb::OperatorSinkCombineInput& input) const override {
    auto& local = input.local_state.Cast<ThreadSink>();
    query_.Guard([&] {
      if (local.sink) local.sink->Finish();
      local.sink.reset();
    });
    return duckdb::SinkCombineResultType::FINISHED;
  }

  unique_ptr<duckdb::QueryResult> GetResult(duckdb::GlobalSinkState&) const override {
    auto no_rows = duckdb::make_uniq<duckdb::ColumnDataCollection>(context_, types);
    return duckdb::make_uniq<duckdb::QueryResult>(
        statement_type, properties, names, std::move(no_rows), context_.GetClientProperties());
  }

 private:
  duckdb::ClientContext& context_;
  QueryState& query_;
  const SinkFactory& make_sink_;
  bool ordered_ = false;
  bool numbered_ = false;
};

// Whether vectors of both types are laid out alike. Field names do not matter.
bool SameLayout(const duckdb::LogicalType& actual, const DataType& expected) {
  if (expected == TypeId::kVoid) return true;
  if (!expected.is_nested()) return actual == ToLogicalType(expected);
  if (actual.InternalType() != ToLogicalType(expected).InternalType()) return false;
  if (expected.id() == TypeId::kArray) {
    return SameLayout(duckdb::ListType::GetChildType(actual), expected.element());
  }

  const auto& fields = duckdb::StructType::GetChildTypes(
      expected.id() == TypeId::kMap ? duckdb::ListType::GetChildType(actual) : actual);
  return std::ranges::equal(fields, expected.fields(), [](const auto& left, const Field& right) {
    return SameLayout(left.second, right.type);
  });
}

}  // namespace

duckdb::get_result_collector_t CollectIntoSinks(RowOrder order, const SinkFactory& make_sink) {
  return [order, &make_sink](duckdb::ClientContext& context, duckdb::PreparedStatementData& data) {
    return duckdb::make_uniq_base<duckdb::PhysicalOperator, SinkCollector>(context, data, order,
                                                                           make_sink);
  };
}

void CheckTypes(const duckdb::vector<duckdb::LogicalType>& types, const Schema& schema) {
  for (size_t i = 0; i < schema.size(); ++i) {
    if (i >= types.size() || !SameLayout(types[i], schema[i].type)) {
      FailInternally(Format("Column {} should be {}, but was computed as {}", i + 1,
                            schema[i].type.ToString(),
                            i < types.size() ? types[i].ToString() : "nothing"));
    }
  }
}

}  // namespace bayou::engine
