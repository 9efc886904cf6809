// bayou/cluster.h, for bayou._cluster and bayou._cluster_tasks.

#include "bayou/cluster.h"

#include <utility>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "handles.h"

namespace bayou::python {
namespace {

using Files = std::vector<std::pair<std::string, int64_t>>;

nb::bytes ToBytes(const std::string& text) { return nb::bytes(text.data(), text.size()); }
std::string_view ViewOf(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

// Calls an object that has the methods of _native.TaskRunner.
class PythonRunner final : public TaskRunner {
 public:
  explicit PythonRunner(nb::object runner) : runner_(std::move(runner)) {}

  ~PythonRunner() override {
    const nb::handle runner = runner_.release();
    if (!nb::is_alive()) return;
    const nb::gil_scoped_acquire held;
    runner.dec_ref();
  }

  size_t CountSlots() override {
    return InPython([&] { return nb::cast<size_t>(runner_.attr("count_slots")()); });
  }

  std::vector<std::string> Run(const ClusterJob& job,
                               const std::function<bool()>& cancelled) override {
    return InPython([&] {
      nb::list stages;
      for (const std::vector<std::string>& stage : job.stages) {
        nb::list tasks;
        for (const std::string& task : stage) {
          tasks.append(ToBytes(task));
        }
        stages.append(tasks);
      }
      const nb::object ask = nb::cpp_function([&] { return cancelled(); });
      const nb::object received = runner_.attr("run")(ToBytes(job.plan), stages, ask);
      std::vector<std::string> messages;
      for (const nb::handle message : received) {
        messages.emplace_back(ViewOf(nb::cast<nb::bytes>(message)));
      }
      return messages;
    });
  }

 private:
  template <typename Call>
  static std::invoke_result_t<Call> InPython(const Call& call) {
    const nb::gil_scoped_acquire held;
    try {
      return call();
    } catch (const nb::python_error& failure) {
      const nb::handle raised = failure.value();
      if (!nb::hasattr(raised, "error_class")) throw Error("CLUSTER_JOB_FAILED", failure.what());
      throw Error(nb::cast<std::string>(raised.attr("error_class")),
                  nb::cast<std::string>(raised.attr("message")));
    }
  }

  nb::object runner_;
};

Files Stage(const ResultHandle& rows, const std::string& folder) {
  const nb::gil_scoped_release released;
  Files files;
  for (StagedFile& file : StageRows(*rows.session, *rows.result, folder)) {
    files.emplace_back(std::move(file.path), file.size);
  }
  return files;
}

ResultHandle OpenStaged(const ResultHandle& like, const std::string& folder, const Files& files) {
  std::vector<StagedFile> staged;
  for (const auto& [path, size] : files) {
    staged.push_back({path, size});
  }
  return {like.session, Share(OpenStagedRows(*like.session, *like.result, folder, staged))};
}

}  // namespace

void DefineCluster(nb::module_& module) {
  nb::class_<ClusterTask>(module, "ClusterTask")
      .def("__init__",
           [](ClusterTask* self, const SessionHandle& session, const nb::bytes& plan) {
             new (self) ClusterTask(*session.session, ViewOf(plan));
           })
      .def("receive",
           [](ClusterTask& self, const nb::bytes& message) { self.Receive(ViewOf(message)); })
      .def("run", &ClusterTask::Run, nb::call_guard<nb::gil_scoped_release>())
      .def("next", [](ClusterTask& self) -> nb::object {
        const std::optional<TaskMessage> message = self.Next();
        if (!message) return nb::none();
        return nb::make_tuple(message->task, ToBytes(message->body));
      });

  module.def("use_cluster", [](const SessionHandle& session, nb::object runner) {
    auto shared = std::make_shared<PythonRunner>(std::move(runner));
    const nb::gil_scoped_release released;
    UseCluster(*session.session, std::move(shared));
  });
  module.def("stage_rows", &Stage);
  module.def("open_staged_rows", &OpenStaged);
}

}  // namespace bayou::python
