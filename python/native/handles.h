// The engine's objects, as Python holds them.

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <nanobind/nanobind.h>
#include <unistd.h>

#include "bayou/session.h"
#include "interruptible.h"

namespace bayou::python {

namespace nb = nanobind;

using Texts = std::map<std::string, std::string>;

// The name that Arrow's PyCapsule interface prescribes.
inline constexpr const char* kStreamCapsule = "arrow_array_stream";

inline ArrowArrayStream* StreamIn(const nb::capsule& capsule) {
  auto* stream = static_cast<ArrowArrayStream*>(capsule.data(kStreamCapsule));
  if (stream->release == nullptr) throw nb::value_error("This Arrow stream was already read.");
  return stream;
}

// Shares a part of the engine among Python objects. It is destroyed without the GIL, which a worker
// may need in order to free Python's buffers. A forked child leaks it, since destroying it would
// wait for threads that only the parent has.
template <typename T>
std::shared_ptr<T> Share(T value) {
  return std::shared_ptr<T>(new T(std::move(value)), [owner = getpid()](T* shared) {
    if (getpid() != owner) return;
    std::optional<nb::gil_scoped_release> released;
    if (PyGILState_Check() != 0) released.emplace();
    delete shared;
  });
}

struct ResultHandle {
  std::shared_ptr<Session> session;
  std::shared_ptr<Result> result;
};

struct SessionHandle {
  std::shared_ptr<Session> session;

  ResultHandle Produce(const std::function<Result(Control&)>& make) const {
    Control control;
    std::optional<Result> result;
    RunInterruptibly(control, [&] { result = make(control); });
    return {session, Share(std::move(*result))};
  }
};

// In streams.cc and cluster.cc.
void DefineStreams(nb::module_& module);
void DefineCluster(nb::module_& module);

}  // namespace bayou::python
