#include "commands/session/warehouse.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "store/url.h"

namespace bayou::commands {
namespace {

constexpr std::string_view kLocationFile = "/_bayou_location";

// As in Spark, a name holds only letters, digits and '_', so it is safe as a folder's name.
bool IsFolderName(const std::string& name) {
  const auto is_allowed = [](unsigned char c) { return c < 128 && (std::isalnum(c) || c == '_'); };
  return !name.empty() && std::ranges::all_of(name, is_allowed);
}

std::string FolderName(const std::string& name) {
  if (!IsFolderName(name)) {
    Fail("INVALID_SCHEMA_OR_RELATION_NAME",
         "{} is not a valid name for a table or schema. Use letters, digits and '_', or name a "
         "folder as delta.`/path`.",
         SpellName(name));
  }
  return ToLower(name);
}

}  // namespace

std::string TablePlace::ToString() const { return SpellDotted(name); }

Warehouse::Warehouse(std::shared_ptr<store::ObjectStore> store, std::string_view root)
    : store_(std::move(store)),
      root_(AbsolutePath(root)),
      allowed_(std::make_shared<delta::AllowedFolders>()) {
  allowed_->Add(root_);
}

SchemaName Warehouse::ResolveSchema(const ast::Name& name, const SchemaName& current) {
  if (name.empty()) return current;
  if (name.size() > 2) {
    Fail("REQUIRES_SINGLE_PART_NAMESPACE", "{} has too many parts for [catalog.]schema.",
         SpellDotted(name));
  }
  SchemaName schema{name.size() == 2 ? FolderName(name[0]) : current.catalog,
                    FolderName(name.back())};
  if (schema.catalog == "spark_catalog") schema.catalog = SchemaName().catalog;
  return schema;
}

std::string Warehouse::FolderOf(const SchemaName& schema) const {
  return Format("{}/{}/{}", root_, schema.catalog, schema.schema);
}

bool Warehouse::Exists(const SchemaName& schema) const {
  return schema == SchemaName() || store_->Stat(FolderOf(schema)).has_value();
}

std::vector<std::string> Warehouse::NamesIn(const std::string& folder) const {
  std::vector<std::string> names;
  for (const store::ObjectInfo& entry : store_->List(folder)) {
    const bool is_name = IsFolderName(entry.name) && entry.name == ToLower(entry.name);
    if (is_name && entry.is_folder) names.push_back(entry.name);
  }
  return names;
}

TablePlace Warehouse::Locate(const ast::Name& name, const SchemaName& current) const {
  if (const std::optional<std::string> path = PathOf(name, "delta")) {
    return {.name = {"delta", *path}, .root = *path};
  }
  TablePlace place = ManagedPlace(name, current);
  const std::optional<Buffer> location = store_->Read(place.entry + std::string(kLocationFile));
  if (location) place.root = AbsolutePath(AsText(location->bytes()));
  if (store::IsUrl(root_)) {
    const std::lock_guard lock(mutex_);
    was_managed_[place.entry] = !location;
  }
  return place;
}

std::optional<TablePlace> Warehouse::Guess(const ast::Name& name, const SchemaName& current) const {
  if (!store::IsUrl(root_) || PathOf(name, "delta")) return std::nullopt;
  TablePlace place = ManagedPlace(name, current);
  const std::lock_guard lock(mutex_);
  return was_managed_[place.entry] ? std::optional(std::move(place)) : std::nullopt;
}

TablePlace Warehouse::ManagedPlace(const ast::Name& name, const SchemaName& current) const {
  const SchemaName schema = ResolveSchema({name.begin(), name.end() - 1}, current);
  const std::string table = FolderName(name.back());
  const std::string entry = FolderOf(schema) + "/" + table;
  return {.name = {schema.catalog, schema.schema, table}, .entry = entry, .root = entry};
}

bool Warehouse::Holds(const TablePlace& place) const {
  const bool is_external = !place.entry.empty() && !place.is_managed();
  return is_external || delta::Table(delta::TableFolder(store_, place.root)).Exists();
}

void Warehouse::RegisterExternal(const TablePlace& place) const {
  const std::string path = place.entry + std::string(kLocationFile);
  if (store_->PutIfAbsent(path, AsBytes(place.root)) == store::PutOutcome::kCreated) return;
  const std::optional<Buffer> location = store_->Read(path);
  if (!location || AsText(location->bytes()) != place.root) {
    Fail("TABLE_OR_VIEW_ALREADY_EXISTS", "The name {} belongs to another table.", place.ToString());
  }
}

std::shared_ptr<delta::Table> Warehouse::Open(const std::string& root) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<delta::Table>& table = tables_[root];
  if (!table) {
    allowed_->Add(root);
    table = std::make_shared<delta::Table>(delta::TableFolder(store_, root, allowed_));
  }
  return table;
}

std::string AbsolutePath(std::string_view location) {
  if (location.starts_with("file://")) location.remove_prefix(7);
  if (location.starts_with("file:")) location.remove_prefix(5);
  if (location.empty() || location.find('\0') != std::string_view::npos) {
    Fail("INVALID_EMPTY_LOCATION", "A path must not be empty or hold a NUL character.");
  }
  if (store::IsUrl(location)) return store::Url::Parse(store::Normalize(location)).ToString();
  std::string path = std::filesystem::absolute(location).lexically_normal();
  if (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

std::optional<std::string> PathOf(const ast::Name& name, std::string_view format) {
  // Without a slash or a dot, it is a table in a schema that happens to have the format's name.
  if (name.size() != 2 || !SameName(name[0], format) ||
      name[1].find_first_of("/.") == std::string::npos) {
    return std::nullopt;
  }
  return AbsolutePath(name[1]);
}

std::string SpellLocation(const std::string& path) {
  return path.starts_with('/') ? "file:" + path : path;
}

std::string SpellDotted(const ast::Name& name) {
  std::vector<std::string> parts(name.size());
  std::ranges::transform(name, parts.begin(), SpellName);
  return Join(parts, ".");
}

}  // namespace bayou::commands
