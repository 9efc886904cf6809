// The files of a state. Each is immutable, and is named by a random number.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "commands/state/layout.h"
#include "commands/write/table_write.h"

namespace bayou::commands::state {

// A Parquet file of rows, sorted by key.
struct Layer {
  int64_t number = 0;
  int64_t rows = 0;
  int64_t bytes = 0;
};

// One version of a state. The version of a reserved `txn` action is its number.
struct Manifest {
  bool empty() const { return header.empty() && layers.empty() && horizon.empty(); }

  Header header;
  Layout layout;
  std::vector<Layer> layers;  // Oldest first. A key has the rows of the last layer that holds it.
  std::string horizon;        // JSON, or empty.
  // Why it may not describe the table's rows, as a sentence; or empty.
  std::string doubt;
  // When the newest data file that was committed with the state was written, or 0.
  int64_t newest_file_millis = 0;

  // StateFolder::Commit sets these.
  std::string name;
  std::string table_id;
  std::optional<int64_t> table_created_millis;
  int64_t read_version = -1;  // Of the table, as the write saw it.
  int64_t written_millis = 0;
  std::optional<int64_t> previous;
};

// Where one state of a table lies.
class StateFolder {
 public:
  StateFolder(delta::TableFolder table, std::string name);

  // The folder that holds those of all states.
  static std::string Parent(const delta::TableFolder& table);
  // The states that have a manifest, whether or not it was committed.
  static std::set<std::string> ListNames(const delta::TableFolder& table);
  static int64_t NewNumber();

  const delta::TableFolder& table() const { return table_; }
  const std::string& name() const { return name_; }
  const std::string& path() const { return path_; }
  std::string ManifestPath(int64_t number) const;
  std::string LayerPath(int64_t number) const;

  // Nothing if the file is missing. Fails with STATE_UNREADABLE.
  std::optional<Manifest> Read(int64_t number) const;
  // Calls `visit` with each manifest and its number, one at a time and in no order. It leaves out
  // what a killed writer left half written.
  void Visit(Workers& workers, const std::function<void(int64_t, const Manifest&)>& visit) const;
  // Makes `manifest` the state as of the commit of `write`, whose rows must all be written.
  void Commit(Manifest manifest, TableWrite& write) const;

 private:
  delta::TableFolder table_;
  std::string name_;
  std::string path_;
};

// The manifest that `snapshot` names, at no cost. It changes with each commit of the state.
std::optional<int64_t> CommittedNumber(const delta::Snapshot& snapshot, const std::string& name);

}  // namespace bayou::commands::state
