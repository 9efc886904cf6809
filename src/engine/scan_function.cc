#include "engine/scan_function.h"

#include <atomic>
#include <numeric>

#include <duckdb/execution/partition_info.hpp>

#include "base/cancellation.h"
#include "base/error.h"
#include "engine/filter_predicate.h"
#include "engine/part_scanner.h"
#include "engine/query_state.h"
#include "engine/vectors.h"

namespace bayou::engine {
namespace {

using duckdb::ClientContext;
using duckdb::unique_ptr;

struct BindData : duckdb::FunctionData {
  explicit BindData(const Source& bound) : source(bound) {}

  unique_ptr<FunctionData> Copy() const override { return duckdb::make_uniq<BindData>(source); }
  bool Equals(const FunctionData& other) const override {
    return &source == &other.Cast<BindData>().source;
  }

  const Source& source;
};

struct GlobalState : duckdb::GlobalTableFunctionState {
  explicit GlobalState(QueryState& owner) : query(owner) {}

  duckdb::idx_t MaxThreads() const override { return std::max<size_t>(scan->part_count(), 1); }

  QueryState& query;
  ScanLayout layout;
  std::unique_ptr<Scan> scan;
  std::atomic<size_t> next_part = 0;
  std::atomic<int64_t> finished_parts = 0;
};

struct LocalState : duckdb::LocalTableFunctionState {
  LocalState(ClientContext& context, const ScanLayout& layout) : scanner(context, layout) {}

  PartScanner scanner;
  size_t part = 0;
  std::unique_ptr<PartReader> reader;
};

unique_ptr<duckdb::FunctionData> Bind(ClientContext& context, duckdb::TableFunctionBindInput& input,
                                      duckdb::vector<duckdb::LogicalType>& types,
                                      duckdb::vector<duckdb::Identifier>& names) {
  const auto id = input.inputs[0].GetValue<int32_t>();
  const Source& source = *QueryState::Of(context).query().sources.at(id);
  for (const Field& field : source.schema()) {
    names.emplace_back(Format("c{}", types.size()));
    types.push_back(ToLogicalType(field.type));
  }
  return duckdb::make_uniq<BindData>(source);
}

unique_ptr<duckdb::GlobalTableFunctionState> Start(ClientContext& context,
                                                   duckdb::TableFunctionInitInput& input) {
  const Source& source = input.bind_data->Cast<BindData>().source;
  auto state = duckdb::make_uniq<GlobalState>(QueryState::Of(context));
  ScanLayout& layout = state->layout;

  // count(*) asks for the one virtual column, which has no values.
  std::vector<size_t> columns;
  for (const duckdb::column_t column : input.column_ids) {
    if (duckdb::IsVirtualColumn(column)) continue;
    columns.push_back(column);
    layout.types.push_back(ToLogicalType(source.schema()[column].type));
  }
  layout.outputs.assign(input.projection_ids.begin(), input.projection_ids.end());
  if (!input.CanRemoveFilterColumns()) {
    layout.outputs.resize(columns.size());
    std::iota(layout.outputs.begin(), layout.outputs.end(), 0);
  }

  layout.filters = input.filters;
  state->scan = state->query.Guard([&] {
    const Predicate predicate =
        input.filters ? ToPredicate(*input.filters, source.schema(), columns) : Predicate();
    return source.Open(std::move(columns), predicate, state->query.workers());
  });
  return state;
}

unique_ptr<duckdb::LocalTableFunctionState> StartThread(duckdb::ExecutionContext& context,
                                                        duckdb::TableFunctionInitInput&,
                                                        duckdb::GlobalTableFunctionState* global) {
  return duckdb::make_uniq<LocalState>(context.client, global->Cast<GlobalState>().layout);
}

void Produce(ClientContext&, duckdb::TableFunctionInput& input, duckdb::DataChunk& output) {
  auto& global = input.global_state->Cast<GlobalState>();
  auto& local = input.local_state->Cast<LocalState>();
  const CancellationScope scope(global.query.workers());
  global.query.Guard([&] {
    while (output.size() == 0) {
      if (!local.reader) {
        const size_t part = global.next_part++;
        if (part >= global.scan->part_count()) return;
        global.query.workers().CheckCancelled();
        local.part = part;
        local.reader = global.scan->OpenPart(part);
      }
      if (local.scanner.ScanWindow(*local.reader, output)) continue;
      local.reader.reset();
      const auto parts = static_cast<int64_t>(global.scan->part_count());
      global.query.workers().Report({"reading", ++global.finished_parts, parts});
    }
  });
}

duckdb::OperatorPartitionData CurrentPart(ClientContext&,
                                          duckdb::TableFunctionGetPartitionInput& input) {
  return duckdb::OperatorPartitionData(input.local_state->Cast<LocalState>().part);
}

unique_ptr<duckdb::NodeStatistics> Cardinality(ClientContext&, const duckdb::FunctionData* data) {
  return duckdb::make_uniq<duckdb::NodeStatistics>(data->Cast<BindData>().source.EstimateRows());
}

duckdb::virtual_column_map_t VirtualColumns(ClientContext&,
                                            duckdb::optional_ptr<duckdb::FunctionData>) {
  duckdb::virtual_column_map_t columns;
  columns.emplace(duckdb::COLUMN_IDENTIFIER_EMPTY,
                  duckdb::TableColumn("", duckdb::LogicalType::BOOLEAN));
  return columns;
}

}  // namespace

duckdb::TableFunction MakeScanFunction() {
  duckdb::TableFunction function("bayou_scan", {duckdb::LogicalType::INTEGER}, Produce, Bind, Start,
                                 StartThread);
  function.projection_pushdown = true;
  function.filter_pushdown = true;
  function.filter_prune = true;
  function.pushdown_expression = [](auto&, const auto&, auto&) { return true; };
  function.cardinality = Cardinality;
  function.get_partition_data = CurrentPart;
  function.get_virtual_columns = VirtualColumns;
  return function;
}

}  // namespace bayou::engine
