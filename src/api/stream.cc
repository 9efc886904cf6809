#include "bayou/stream.h"

#include <thread>
#include <utility>

#include "api/internals.h"
#include "base/text.h"
#include "sql/parser.h"
#include "streaming/entry_commit.h"
#include "streaming/inputs/inputs.h"
#include "streaming/query.h"

namespace bayou {
namespace {

streaming::InputPtr MakeInput(const StreamSource& source, commands::SessionState& session) {
  commands::Context context(session);
  const streaming::Options options(source.options);
  const std::string format = ToLower(source.format);
  if (format == "rate") return streaming::MakeRateInput(options);
  if (format != "delta" && format != "csv" && format != "json" && format != "parquet") {
    Fail("UNSUPPORTED_FEATURE.STREAM_SOURCE",
         "bayou streams from delta, csv, json, parquet, rate and Arrow batches, but not from {}.",
         source.format);
  }
  if (source.from.empty()) Fail("PATH_NOT_SPECIFIED", "A stream of {} needs a path.", format);
  if (format != "delta") return streaming::MakeFolderInput(format, source.from, options, context);
  return streaming::MakeTableInput(sql::ParseName(source.from), options, context);
}

// As a table, the result keeps the input's hidden columns, which its own rows lack.
Result ResultOf(const Session& session, const streaming::InputPtr& input) {
  const auto view = std::make_shared<commands::View>(
      commands::View{.source = input, .hidden_columns = input->hidden_columns()});
  const auto state = Internals::StateOf(session);
  commands::Outcome outcome =
      commands::Execute(*state, {streaming::BatchQuery()}, {{streaming::kBatchView, view}}, 0);
  outcome.view = view;
  return Internals::MakeResult(session, std::move(outcome));
}

}  // namespace

Result ReadStream(Session& session, const StreamSource& source) {
  return WithOurErrors(
      [&] { return ResultOf(session, MakeInput(source, *Internals::StateOf(session))); });
}

Result ReadStream(Session& session, ArrowArrayStream* batches,
                  const std::map<std::string, std::string>& options) {
  return WithOurErrors([&] {
    return ResultOf(session, streaming::MakeArrowInput(*batches, streaming::Options(options)));
  });
}

bool IsStreaming(const Result& rows) {
  const auto& view = Internals::RowsOf(rows).outcome.view;
  return view && !streaming::Inspect(*view).inputs.empty();
}

// The thread shares the query, since the sink's function may drop the last handle.
class StreamingQuery::State {
 public:
  explicit State(std::shared_ptr<streaming::Query> started)
      : query(std::move(started)), thread_([shared = query] { shared->Run(); }) {}

  ~State() {
    if (!query->is_bounded()) query->RequestStop();
    is_own_thread() ? thread_.detach() : thread_.join();
  }

  bool is_own_thread() const { return thread_.get_id() == std::this_thread::get_id(); }

  void RefuseOwnThread() const {
    if (is_own_thread()) Fail("STREAM_WAITS_FOR_ITSELF", "A batch cannot wait for its own query.");
  }

  const std::shared_ptr<streaming::Query> query;

 private:
  std::thread thread_;
};

StreamingQuery::StreamingQuery(Session& session, const Result& rows, StreamSink sink,
                               const Trigger& trigger,
                               std::function<void(const BatchProgress&)> on_batch) {
  const auto state = Internals::StateOf(session);
  streaming::BatchFunction function;
  if (sink.function) {
    function = [state, call = std::move(sink.function)](commands::Outcome batch, int64_t id) {
      call(Result(std::make_shared<Result::Rows>(state, std::move(batch))), id);
    };
  }
  state_ = WithOurErrors([&] {
    auto stream = std::make_unique<streaming::Stream>(
        state, state->StartWorkers(), Internals::RowsOf(rows).outcome, sink, std::move(function));
    return std::make_shared<State>(
        std::make_shared<streaming::Query>(std::move(stream), trigger, std::move(on_batch)));
  });
}

StreamingQuery::StreamingQuery(StreamingQuery&&) noexcept = default;
StreamingQuery& StreamingQuery::operator=(StreamingQuery&&) noexcept = default;
StreamingQuery::~StreamingQuery() = default;

const std::string& StreamingQuery::id() const { return state_->query->name(); }
bool StreamingQuery::is_active() const { return !state_->query->has_ended(); }
bool StreamingQuery::is_bounded() const { return state_->query->is_bounded(); }

std::vector<BatchProgress> StreamingQuery::RecentProgress() const {
  return state_->query->RecentProgress();
}

std::optional<Error> StreamingQuery::failure() const {
  try {
    WithOurErrors([&] {
      if (const std::exception_ptr thrown = state_->query->failure())
        std::rethrow_exception(thrown);
    });
  } catch (const Error& error) {
    return error;
  }
  return std::nullopt;
}

bool StreamingQuery::AwaitTermination(std::optional<std::chrono::milliseconds> timeout,
                                      const Poll& poll) {
  state_->RefuseOwnThread();
  const bool has_ended = state_->query->AwaitEnd(timeout, poll);
  if (const std::optional<Error> error = failure()) throw Error(*error);
  return has_ended;
}

void StreamingQuery::ProcessAllAvailable(const Poll& poll) {
  state_->RefuseOwnThread();
  state_->query->AwaitIdle(poll);
  if (const std::optional<Error> error = failure()) throw Error(*error);
}

void StreamingQuery::Stop(const Poll& poll) {
  state_->query->RequestStop();
  if (!state_->is_own_thread()) state_->query->AwaitEnd(std::nullopt, poll);
}

}  // namespace bayou
