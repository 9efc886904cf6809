#include "commands/state/follow.h"

#include <algorithm>
#include <set>
#include <utility>

#include "commands/state/lineage.h"

namespace bayou::commands::state {
namespace {

bool HasAllLayers(const Manifest& manifest, const StateFolder& folder) {
  return std::ranges::all_of(manifest.layers, [&](const Layer& layer) {
    return folder.table().store().Stat(folder.LayerPath(layer.number)).has_value();
  });
}

// Even a shallow clone gets copies, as VACUUM of the source soon deletes a state's older files.
void CopyLayers(const StateFolder& from, const StateFolder& to, Manifest& manifest,
                TableWrite& write) {
  for (Layer& layer : manifest.layers) {
    const auto original = from.table().store().Open(from.LayerPath(layer.number), layer.bytes);
    layer.number = StateFolder::NewNumber();
    const auto copy = write.upload().Create(to.LayerPath(layer.number));
    copy->AppendFrom(*original, 0, layer.bytes);
    copy->Close();
  }
}

}  // namespace

void FollowReplacement(const std::string& operation, TableWrite& write) {
  const bool has_rows = !write.FinishFiles().added.empty();
  for (const std::string& name : StateNames(write.table())) {
    Manifest manifest;
    if (has_rows) manifest = Resolve(write.table(), name, write.context().workers()).manifest;
    StateFolder(write.transaction().folder(), name)
        .Commit(AfterReplacement(std::move(manifest), operation, has_rows), write);
  }
}

void Adopt(const OpenTable& source, TableWrite& write) {
  std::set<std::string> names = StateNames(source);
  names.merge(StateNames(write.table()));
  for (const std::string& name : names) {
    const StateFolder from(source.snapshot->folder(), name);
    const StateFolder to(write.transaction().folder(), name);
    Manifest manifest = Resolve(source, name, write.context().workers()).manifest;
    if (!HasAllLayers(manifest, from)) {
      manifest = {.doubt = "VACUUM has deleted the state of the version that the rows came from."};
    }
    if (from.path() != to.path()) CopyLayers(from, to, manifest, write);
    manifest.newest_file_millis = 0;
    to.Commit(std::move(manifest), write);
  }
}

}  // namespace bayou::commands::state
