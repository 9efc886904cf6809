#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "commands/write/task.h"
#include "parquet/file_writer.h"
#include "store/object_store.h"

namespace bayou::commands {

enum class FileKind { kData, kChange };

// What all new files of one kind have in common.
struct FileLayout {
  FileLayout(const WritePlan& plan, FileKind kind, store::Upload& upload);

  const WritePlan& plan;
  FileKind kind;
  store::Upload& upload;
  // The rows to write have the table's columns, and then the row id and commit version, if the
  // table tracks them; or, for change files, the change type.
  Schema row_schema;
  std::vector<size_t> stored_columns;  // Of `row_schema`.
  Schema file_schema;
};

// Puts row groups into files of one partition, starting another whenever one is large enough.
class FileSeries {
 public:
  FileSeries(const FileLayout& layout, std::vector<Value> partition, int64_t target_bytes);

  bool is_open() const { return writer_.has_value(); }
  void Append(parquet::EncodedRowGroup row_group);
  // Ends the current file, if there is one.
  void Close();
  // The actions for the files that were ended.
  std::vector<delta::DataFile>& files() { return files_; }

 private:
  const FileLayout& layout_;
  std::vector<Value> partition_;
  int64_t target_bytes_;
  std::string path_;
  std::unique_ptr<store::OutputFile> file_;
  std::optional<parquet::FileWriter> writer_;
  std::vector<delta::DataFile> files_;
};

}  // namespace bayou::commands
