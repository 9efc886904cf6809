// Reads and writes deletion vectors.

#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "delta/actions.h"
#include "delta/row_set.h"
#include "delta/table_folder.h"
#include "store/object_store.h"

namespace bayou::delta {

// Empty if `file` has no deletion vector. A missing or damaged vector is an error that names it.
RowSet ReadDeletedRows(const TableFolder& folder, const DataFile& file);

// The URI of the file that holds `vector`, or nothing if it is inline.
std::optional<std::string> DeletionVectorUri(const DeletionVector& vector);

// The URIs of the data file and, if it has one, of the file of its deletion vector.
std::vector<std::string> UrisOf(const DataFile& file);

// Packs the vectors of one statement into few files. Several threads may call Write at once.
class DeletionVectorWriter {
 public:
  // `upload` must outlive this object.
  DeletionVectorWriter(const TableFolder& folder, store::Upload& upload)
      : root_(folder.root()), upload_(upload) {}

  DeletionVector Write(const RowSet& rows);
  // Must be called before the commit. It does nothing if nothing was written.
  void Close();

 private:
  void StartFile();

  const std::string root_;
  store::Upload& upload_;
  std::mutex mutex_;
  std::unique_ptr<store::OutputFile> file_;
  std::string encoded_name_;
};

}  // namespace bayou::delta
