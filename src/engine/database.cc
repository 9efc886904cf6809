#include "engine/database.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <set>

#include <duckdb/main/extension_helper.hpp>
#include <duckdb/main/query_result_stream.hpp>

#include "base/error.h"
#include "engine/direct_scan.h"
#include "engine/kernels/kernels.h"
#include "engine/plan_reader.h"
#include "engine/query_state.h"
#include "engine/scan_function.h"
#include "engine/sink_collector.h"
#include "engine/spill_files.h"
#include "engine/vectors.h"

namespace bayou::engine {
namespace {

// The front end refuses deeper nesting than this allows for, long before.
constexpr uint64_t kMaxExpressionDepth = 100'000;

std::unique_ptr<duckdb::DuckDB> StartDuckDb(const DatabaseLimits& limits) {
  duckdb::DBConfig config;
  config.options.load_extensions = false;
  config.options.maximum_threads = limits.threads;
  config.options.async_threads = 0;
  config.options.maximum_memory = limits.memory_bytes;
  ConfigureSpilling(limits.spill_folder, config);
  config.SetOptionByName("autoload_known_extensions", false);
  config.SetOptionByName("autoinstall_known_extensions", false);
  config.SetOptionByName("ieee_floating_point_ops", false);
  config.SetOptionByName("default_null_order", "NULLS_FIRST_ON_ASC_LAST_ON_DESC");
  config.SetOptionByName("max_expression_depth", duckdb::Value::UBIGINT(kMaxExpressionDepth));

  auto database = std::make_unique<duckdb::DuckDB>(nullptr, &config);
  duckdb::ExtensionHelper::LoadExtension(*database, "core_functions");
  duckdb::ExtensionLoader(*database->instance, "bayou").RegisterFunction(MakeScanFunction());
  RegisterKernels(*database->instance);
  return database;
}

std::string ScanOf(size_t source) { return Format("bayou_scan({})", source); }

class RunningQuery;

}  // namespace

class Database::Instance {
 public:
  explicit Instance(DatabaseLimits chosen) : limits(std::move(chosen)) {}

  duckdb::DuckDB& Started() {
    const std::lock_guard lock(mutex);
    if (!duckdb_) duckdb_ = StartDuckDb(limits);
    return *duckdb_;
  }

  const DatabaseLimits limits;
  std::mutex mutex;
  std::set<RunningQuery*> running;

 private:
  std::unique_ptr<duckdb::DuckDB> duckdb_;
};

namespace {

// A connection for one query, which can be interrupted for as long as it exists.
class RunningQuery {
 public:
  RunningQuery(Database::Instance& instance, const Query& query, Workers& workers)
      : instance_(instance),
        state_(duckdb::make_shared_ptr<QueryState>(query, workers)),
        connection_(instance.Started()) {
    connection_.context->registered_state->Insert(QueryState::kKey, state_);
    const std::lock_guard lock(instance_.mutex);
    instance_.running.insert(this);
  }

  ~RunningQuery() {
    const std::lock_guard lock(instance_.mutex);
    instance_.running.erase(this);
  }

  duckdb::Connection& connection() { return connection_; }

  void InterruptIfCancelled() {
    if (state_->workers().cancelled()) connection_.Interrupt();
  }

  // Throws the failure of `result`, if it has one.
  template <typename Result>
  void Check(const Result& result) {
    if (!result.HasError()) return;
    state_->RethrowFailure();
    state_->workers().CheckCancelled();
    throw TranslateError(result.GetErrorObject());
  }

 private:
  Database::Instance& instance_;
  duckdb::shared_ptr<QueryState> state_;
  duckdb::Connection connection_;
};

// Rows come in order, so a thread on a later part goes on only while its rows have room to wait.
size_t StreamBufferBytes(const DatabaseLimits& limits) {
  constexpr size_t kBytesPerThread = 16 << 20;
  constexpr int kMostThreads = 8;
  return std::min(kBytesPerThread * std::min(limits.threads, kMostThreads),
                  limits.memory_bytes / 16);
}

class RowStream {
 public:
  RowStream(std::shared_ptr<Database::Instance> instance, Query query,
            std::shared_ptr<Workers> workers)
      : instance_(std::move(instance)),
        query_(std::move(query)),
        workers_(std::move(workers)),
        running_(*instance_, query_, *workers_) {
    running_.connection().context->config.max_streaming_buffer_size =
        StreamBufferBytes(instance_->limits);
  }

  std::shared_ptr<const Batch> Next() {
    if (!stream_) {
      duckdb::unique_ptr<duckdb::QueryResult> result = running_.connection().Submit(query_.sql);
      running_.Check(*result);
      CheckTypes(result->GetTypes(), query_.schema);
      stream_.emplace(std::move(result));
    }
    running_.Check(*stream_);
    const duckdb::unique_ptr<duckdb::DataChunk> chunk = stream_->Fetch();
    running_.Check(*stream_);
    if (!chunk) return nullptr;

    auto batch = std::make_shared<Batch>(query_.schema);
    ReadChunk(*chunk, *batch);
    return batch;
  }

 private:
  std::shared_ptr<Database::Instance> instance_;
  Query query_;
  std::shared_ptr<Workers> workers_;
  RunningQuery running_;
  std::optional<duckdb::QueryResultStream<>> stream_;
};

}  // namespace

std::string Sources::Add(std::shared_ptr<const Source> source) {
  sources_.push_back(std::move(source));
  return ScanOf(sources_.size() - 1);
}

std::shared_ptr<const Source> Sources::Find(std::string_view from) const {
  for (size_t id = 0; id < sources_.size(); ++id) {
    if (ScanOf(id) == from) return sources_[id];
  }
  return nullptr;
}

Database::Database(DatabaseLimits limits)
    : instance_(std::make_shared<Instance>(std::move(limits))) {}

Database::~Database() = default;

const DatabaseLimits& Database::limits() const { return instance_->limits; }

void Database::Run(const Query& query, RowOrder order, const SinkFactory& make_sink,
                   Workers& workers) {
  if (query.plain) return ScanDirectly(*query.plain, make_sink, workers);
  RunningQuery running(*instance_, query, workers);
  workers.CheckCancelled();
  running.connection().context->config.get_result_collector = CollectIntoSinks(order, make_sink);
  running.Check(*running.connection().Query(query.sql));
}

BatchSupplier Database::Stream(Query query, std::shared_ptr<Workers> workers) {
  auto stream = std::make_shared<RowStream>(instance_, std::move(query), std::move(workers));
  return [stream] { return stream->Next(); };
}

QueryShape Database::Describe(const Query& query, Workers& workers) {
  RunningQuery running(*instance_, query, workers);
  try {
    return ReadPlan(*running.connection().ExtractPlan(query.sql), query.sources);
  } catch (const duckdb::Exception& failure) {
    workers.CheckCancelled();
    throw TranslateError(failure);
  }
}

void Database::InterruptCancelled() {
  const std::lock_guard lock(instance_->mutex);
  for (RunningQuery* query : instance_->running) {
    query->InterruptIfCancelled();
  }
}

size_t SystemMemory() {
  return duckdb::DBConfig::GetSystemAvailableMemory(*duckdb::FileSystem::CreateLocal());
}

int SystemThreads() {
  return static_cast<int>(
      duckdb::DBConfig::GetSystemMaxThreads(*duckdb::FileSystem::CreateLocal()));
}

}  // namespace bayou::engine
