#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/workers.h"
#include "commands/write/file_series.h"
#include "store/spool.h"

namespace bayou::commands {

// Turns the rows of several threads into few, large files, in bounded memory.
//
// A thread with many rows for an unpartitioned table encodes them as they come, into files of its
// own. All other rows wait in the spool, by partition, until they fill a row group or the end
// comes.
class RowWriter {
 public:
  class Lane;
  // Takes one thread's rows, until it goes out of scope.
  class Lease {
   public:
    explicit Lease(RowWriter& writer);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    // `rows` has the layout's row schema.
    void Add(const Batch& rows);

   private:
    RowWriter& writer_;
    Lane& lane_;
  };

  RowWriter(FileLayout layout, store::Spool& spool);
  ~RowWriter();

  // Writes what is left, after the last lease has ended, and returns the actions of all files.
  std::vector<delta::DataFile> Finish(Workers& workers);

 private:
  struct Partition;

  Lane& TakeLane();
  void Distribute(const Batch& rows);
  Partition& FindPartition(const std::string& key, std::vector<Value> values);
  void Encode(Partition& partition, std::vector<store::SpooledBatch> batches);

  const FileLayout layout_;
  store::Spool& spool_;
  std::atomic<int> open_partitions_ = 0;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  std::vector<Lane*> idle_lanes_;
  std::map<std::string, std::unique_ptr<Partition>> partitions_;
};

}  // namespace bayou::commands
