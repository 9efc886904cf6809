#include "delta/checkpoint_reader.h"

#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "base/error.h"
#include "delta/actions_json.h"
#include "delta/checkpoint_schema.h"
#include "delta/column_json.h"
#include "parquet/file_reader.h"
#include "store/read_ahead.h"

namespace bayou::delta {
namespace {

using parquet::FileReader;
using parquet::RowRange;

// A row group is read in slices, which threads share and whose strings stay far below 2 GiB.
constexpr int64_t kRowsPerBlock = 131072;

Schema OneMember(const std::string& action, const Field& member) {
  return {{action, DataType::Struct({member})}};
}

// The rows of one kind of action, as one column. Most rows hold other kinds, so only the first
// member is read in full.
Column ReadSparse(const FileReader& file, const Field& action, RowRange range) {
  const Batch probe = file.Read(OneMember(action.name, action.type.fields()[0]), range);
  std::vector<int64_t> rows;
  for (size_t row = 0; row < probe.size; ++row) {
    if (!probe.columns[0].children[0].IsNull(row)) rows.push_back(range.first + row);
  }
  return rows.empty() ? Column(action.type) : std::move(file.Read({action}, rows).columns[0]);
}

std::vector<RowRange> SliceRows(const FileReader& file) {
  std::vector<RowRange> slices;
  for (const RowRange& group : file.row_groups()) {
    for (int64_t done = 0; done < group.count; done += kRowsPerBlock) {
      slices.push_back({group.first + done, std::min(kRowsPerBlock, group.count - done)});
    }
  }
  return slices;
}

// Everything but the file actions, as lines of JSON.
std::string SpellTableActions(const FileReader& file) {
  Schema actions = TableActionColumns();
  actions.push_back(SidecarColumn());

  std::string lines;
  JsonWriter writer;
  for (const RowRange& slice : SliceRows(file)) {
    for (const Field& action : actions) {
      const Column column = ReadSparse(file, action, slice);
      for (size_t row = 0; row < column.size; ++row) {
        WriteRow(column, row, writer.BeginObject().Key(action.name));
        lines += writer.EndObject().Finish() + "\n";
      }
    }
  }
  return lines;
}

// Gives the files whose statistics the checkpoint has only as a struct their JSON.
void FillStatistics(const FileReader& file, RowRange range, Column& adds) {
  Column& stats = adds.children[kStats];
  if (stats.CountNulls() == adds.children[kPath].CountNulls()) return;

  const Schema schema = file.InferSchema();
  const std::optional<size_t> add = FindField(schema, "add");
  const auto member = add ? FindField(schema[*add].type.fields(), "stats_parsed") : std::nullopt;
  if (!member) return;
  const Batch batch = file.Read(OneMember("add", schema[*add].type.fields()[*member]), range);
  const Column& parsed = batch.columns[0].children[0];

  Column filled(TypeId::kString);
  JsonWriter writer;
  for (size_t row = 0; row < adds.size; ++row) {
    if (stats.IsNull(row) && !parsed.IsNull(row)) {
      WriteRow(parsed, row, writer);
      filled.Append(writer.Finish());
    } else {
      filled.AppendRange(stats, row, 1);
    }
  }
  stats = std::move(filled);
}

// Collects the parts of one checkpoint, and reads their columns side by side.
class CheckpointFiles {
 public:
  explicit CheckpointFiles(const TableFolder& folder) : folder_(folder) {}

  // Starts to download Parquet files that OpenPart and OpenParquet will be asked for. Each `name`
  // is a path, and a `size` of 0 is unknown.
  void Fetch(const std::vector<store::ObjectInfo>& files, Workers& workers) {
    if (!store::IsUrl(folder_.root())) return;
    std::mutex mutex;
    store::ForEachRequest(folder_.root(), workers, files.size(), [&](size_t i) {
      const auto size = files[i].size > 0 ? std::optional(files[i].size) : std::nullopt;
      std::unique_ptr<store::InputFile> file = folder_.store().Open(files[i].name, size);
      const std::lock_guard lock(mutex);
      prefetched_.push_back(file->Prefetch(std::array{store::ByteRange{0, file->size()}}));
      fetched_[files[i].name] = std::move(file);
    });
  }

