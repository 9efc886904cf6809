#include "started_stream.h"

#include <optional>
#include <utility>

namespace bayou::python {
namespace {

struct Started {
  ArrowArrayStream rest;
  ArrowArray first{};
  std::optional<int> first_status;  // Until that batch, or its failure, has been passed on.
};

Started& Of(ArrowArrayStream* stream) { return *static_cast<Started*>(stream->private_data); }

int GetSchema(ArrowArrayStream* stream, ArrowSchema* out) {
  return Of(stream).rest.get_schema(&Of(stream).rest, out);
}

int GetNext(ArrowArrayStream* stream, ArrowArray* out) {
  Started& self = Of(stream);
  if (!self.first_status) return self.rest.get_next(&self.rest, out);
  *out = std::exchange(self.first, {});
  return *std::exchange(self.first_status, std::nullopt);
}

const char* GetLastError(ArrowArrayStream* stream) {
  return Of(stream).rest.get_last_error(&Of(stream).rest);
}

void Release(ArrowArrayStream* stream) {
  Started& self = Of(stream);
  if (self.first.release != nullptr) self.first.release(&self.first);
  self.rest.release(&self.rest);
  delete &self;
  stream->release = nullptr;
}

}  // namespace

ArrowArrayStream StartStream(ArrowArrayStream stream) {
  auto* self = new Started{stream};
  self->first_status = self->rest.get_next(&self->rest, &self->first);
  return {GetSchema, GetNext, GetLastError, Release, self};
}

}  // namespace bayou::python
