// bayou._native: the C++ API, for the Python package. _native.pyi describes it.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include "bayou/session.h"
#include "interruptible.h"

namespace bayou::python {
namespace {

namespace nb = nanobind;

// The name that Arrow's PyCapsule interface prescribes.
constexpr const char* kStreamCapsule = "arrow_array_stream";

// Shares a part of the engine among Python objects. It is destroyed without the GIL, which a worker
// may need in order to free Python's buffers. A forked child leaks it, since destroying it would
// wait for threads that only the parent has.
template <typename T>
std::shared_ptr<T> Share(T value) {
  return std::shared_ptr<T>(new T(std::move(value)), [owner = getpid()](T* shared) {
    if (getpid() != owner) return;
    const nb::gil_scoped_release released;
    delete shared;
  });
}

nb::capsule ToCapsule(ArrowArrayStream stream) {
  const auto destroy = [](void* pointer) noexcept {
    const std::unique_ptr<ArrowArrayStream> owned(static_cast<ArrowArrayStream*>(pointer));
    const nb::gil_scoped_release released;
    if (owned->release != nullptr) owned->release(owned.get());
  };
  return {new ArrowArrayStream(stream), kStreamCapsule, destroy};
}

struct ResultHandle {
  std::shared_ptr<Session> session;
  std::shared_ptr<Result> result;

  nb::capsule Export(ArrowArrayStream (Result::*produce)(Control*) const) const {
    ArrowArrayStream stream{};
    Control control;
    try {
      RunInterruptibly(control, [&] { stream = ((*result).*produce)(&control); });
    } catch (...) {
      if (stream.release != nullptr) stream.release(&stream);
      throw;
    }
    return ToCapsule(stream);
  }
};

class SessionHandle {
 public:
  SessionHandle(std::string warehouse, std::map<std::string, std::string> settings) {
    const nb::gil_scoped_release released;
    session_ = Share(Session({std::move(warehouse), std::move(settings)}));
  }

  ResultHandle Sql(std::string_view statement, std::map<std::string, std::string> named,
                   std::vector<std::string> positional,
                   const std::map<std::string, ResultHandle>& tables, bool dry_run) {
    Parameters parameters{
        .named = std::move(named), .positional = std::move(positional), .dry_run = dry_run};
    for (const auto& [name, table] : tables)
      parameters.tables.emplace(name, *table.result);
    return Produce(
        [&](Control& control) { return session_->Sql(statement, parameters, &control); });
  }

  ResultHandle FromArrow(const nb::capsule& capsule) {
    auto* stream = static_cast<ArrowArrayStream*>(capsule.data(kStreamCapsule));
    if (stream->release == nullptr) throw nb::value_error("This Arrow stream was already read.");
    return Produce([&](Control&) { return session_->FromArrow(stream); });
  }

  void AddStorageOptions(const std::map<std::string, std::string>& options,
                         std::string_view folder) {
    session_->AddStorageOptions(options, folder);
  }

  void Interrupt() { session_->Interrupt(); }

 private:
  ResultHandle Produce(const std::function<Result(Control&)>& make) {
    Control control;
    std::optional<Result> result;
    RunInterruptibly(control, [&] { result = make(control); });
    return {session_, Share(std::move(*result))};
  }

  std::shared_ptr<Session> session_;
};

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
      .def("collect", [](const ResultHandle& self) { return self.Export(&Result::Collect); })
      .def("stream", [](const ResultHandle& self) { return self.Export(&Result::Stream); })
      .def("as_text", [](const ResultHandle& self) {
        return ResultHandle{self.session, Share(self.result->AsText())};
      });

  nb::class_<SessionHandle>(module, "Session")
      .def(nb::init<std::string, std::map<std::string, std::string>>())
      .def("sql", &SessionHandle::Sql, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg("dry_run") = false)
      .def("from_arrow", &SessionHandle::FromArrow)
      .def("add_storage_options", &SessionHandle::AddStorageOptions)
      .def("interrupt", &SessionHandle::Interrupt, nb::call_guard<nb::gil_scoped_release>());

  module.def("split_statements", &SplitStatements);
  module.def("version", &Version);
}

}  // namespace
}  // namespace bayou::python

NB_MODULE(_native, module) { bayou::python::Define(module); }
