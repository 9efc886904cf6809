#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "delta/table.h"
#include "sql/syntax/tree.h"
#include "store/object_store.h"

namespace bayou::commands {

namespace ast = sql::ast;

// In lower case, as on disk.
struct SchemaName {
  std::string catalog = "main";
  std::string schema = "default";

  bool operator==(const SchemaName&) const = default;
};

// Where a table's name leads, whether or not there is a table.
struct TablePlace {
  // {catalog, schema, table}, or {"delta", path}.
  ast::Name name;
  // The folder that stands for the name in the warehouse. Empty for a path.
  std::string entry;
  // The table's own folder. It is `entry`, unless the table is external or named by a path.
  std::string root;

  bool is_managed() const { return root == entry; }
  // For messages: main.default.orders
  std::string ToString() const;
};

// The tables of a session. A named table is the folder <root>/<catalog>/<schema>/<table>, which for
// an external table holds only a file with its location. Thread-safe.
class Warehouse {
 public:
  Warehouse(std::shared_ptr<store::ObjectStore> store, std::string_view root);

  const std::shared_ptr<store::ObjectStore>& store() const { return store_; }
  const std::string& root() const { return root_; }

  // `name` is [catalog.]schema. Neither needs to exist.
  static SchemaName ResolveSchema(const ast::Name& name, const SchemaName& current);
  std::string FolderOf(const SchemaName& schema) const;
  // main.default always does.
  bool Exists(const SchemaName& schema) const;
  // The folders in `folder` that a name can lead to.
  std::vector<std::string> NamesIn(const std::string& folder) const;

  TablePlace Locate(const ast::Name& name, const SchemaName& current) const;
  // In a cloud: the place of a name that was not external when Locate last saw it. It takes no
  // request, and is right if a table is there.
  std::optional<TablePlace> Guess(const ast::Name& name, const SchemaName& current) const;
  // Whether there is a table, readable or not. An external one counts even if its files are gone.
  bool Holds(const TablePlace& place) const;
  // Makes `place.entry` lead to `place.root`. Fails if the name has been taken meanwhile.
  void RegisterExternal(const TablePlace& place) const;

  // The one Table for a folder. From now on, logs may name files in that folder.
  std::shared_ptr<delta::Table> Open(const std::string& root);
  // Logs may name files in these folders too, until the next call.
  void Allow(std::vector<std::string> folders) { allowed_->Choose(std::move(folders)); }

 private:
  TablePlace ManagedPlace(const ast::Name& name, const SchemaName& current) const;

  std::shared_ptr<store::ObjectStore> store_;
  std::string root_;
  std::shared_ptr<delta::AllowedFolders> allowed_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, bool> was_managed_;  // By entry.
  std::map<std::string, std::shared_ptr<delta::Table>> tables_;
};

// A path or file: URI from a user, as an absolute path without "." or "..".
std::string AbsolutePath(std::string_view location);

// The path in a name such as parquet.`/data/events`, if the name is `format` and a path.
std::optional<std::string> PathOf(const ast::Name& name, std::string_view format);

// "file:/data/orders"
std::string SpellLocation(const std::string& path);

// a.`b c`
std::string SpellDotted(const ast::Name& name);

}  // namespace bayou::commands
