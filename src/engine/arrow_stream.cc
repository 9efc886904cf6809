#include "engine/arrow_stream.h"

#include "base/error.h"

namespace bayou::engine {
namespace {

void Check(ArrowArrayStream& stream, int status) {
  if (status == 0) return;
  const char* reason = stream.get_last_error(&stream);
  Fail("INVALID_ARROW_DATA", "The Arrow stream failed: {}", reason != nullptr ? reason : "unknown");
}

ArrowImporter ReadSchema(ArrowArrayStream& stream) {
  if (stream.release == nullptr) Fail("INVALID_ARROW_DATA", "The Arrow stream was already used.");
  OwnedArrow<ArrowSchema> schema;
  Check(stream, stream.get_schema(&stream, &schema));
  ArrowImporter importer(schema);
  if (importer.field().type.id() != TypeId::kStruct) {
    Fail("INVALID_ARROW_DATA", "The Arrow stream holds single values, not rows with columns.");
  }
  return importer;
}

}  // namespace

ArrowStream::ArrowStream(ArrowArrayStream& stream)
    : stream_(stream), importer_(ReadSchema(stream_)) {}

bool ArrowStream::Next(ArrowArray& array) {
  Check(stream_, stream_.get_next(&stream_, &array));
  return array.release != nullptr;
}

Batch ArrowStream::Copy(const ArrowArray& array, int64_t first, size_t count) const {
  Batch batch(schema());
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    importer_.children()[i].Append(*array.children[i], array.offset + first, count,
                                   batch.columns[i]);
  }
  batch.size = count;
  return batch;
}

}  // namespace bayou::engine