  // Returns what the part says about the table, and notes its files for ReadBlocks.
  Actions OpenPart(const store::ObjectInfo& part) {
    const std::string path = folder_.log() + "/" + part.name;
    if (!path.ends_with(".json")) {
      const std::string lines = SpellTableActions(OpenParquet(path, part.size));
      return lines.empty() ? Actions() : ParseActions(lines, path);
    }

    const std::optional<Buffer> text = folder_.store().Read(path);
    if (!text) Fail("PATH_NOT_FOUND", "The checkpoint {} is missing.", path);
    Actions actions = ParseActions(AsText(text->bytes()), path);
    blocks_.push_back(MakeFileBlock(actions));
    return actions;
  }

  const FileReader& OpenParquet(const std::string& path, std::optional<int64_t> size) {
    auto fetched = fetched_.extract(path);
    const FileReader& file = files_.emplace_back(fetched ? std::move(fetched.mapped())
                                                         : folder_.store().Open(path, size));
    for (const RowRange& range : SliceRows(file)) {
      slices_.push_back({.file = &file, .range = range, .block = blocks_.size()});
      blocks_.emplace_back();
    }
    return file;
  }

  std::vector<FileBlock> ReadBlocks(Workers& workers) && {
    workers.ForEach(slices_.size(), [&](size_t i) { ReadBlock(slices_[i], workers); });
    return std::move(blocks_);
  }

 private:
  struct Slice {
    const FileReader* file;
    RowRange range;
    size_t block;
  };

  void ReadBlock(const Slice& slice, Workers& workers) {
    FileBlock& block = blocks_[slice.block];
    const Schema& members = AddType().fields();
    Workers one_thread;
    // The statistics are the last member and the largest, so the members are read backwards.
    (slice.range.count < 1000 ? one_thread : workers).ForEach(members.size() + 1, [&](size_t task) {
      if (task == members.size()) {
        block.removes = ReadSparse(*slice.file, {"remove", RemoveType()}, slice.range);
        return;
      }
      const size_t member = members.size() - 1 - task;
      Batch batch = slice.file->Read(OneMember("add", members[member]), slice.range);
      block.adds.children[member] = std::move(batch.columns[0].children[0]);
    });
    block.adds.size = slice.range.count;
    block.adds.nulls = block.adds.children[kPath].nulls;
    FillStatistics(*slice.file, slice.range, block.adds);
  }

  const TableFolder& folder_;
  std::map<std::string, std::unique_ptr<store::InputFile>> fetched_;
  std::vector<store::Prefetched> prefetched_;
  std::deque<FileReader> files_;
  std::vector<Slice> slices_;
  std::vector<FileBlock> blocks_;
};

// Sidecars always lie in the table's own folder for them, wherever it was when they were named.
std::string SidecarPath(const TableFolder& folder, std::string_view uri) {
  const std::string path = UriToPath(uri);
  return folder.Resolve("_delta_log/_sidecars/" + PathToUri(path.substr(path.rfind('/') + 1)));
}

}  // namespace

LogState ReadCheckpoint(const TableFolder& folder, const Checkpoint& checkpoint, Workers& workers) {
  LogState state{.version = checkpoint.version};
  CheckpointFiles files(folder);
  std::vector<store::ObjectInfo> parts;
  for (const store::ObjectInfo& part : checkpoint.parts) {
    if (!part.name.ends_with(".json")) parts.push_back({folder.log() + "/" + part.name, part.size});
  }
  files.Fetch(parts, workers);

  std::vector<store::ObjectInfo> sidecars;
  for (const store::ObjectInfo& part : checkpoint.parts) {
    const Actions actions = files.OpenPart(part);
    state.ApplyToTable(actions);
    for (const std::string& sidecar : actions.sidecars) {
      sidecars.push_back({SidecarPath(folder, sidecar)});
    }
  }
  files.Fetch(sidecars, workers);
  for (const store::ObjectInfo& sidecar : sidecars) {
    files.OpenParquet(sidecar.name, std::nullopt);
  }
  if (!state.protocol || !state.metadata) {
    Fail("DELTA_STATE_RECOVER_ERROR", "The checkpoint {}/{} has no {} action.", folder.log(),
         checkpoint.parts[0].name, state.protocol ? "metaData" : "protocol");
  }
  state.files = FileSet(std::move(files).ReadBlocks(workers));
  return state;
}

std::vector<std::string> ReadSidecarPaths(const TableFolder& folder, const Checkpoint& checkpoint) {
  std::vector<std::string> paths;
  for (const store::ObjectInfo& part : checkpoint.parts) {
    for (const std::string& sidecar : CheckpointFiles(folder).OpenPart(part).sidecars) {
      paths.push_back(SidecarPath(folder, sidecar));
    }
  }
  return paths;
}

}  // namespace bayou::delta
