#include "commands/state/garbage.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/calendar.h"
#include "commands/state/lineage.h"
#include "store/real_folder.h"

namespace bayou::commands::state {
namespace {

// Each `name` is an absolute path.
std::vector<store::ObjectInfo> ListFiles(const delta::TableFolder& table) {
  std::vector<store::ObjectInfo> files;
  if (!store::IsRealFolder(table.store(), StateFolder::Parent(table))) return files;
  for (const store::ObjectInfo& entry : table.store().List(StateFolder::Parent(table))) {
    if (!entry.is_folder) continue;
    const std::string folder = StateFolder::Parent(table) + "/" + entry.name;
    for (store::ObjectInfo& file : table.store().List(folder)) {
      file.name = folder + "/" + file.name;
      if (!file.is_folder) files.push_back(std::move(file));
    }
  }
  return files;
}

// What matters here of a manifest. A busy stream has very many.
struct Link {
  std::vector<Layer> layers;
  int64_t written_millis = 0;
  std::optional<int64_t> previous;
};

struct References {
  void Note(const StateFolder& folder, int64_t number, std::span<const Layer> layers,
            bool is_needed) {
    std::set<std::string>& paths = is_needed ? needed : committed;
    paths.insert(folder.ManifestPath(number));
    for (const Layer& layer : layers) {
      paths.insert(folder.LayerPath(layer.number));
    }
  }

  std::set<std::string> needed;
  std::set<std::string> committed;
  // Of states that are lost. They stay as they are, or they would pass for new.
  std::set<std::string> closed_folders;
};

void NoteState(const OpenTable& table, const std::string& name, int64_t cutoff, Workers& workers,
               References& references) {
  const StateFolder folder(table.snapshot->folder(), name);
  const Resolved state = Resolve(table, name, workers);
  if (state.is_lost) references.closed_folders.insert(folder.path());
  if (state.number) references.Note(folder, *state.number, state.manifest.layers, true);

  std::map<int64_t, Link> links;
  folder.Visit(workers, [&](int64_t number, const Manifest& manifest) {
    links[number] = {manifest.layers, manifest.written_millis, manifest.previous};
  });

  // A manifest was in use until the next one was written.
  std::optional<int64_t> number = CommittedNumber(*table.snapshot, name);
  if (!number) number = state.number;
  bool is_needed = true;
  while (number && links.contains(*number)) {
    const Link link = std::move(links.extract(*number).mapped());
    references.Note(folder, *number, link.layers, is_needed);
    is_needed = is_needed && link.written_millis > cutoff;
    number = link.previous;
  }
}

}  // namespace

void AddGarbage(const OpenTable& table, int64_t retention_millis, delta::GarbageScope scope,
                Workers& workers, delta::Garbage& garbage) {
  const delta::Cutoffs cutoffs(retention_millis, scope);
  const std::vector<store::ObjectInfo> files = ListFiles(table.table->folder());
  if (files.empty()) return;

  // The log is read after the listing, so that it knows every committed file in it.
  const OpenTable latest{table.place, table.table, table.table->Latest(workers)};
  References references;
  for (const std::string& name : StateNames(latest)) {
    NoteState(latest, name, cutoffs.committed, workers, references);
  }

  for (const store::ObjectInfo& file : files) {
    const std::string& path = file.name;
    if (references.needed.contains(path) ||
        references.closed_folders.contains(path.substr(0, path.rfind('/'))) ||
        !cutoffs.HasPassed(file, references.committed.contains(path))) {
      continue;
    }
    garbage.paths.push_back(path);
    garbage.bytes += file.size;
  }
  std::ranges::sort(garbage.paths);
}

}  // namespace bayou::commands::state
