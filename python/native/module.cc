// bayou._native: the C++ API, for the Python package. _native.pyi describes it.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bayou/script.h"
#include "bayou/session.h"
#include "handles.h"
#include "interruptible.h"
#include "started_stream.h"

namespace bayou::python {
namespace {

nb::capsule ToCapsule(ArrowArrayStream stream) {
  const auto destroy = [](void* pointer) noexcept {
    const std::unique_ptr<ArrowArrayStream> owned(static_cast<ArrowArrayStream*>(pointer));
    const nb::gil_scoped_release released;
    if (owned->release != nullptr) owned->release(owned.get());
  };
  return {new ArrowArrayStream(stream), kStreamCapsule, destroy};
}

nb::capsule Export(const std::function<ArrowArrayStream(Control*)>& produce) {
  ArrowArrayStream stream{};
  Control control;
  try {
    RunInterruptibly(control, [&] { stream = produce(&control); });
  } catch (...) {
    if (stream.release != nullptr) stream.release(&stream);
    throw;
  }
  return ToCapsule(stream);
}

void OpenSession(SessionHandle* self, std::string warehouse, Texts settings) {
  const nb::gil_scoped_release released;
  new (self) SessionHandle{Share(Session({std::move(warehouse), std::move(settings)}))};
}

ResultHandle Sql(const SessionHandle& self, std::string_view statement, Texts named,
                 std::vector<std::string> positional,
                 const std::map<std::string, ResultHandle>& tables, bool dry_run) {
  Parameters parameters{
      .named = std::move(named), .positional = std::move(positional), .dry_run = dry_run};
  for (const auto& [name, table] : tables) {
    parameters.tables.emplace(name, *table.result);
  }
  return self.Produce(
      [&](Control& control) { return self.session->Sql(statement, parameters, &control); });
}

std::vector<ResultHandle> RunScript(const SessionHandle& self, std::string_view text, Texts named,
                                    std::optional<std::string> app_id, int64_t version,
                                    bool dry_run) {
  std::optional<TransactionId> id;
  if (app_id) id = {*std::move(app_id), version};
  Script script(*self.session, text, {.named = std::move(named), .dry_run = dry_run}, id);
  std::vector<ResultHandle> results;
  while (script.has_next()) {
    results.push_back(self.Produce([&](Control& control) { return script.Next(&control); }));
  }
  return results;
}

ResultHandle FromArrow(const SessionHandle& self, const nb::capsule& capsule) {
  ArrowArrayStream* stream = StreamIn(capsule);
  return self.Produce([&](Control&) { return self.session->FromArrow(stream); });
}

// A message may quote damaged data, so it need not be UTF-8.
nb::object Decode(const std::string& text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), text.size(), "backslashreplace"));
}

void TranslateError(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object make = nb::module_::import_("bayou.errors").attr("error_of_class");
    const nb::object raised = make(Decode(error.error_class()), Decode(error.message()));
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  }
}

void Define(nb::module_& module) {
  // Sessions in global variables may outlive the module, which is no fault.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(TranslateError);

  nb::class_<ResultHandle>(module, "Result")
      .def_prop_ro("is_deterministic",
                   [](const ResultHandle& self) { return self.result->is_deterministic(); })
      .def_prop_ro("is_query", [](const ResultHandle& self) { return self.result->is_query(); })
      .def_prop_ro("is_dry_run", [](const ResultHandle& self) { return self.result->is_dry_run(); })
      .def("schema_json", [](const ResultHandle& self) { return self.result->SchemaJson(); })
      .def("collect",
           [](const ResultHandle& self) {
             return Export([&](Control* control) { return self.result->Collect(control); });
           })
      .def("stream",
           [](const ResultHandle& self) {
             return Export([&](Control* control) { return self.result->Stream(control); });
           })
      .def("started_stream",
           [](const ResultHandle& self) {
             return Export(
                 [&](Control* control) { return StartStream(self.result->Stream(control)); });
           })
      .def("as_text", [](const ResultHandle& self) {
        return ResultHandle{self.session, Share(self.result->AsText())};
      });

  nb::class_<SessionHandle>(module, "Session")
      .def("__init__", &OpenSession)
      .def("sql", &Sql, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg("dry_run") = false)
      .def("run_script", &RunScript, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg())
      .def("from_arrow", &FromArrow)
      .def("add_storage_options",
           [](const SessionHandle& self, const Texts& options, std::string_view folder) {
             self.session->AddStorageOptions(options, folder);
           })
      .def(
          "interrupt", [](const SessionHandle& self) { self.session->Interrupt(); },
          nb::call_guard<nb::gil_scoped_release>());

  DefineStreams(module);
  DefineCluster(module);
  module.def("split_statements", &SplitStatements);
  module.def("version", &Version);
}

}  // namespace
}  // namespace bayou::python

NB_MODULE(_native, module) { bayou::python::Define(module); }
