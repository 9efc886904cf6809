#include "commands/state/manifest.h"

#include <algorithm>
#include <charconv>
#include <mutex>
#include <random>
#include <utility>

#include "base/calendar.h"
#include "base/error.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "base/unicode.h"
#include "delta/json.h"
#include "delta/reserved_transactions.h"
#include "delta/schema_json.h"
#include "engine/kernels/hash_functions.h"
#include "store/read_ahead.h"

namespace bayou::commands::state {
namespace {

constexpr int64_t kFormatVersion = 1;

std::string ManifestName(int64_t number) { return Format("{}.json", number); }

// A name may be of any length and hold any character, which a folder's may not.
std::string FolderName(const std::string& name) {
  return ToLower(ToHex(engine::Sha2(name, 256).substr(0, 16)));
}

void WriteLayout(const Layout& layout, JsonWriter& json) {
  json.Key("schema").Raw(delta::SchemaToJson(layout.schema));
  json.Key("keyColumns").Integer(layout.key_columns);
  if (!layout.ageing) return;
  json.Key("ageColumn").Integer(layout.ageing->column);
  json.Key("ageGroupColumns").Integer(layout.ageing->group_columns);
}

std::string Spell(const Manifest& manifest) {
  JsonWriter json;
  json.BeginObject().Key("formatVersion").Integer(kFormatVersion);
  json.Key("name").String(manifest.name);
  json.Key("tableId").String(manifest.table_id);
  if (manifest.table_created_millis) {
    json.Key("tableCreatedTime").Integer(*manifest.table_created_millis);
  }
  json.Key("readVersion").Integer(manifest.read_version);
  json.Key("writtenTime").Integer(manifest.written_millis);
  json.Key("newestFileTime").Integer(manifest.newest_file_millis);
  if (manifest.previous) json.Key("previous").Integer(*manifest.previous);
  if (!manifest.doubt.empty()) json.Key("doubt").String(manifest.doubt);
  if (!manifest.horizon.empty()) json.Key("horizon").Raw(manifest.horizon);
  json.Key("header").Raw(JsonObject(manifest.header));
  if (!manifest.layout.schema.empty()) WriteLayout(manifest.layout, json);

  json.Key("layers").BeginArray();
  for (const Layer& layer : manifest.layers) {
    json.BeginObject().Key("number").Integer(layer.number);
    json.Key("rows").Integer(layer.rows).Key("bytes").Integer(layer.bytes).EndObject();
  }
  return json.EndArray().EndObject().Finish();
}

Layout ParseLayout(const delta::Json& json) {
  Layout layout{delta::SchemaFromJson(json["schema"].ToJson())};
  const auto number = [&](std::string_view key, int64_t least) {
    const int64_t value = json[key].Integer();
    if (value < least || value >= least + std::ssize(layout.schema)) {
      Fail("MALFORMED_JSON", "Its {} does not fit its schema.", key);
    }
    return static_cast<size_t>(value);
  };
  layout.key_columns = number("keyColumns", 1);
  if (!json["ageColumn"].is_null()) {
    layout.ageing = {number("ageColumn", 0), number("ageGroupColumns", 1)};
  }
  return layout;
}

Manifest Parse(const delta::Json& json) {
  if (const int64_t format = json["formatVersion"].Integer(); format != kFormatVersion) {
    Fail("MALFORMED_JSON", "It has the format {}, and this bayou knows only {}.", format,
         kFormatVersion);
  }
  Manifest manifest{.horizon = json["horizon"].is_null() ? "" : json["horizon"].ToJson(),
                    .doubt = json["doubt"].OptionalString().value_or(""),
                    .newest_file_millis = json["newestFileTime"].Integer(),
                    .name = json["name"].String(),
                    .table_id = json["tableId"].String(),
                    .table_created_millis = json["tableCreatedTime"].OptionalInteger(),
                    .read_version = std::max<int64_t>(json["readVersion"].Integer(), -1),
                    .written_millis = json["writtenTime"].Integer(),
                    .previous = json["previous"].OptionalInteger()};
  for (const delta::Json& entry : json["header"]) {
    manifest.header.emplace(entry.key(), entry.String());
  }
  for (const delta::Json& layer : json["layers"]) {
    manifest.layers.push_back(
        {layer["number"].Integer(), layer["rows"].Integer(), layer["bytes"].Integer()});
  }
  if (!json["schema"].is_null() || !manifest.layers.empty()) manifest.layout = ParseLayout(json);
  return manifest;
}

Manifest ParseFile(const Buffer& text, const std::string& path) try {
  return Parse(delta::JsonParser().Parse(AsText(text.bytes())));
} catch (const Error& error) {
  Fail("STATE_UNREADABLE", "Cannot read the state in {}. {}", path, error.message());
}

std::vector<int64_t> ListManifests(store::ObjectStore& store, const std::string& folder) {
  std::vector<int64_t> numbers;
  for (const store::ObjectInfo& file : store.List(folder)) {
    int64_t number = 0;
    std::from_chars(file.name.data(), file.name.data() + file.name.size(), number);
    if (!file.is_folder && file.name == ManifestName(number)) numbers.push_back(number);
  }
  return numbers;
}

// Nothing for a file that is gone, or is not JSON and so was never committed.
std::optional<Manifest> ReadIfWhole(store::ObjectStore& store, const std::string& path) {
  const std::optional<Buffer> text = store.Read(path);
  if (!text || delta::JsonParser().TryParse(AsText(text->bytes())) == nullptr) return std::nullopt;
  return ParseFile(*text, path);
}

int64_t NewestFileAfter(const TaskResult& files, int64_t newest) {
  for (const delta::DataFile& file : files.removed) {
    if (file.modification_time >= newest) newest = 0;
  }
  for (const delta::DataFile& file : files.added) {
    newest = std::max(newest, file.modification_time);
  }
  return newest;
}

}  // namespace

StateFolder::StateFolder(delta::TableFolder table, std::string name)
    : table_(std::move(table)),
      name_(std::move(name)),
      path_(Parent(table_) + "/" + FolderName(name_)) {}

std::string StateFolder::Parent(const delta::TableFolder& table) {
  return table.root() + "/_bayou";
}

std::set<std::string> StateFolder::ListNames(const delta::TableFolder& table) {
  std::set<std::string> names;
  for (const store::ObjectInfo& entry : table.store().List(Parent(table))) {
    if (!entry.is_folder) continue;
    const std::string folder = Parent(table) + "/" + entry.name;
    for (const int64_t number : ListManifests(table.store(), folder)) {
      const auto manifest = ReadIfWhole(table.store(), folder + "/" + ManifestName(number));
      if (!manifest) continue;
      names.insert(manifest->name);
      break;
    }
  }
  return names;
}

int64_t StateFolder::NewNumber() {
  std::random_device random;
  return std::uniform_int_distribution<int64_t>(1)(random);
}

std::string StateFolder::ManifestPath(int64_t number) const {
  return path_ + "/" + ManifestName(number);
}

std::string StateFolder::LayerPath(int64_t number) const {
  return Format("{}/{}.rows", path_, number);
}

std::optional<Manifest> StateFolder::Read(int64_t number) const {
  const std::string path = ManifestPath(number);
  const std::optional<Buffer> text = table_.store().Read(path);
  return text ? std::optional(ParseFile(*text, path)) : std::nullopt;
}

void StateFolder::Visit(Workers& workers,
                        const std::function<void(int64_t, const Manifest&)>& visit) const {
  const std::vector<int64_t> numbers = ListManifests(table_.store(), path_);
  std::mutex mutex;
  store::ForEachRequest(path_, workers, numbers.size(), [&](size_t i) {
    const std::optional<Manifest> manifest = ReadIfWhole(table_.store(), ManifestPath(numbers[i]));
    const std::lock_guard lock(mutex);
    if (manifest) visit(numbers[i], *manifest);
  });
}

void StateFolder::Commit(Manifest manifest, TableWrite& write) const {
  if (write.context().explains()) return;
  manifest.newest_file_millis = NewestFileAfter(write.FinishFiles(), manifest.newest_file_millis);
  manifest.name = name_;
  manifest.table_id = write.definition().metadata().id;
  manifest.table_created_millis = write.definition().metadata().created_time;
  manifest.written_millis = NowMillis();
  const delta::SnapshotPtr& snapshot = write.table().snapshot;
  manifest.read_version = snapshot ? snapshot->version() : -1;
  manifest.previous = snapshot ? CommittedNumber(*snapshot, name_) : std::nullopt;

  const std::string text = Spell(manifest);
  if (!IsValidUtf8(text)) {
    Fail("INVALID_UTF8_STRING", "A name or an offset for {} is not UTF-8.", table_.root());
  }
  const int64_t number = NewNumber();
  const std::unique_ptr<store::OutputFile> file = write.upload().Create(ManifestPath(number));
  file->Append(AsBytes(text));
  file->Close();
  write.transaction().SetTransactionVersion(delta::ReservedAppId(name_), number);
}

std::optional<int64_t> CommittedNumber(const delta::Snapshot& snapshot, const std::string& name) {
  const std::map<std::string, int64_t> numbers = delta::ReservedTransactions(snapshot);
  const auto found = numbers.find(name);
  return found != numbers.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace bayou::commands::state
