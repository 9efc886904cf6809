#include "streaming/checkpoint.h"

#include "base/error.h"
#include "base/json_writer.h"
#include "delta/json.h"

namespace bayou::streaming {
namespace {

constexpr int64_t kFormatVersion = 1;
// Spark has a file of this name too. It cannot read ours, and so will not start over in our folder.
constexpr char kMetadataFile[] = "/metadata";

[[noreturn]] void FailAsForeign(const std::string& folder) {
  Fail("STREAM_CHECKPOINT_FOREIGN",
       "The checkpoint folder {} was not written by bayou, which cannot continue from Spark's "
       "offsets. Use a new folder, and say where to begin with startingVersion or a new input "
       "folder.",
       folder);
}

Buffer CreateMetadata(store::ObjectStore& store, const std::string& folder, const std::string& name,
                      bool has_journal) {
  for (const store::ObjectInfo& entry : store.List(folder)) {
    if (entry.name == "offsets" || entry.name == "commits") FailAsForeign(folder);
  }
  JsonWriter json;
  json.BeginObject().Key("bayouFormat").Integer(kFormatVersion).Key("stream").String(name);
  const std::string text = json.Key("hasJournal").Boolean(has_journal).EndObject().Finish();

  // Whatever the outcome, the file says who won.
  const std::string path = folder + kMetadataFile;
  store.PutIfAbsent(path, AsBytes(text));
  std::optional<Buffer> stored = store.Read(path);
  if (!stored) Fail("IO_ERROR", "Cannot create {}.", path);
  return *std::move(stored);
}

}  // namespace

std::string ClaimCheckpoint(store::ObjectStore& store, const std::string& folder,
                            const std::string& name, bool has_journal) {
  std::optional<Buffer> stored = store.Read(folder + kMetadataFile);
  if (!stored) stored = CreateMetadata(store, folder, name, has_journal);

  delta::JsonParser parser;
  const delta::Json* metadata = parser.TryParse(AsText(stored->bytes()));
  if (metadata == nullptr || (*metadata)["bayouFormat"].is_null()) FailAsForeign(folder);
  if ((*metadata)["bayouFormat"].IfInteger() != kFormatVersion) {
    Fail("UNSUPPORTED_FEATURE", "The checkpoint folder {} needs a newer bayou.", folder);
  }
  if ((*metadata)["hasJournal"].IfBoolean() != has_journal) {
    Fail(
        "STREAM_SINK_CHANGED",
        "The checkpoint folder {} belongs to a stream into {}. With another kind of sink, it would "
        "read all input again. If you want that, use a new folder.",
        folder, has_journal ? "a table" : "foreachBatch");
  }
  return (*metadata)["stream"].String();
}

}  // namespace bayou::streaming
