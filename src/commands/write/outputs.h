#pragma once

#include <optional>
#include <string_view>

#include "commands/write/row_writer.h"
#include "delta/deletion_vector.h"

namespace bayou::commands {

class DryRun;

// Where the tasks of one write put new rows, change rows and deletion vectors. Thread-safe.
class Outputs {
 public:
  // One thread's way in. Each method takes the table's columns, and leaves `rows` as it was.
  class Lease {
   public:
    explicit Lease(Outputs& outputs);

    void Insert(Batch& rows);
    // For rows that leave an old file. Their row tracking columns follow the table's, if any.
    void Relocate(const Batch& rows) { data_.Add(rows); }
    // Does nothing unless the plan writes change files.
    void RecordChange(std::string_view change_type, Batch& rows);

   private:
    const WritePlan& plan_;
    DryRun* const dry_run_;
    RowWriter::Lease data_;
    std::optional<RowWriter::Lease> changes_;
  };

  // `dry_run`, if there is one, sees the inserted rows. They are encoded all the same, since a
  // statement may ask which partitions it has written.
  Outputs(WritePlan plan, store::Upload& upload, store::Spool& spool, DryRun* dry_run);

  const WritePlan& plan() const { return plan_; }
  store::Upload& upload() const { return upload_; }
  delta::DeletionVectorWriter& vectors() { return vectors_; }

  // Ends all files, and reports those that hold what the leases took.
  TaskResult Finish(Workers& workers);

 private:
  const WritePlan plan_;
  store::Upload& upload_;
  DryRun* const dry_run_;
  RowWriter data_;
  RowWriter changes_;
  delta::DeletionVectorWriter vectors_;
};

}  // namespace bayou::commands
