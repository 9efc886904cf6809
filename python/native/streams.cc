// Streams, for bayou.sql.streaming.

#include <algorithm>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/stl/chrono.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bayou/stream.h"
#include "handles.h"

namespace bayou::python {
namespace {

using Names = std::vector<std::string>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

constexpr double kLongestTimeoutSeconds = 1e9;

// Lets Ctrl-C end a wait. The query goes on.
void CheckSignals() {
  const nb::gil_scoped_acquire acquired;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

// `function` returns None, or else why it failed. The query's thread calls it and destroys it.
std::function<void(const Result&, int64_t)> Wrap(std::shared_ptr<Session> session,
                                                 nb::callable function) {
  const std::shared_ptr<nb::callable> shared(new nb::callable(std::move(function)),
                                             [](nb::callable* owned) {
                                               const nb::gil_scoped_acquire acquired;
                                               delete owned;
                                             });
  return [session = std::move(session), shared](const Result& rows, int64_t batch_id) {
    const nb::gil_scoped_acquire acquired;
    const nb::object failure = (*shared)(ResultHandle{session, Share(rows)}, batch_id);
    if (failure.is_none()) return;
    throw Error("FOREACH_BATCH_USER_FUNCTION_ERROR",
                "The function of foreachBatch failed on batch " + std::to_string(batch_id) + ": " +
                    nb::cast<std::string>(failure));
  };
}

struct QueryHandle {
  std::shared_ptr<StreamingQuery> query;

  // A failure is for RaiseFailure to report.
  template <typename Wait>
  void Await(const Wait& wait) const {
    try {
      wait();
    } catch (const Error&) {
      if (query->is_active()) throw;
    }
  }

  bool AwaitTermination(std::optional<double> seconds) const {
    std::optional<std::chrono::milliseconds> timeout;
    if (seconds) {
      timeout.emplace(
          static_cast<int64_t>(1000 * std::min(kLongestTimeoutSeconds, std::max(0.0, *seconds))));
    }
    Await([&] { query->AwaitTermination(timeout, CheckSignals); });
    return !query->is_active();
  }

  void ProcessAllAvailable() const {
    Await([&] { query->ProcessAllAvailable(CheckSignals); });
  }

  void RaiseFailure() const {
    if (const std::optional<Error> failure = query->failure()) throw Error(*failure);
  }
};

QueryHandle WriteStream(const ResultHandle& rows, std::string table, std::string statement,
                        std::optional<nb::callable> function, Names partition_by, Names cluster_by,
                        Texts options, const std::string& trigger, std::string interval) {
  StreamSink sink{.table = std::move(table),
                  .statement = std::move(statement),
                  .partition_by = std::move(partition_by),
                  .cluster_by = std::move(cluster_by),
                  .options = std::move(options)};
  if (function) sink.function = Wrap(rows.session, *std::move(function));
  const Trigger::Kind kind = trigger == "once"            ? Trigger::Kind::kOnce
                             : trigger == "available_now" ? Trigger::Kind::kAvailableNow
                                                          : Trigger::Kind::kContinual;

  const nb::gil_scoped_release released;
  return {Share(
      StreamingQuery(*rows.session, *rows.result, std::move(sink), {kind, std::move(interval)}))};
}

void DefineProgress(nb::module_& module) {
  using Source = BatchProgress::Source;
  nb::class_<Source>(module, "SourceProgress")
      .def_ro("description", &Source::description)
      .def_ro("start_offset", &Source::start_offset)
      .def_ro("end_offset", &Source::end_offset)
      .def_ro("input_rows", &Source::input_rows);
  nb::class_<BatchProgress>(module, "BatchProgress")
      .def_ro("batch_id", &BatchProgress::batch_id)
      .def_ro("start_millis", &BatchProgress::start_millis)
      .def_ro("duration", &BatchProgress::duration)
      .def_ro("sources", &BatchProgress::sources)
      .def_ro("output_rows", &BatchProgress::output_rows)
      .def_ro("skipped", &BatchProgress::skipped);
}

}  // namespace

void DefineStreams(nb::module_& module) {
  DefineProgress(module);
  nb::class_<QueryHandle>(module, "Query")
      .def_prop_ro("id", [](const QueryHandle& self) { return self.query->id(); })
      .def_prop_ro("is_active", [](const QueryHandle& self) { return self.query->is_active(); })
      .def_prop_ro("is_bounded", [](const QueryHandle& self) { return self.query->is_bounded(); })
      .def_prop_ro("has_failed",
                   [](const QueryHandle& self) { return self.query->failure().has_value(); })
      .def("recent_progress", [](const QueryHandle& self) { return self.query->RecentProgress(); })
      .def("raise_failure", &QueryHandle::RaiseFailure)
      .def("await_termination", &QueryHandle::AwaitTermination, nb::arg().none(), WithoutGil())
      .def("process_all_available", &QueryHandle::ProcessAllAvailable, WithoutGil())
      .def("stop", [](const QueryHandle& self) { self.query->Stop(CheckSignals); }, WithoutGil());

  module.def("read_stream",
             [](const SessionHandle& self, std::string format, std::string from, Texts options) {
               const StreamSource source{std::move(format), std::move(from), std::move(options)};
               return self.Produce([&](Control&) { return ReadStream(*self.session, source); });
             });
  module.def("read_arrow_stream", [](const SessionHandle& self, const nb::capsule& capsule,
                                     const Texts& options) {
    ArrowArrayStream* batches = StreamIn(capsule);
    return self.Produce([&](Control&) { return ReadStream(*self.session, batches, options); });
  });
  module.def("is_streaming", [](const ResultHandle& rows) { return IsStreaming(*rows.result); });
  module.def("write_stream", &WriteStream, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg());
}

}  // namespace bayou::python
