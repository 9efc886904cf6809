#include "simulation/direct_write.h"

#include <algorithm>
#include <map>
#include <string>

#include "delta/data_file.h"
#include "delta/deletion_vector.h"
#include "delta/open_data_file.h"
#include "parquet/file_writer.h"

namespace bayou::simulation {
namespace {

struct FileRows {
  delta::DataFile file;
  int64_t row_count = 0;
  delta::RowSet deleted;
  std::map<int64_t, Row> live;  // By position.
};

std::vector<FileRows> ReadFiles(const delta::Snapshot& snapshot,
                                const std::vector<delta::DataFile>& files) {
  std::vector<FileRows> contents;
  for (const delta::DataFile& file : files) {
    const auto reader = delta::OpenDataFile(snapshot.folder(), snapshot.definition(), file);
    const Batch batch =
        reader.Read(snapshot.definition().physical_schema(), {0, reader.row_count()});
    FileRows& rows = contents.emplace_back(
        FileRows{file, reader.row_count(), delta::ReadDeletedRows(snapshot.folder(), file)});
    for (int64_t row = 0; row < rows.row_count; ++row) {
      if (rows.deleted.Contains(row)) continue;
      rows.live[row] = {std::get<int64_t>(batch.columns[0].ValueAt(row)),
                        std::get<int64_t>(batch.columns[1].ValueAt(row))};
    }
  }
  return contents;
}

Rows LiveRows(const std::vector<FileRows>& files) {
  Rows rows;
  for (const FileRows& file : files) {
    for (const auto& [position, row] : file.live) {
      rows.push_back(row);
    }
  }
  std::ranges::sort(rows);
  return rows;
}

void AddFile(const Rows& rows, delta::Transaction& transaction, store::Upload& upload) {
  if (rows.empty()) return;
  const delta::Definition& table = transaction.definition();
  Batch batch(table.physical_schema());
  for (const auto& [key, value] : rows) {
    batch.columns[0].Append(key);
    batch.columns[1].Append(value);
  }
  batch.size = rows.size();
  parquet::RowGroupEncoder encoder(table.physical_schema());
  encoder.Append(batch);

  const std::string path = delta::NewDataFilePath(table, {});
  const auto file = upload.Create(transaction.folder().root() + "/" + path);
  parquet::FileWriter writer(*file, table.physical_schema());
  writer.Append(encoder.Finish());
  const FileStatistics statistics = writer.Finish();
  transaction.Add(delta::MakeDataFile(table, path, file->size(), {}, statistics));
}

void RemoveKey(int64_t key, std::vector<FileRows> files, delta::Transaction& transaction,
               store::Upload& upload) {
  delta::DeletionVectorWriter vectors(transaction.folder(), upload);
  for (FileRows& rows : files) {
    Rows kept;
    for (const auto& [position, row] : rows.live) {
      if (row.first == key) {
        rows.deleted.AddRange(position, 1);
      } else {
        kept.push_back(row);
      }
    }
    if (kept.size() == rows.live.size()) continue;

    transaction.Remove(rows.file);
    if (transaction.definition().writes_deletion_vectors() && !kept.empty()) {
      transaction.Add(
          delta::WithDeletionVector(rows.file, vectors.Write(rows.deleted), rows.row_count));
    } else {
      AddFile(kept, transaction, upload);
    }
  }
  vectors.Close();
}

}  // namespace

Rows ReadRows(const delta::Snapshot& snapshot) {
  return LiveRows(ReadFiles(snapshot, snapshot.Files()));
}

void WriteDirectly(const Statement& statement, delta::Transaction& transaction,
                   bool records_reads) {
  const delta::Snapshot& snapshot = *transaction.snapshot();
  std::vector<FileRows> files;
  if (const std::vector<int64_t> keys = statement.ReadKeys(); !keys.empty()) {
    const Predicate predicate{Predicate::Kind::kIn, {"k"}, {keys.begin(), keys.end()}};
    files =
        ReadFiles(snapshot, records_reads ? transaction.ReadFiles(predicate) : snapshot.Files());
  }

  State seen{LiveRows(files)};
  if (statement.kind == Statement::Kind::kAppendOnce) {
    seen.app_version = transaction.ReadTransactionVersion(kAppId).value_or(-1);
    transaction.SetTransactionVersion(kAppId, statement.other);
  }
  const Effect effect = seen.EffectOf(statement);
  if (effect.empty()) return;

  const std::unique_ptr<store::Upload> upload = transaction.folder().store().BeginUpload();
  if (!effect.removed.empty()) RemoveKey(statement.key, std::move(files), transaction, *upload);
  AddFile(effect.added, transaction, *upload);
  transaction.Commit({.name = "WRITE", .user_metadata = std::to_string(statement.id)},
                     upload.get());
}

}  // namespace bayou::simulation
