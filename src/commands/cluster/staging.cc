#include "commands/cluster/staging.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "commands/write/schema_evolution.h"
#include "parquet/file_writer.h"

namespace bayou::commands::cluster {
namespace {

constexpr size_t kRowGroupBytes = 8 << 20;
// A file is the least that a task can be given.
constexpr int64_t kFileBytes = 64 << 20;

bool CanStage(const DataType& type) {
  if (!type.is_nested()) return type != TypeId::kVoid;
  const Schema& fields = type.fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    if (FindField(fields, fields[i].name) != i || !CanStage(fields[i].type)) return false;
  }
  return !fields.empty();
}

// Columns go by position, since their names need not be distinct.
Schema StoredColumns(Schema schema) {
  for (size_t i = 0; i < schema.size(); ++i) {
    schema[i].name = Format("c{}", i);
  }
  return AsNewColumns(std::move(schema));
}

// Takes row groups from several threads.
class StagingWriter {
 public:
  StagingWriter(const Schema& schema, const std::string& folder, store::Upload& upload)
      : schema_(StoredColumns(schema)), folder_(folder), upload_(upload) {}

  const Schema& schema() const { return schema_; }

  void Append(parquet::EncodedRowGroup row_group) {
    if (row_group.row_count == 0) return;
    const std::lock_guard lock(mutex_);
    if (!writer_) {
      files_.push_back({Format("{}/bayou-staged-{}.parquet", folder_, RandomUuid())});
      file_ = upload_.Create(files_.back().path);
      writer_.emplace(*file_, schema_);
    }
    writer_->Append(std::move(row_group));
    if (file_->size() >= kFileBytes) Close();
  }

  std::vector<StagedFile> Finish() {
    if (writer_) Close();
    return std::move(files_);
  }

 private:
  void Close() {
    writer_->Finish();
    writer_.reset();
    files_.back().size = file_->size();
  }

  const Schema schema_;
  const std::string& folder_;
  store::Upload& upload_;
  std::mutex mutex_;
  std::unique_ptr<store::OutputFile> file_;
  std::optional<parquet::FileWriter> writer_;
  std::vector<StagedFile> files_;
};

class StagingSink final : public engine::Sink {
 public:
  explicit StagingSink(StagingWriter& writer) : writer_(writer), encoder_(writer.schema()) {}

  void Add(Batch& rows, size_t) override {
    encoder_.Append(rows);
    if (encoder_.MemoryUsed() >= kRowGroupBytes) Finish();
  }

  void Finish() override { writer_.Append(encoder_.Finish()); }

 private:
  StagingWriter& writer_;
  parquet::RowGroupEncoder encoder_;
};

}  // namespace

bool CanStage(const Schema& schema) {
  // A void column is left out of the file, and so reads as NULL.
  const auto is_void = [](const Field& column) { return column.type == TypeId::kVoid; };
  return !std::ranges::all_of(schema, is_void) && std::ranges::all_of(schema, [&](const Field& it) {
    return is_void(it) || CanStage(it.type);
  });
}

std::vector<StagedFile> StageRows(const engine::Query& query, const std::string& folder,
                                  store::Upload& upload, Context& context) {
  if (!CanStage(query.schema)) {
    Fail("UNSUPPORTED_FEATURE.STAGED_TYPE",
         "Parquet cannot hold rows of {}. Cast bare NULLs, and give fields distinct names.",
         DataType::Struct(query.schema).ToString());
  }
  StagingWriter writer(query.schema, folder, upload);
  context.resources().database->Run(
      query, engine::RowOrder::kAny, [&] { return std::make_unique<StagingSink>(writer); },
      context.workers());
  return writer.Finish();
}

engine::FileSet DescribeStaged(std::shared_ptr<store::ObjectStore> store, const Schema& schema,
                               const std::vector<StagedFile>& files) {
  engine::FileSet staged{std::move(store), schema};
  for (Field& field : StoredColumns(schema)) {
    staged.columns.push_back({engine::FileColumn::Kind::kStored, std::move(field)});
  }
  std::vector<engine::ScanFile> all;
  for (const StagedFile& file : files) {
    all.push_back({file.path, file.size});
    staged.estimated_rows += file.size / kAssumedBytesPerRow;
  }
  staged.select = [all = std::move(all)](const Predicate&, Workers&) { return all; };
  return staged;
}

engine::SourcePtr AdoptStaged(const std::shared_ptr<store::ObjectStore>& store,
                              const Schema& schema, const std::vector<StagedFile>& files,
                              std::string folder) {
  const engine::SourcePtr source = engine::MakeFileSource(DescribeStaged(store, schema, files));
  std::vector<std::string> paths(files.size());
  std::ranges::transform(files, paths.begin(), &StagedFile::path);
  const auto clean_up = [source, store, paths, folder = std::move(folder)](const engine::Source*) {
    try {
      store->Delete(paths);
      if (!folder.empty() && store->Stat(folder)) store->DeleteFolder(folder);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): nobody is left to tell.
    }
  };
  return {source.get(), clean_up};
}

}  // namespace bayou::commands::cluster
