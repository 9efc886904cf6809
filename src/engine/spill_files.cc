#include "engine/spill_files.h"

#include <utility>

#include <duckdb/common/local_file_system.hpp>
#include <duckdb/common/virtual_file_system.hpp>

#include "store/spill_folder.h"

namespace bayou::engine {
namespace {

// DuckDB makes its folder when it first spills. We do that for it, and it then leaves it to us.
class SpillFileSystem final : public duckdb::LocalFileSystem {
 public:
  explicit SpillFileSystem(const std::string& parent) : folder_(parent) {}

  const std::string& path() const { return folder_.path(); }

  bool CreateDirectoryExtended(const std::string& directory,
                               const duckdb::CreateDirectoryOptions& options,
                               duckdb::optional_ptr<duckdb::FileOpener> opener) override {
    if (directory != path()) {
      return LocalFileSystem::CreateDirectoryExtended(directory, options, opener);
    }
    folder_.Create();
    return false;
  }

 private:
  store::SpillFolder folder_;
};

}  // namespace

void ConfigureSpilling(const std::string& parent, duckdb::DBConfig& config) {
  auto files = duckdb::make_uniq<SpillFileSystem>(parent);
  config.options.temporary_directory = files->path();
  config.file_system = duckdb::make_uniq<duckdb::VirtualFileSystem>(std::move(files));
}

}  // namespace bayou::engine
