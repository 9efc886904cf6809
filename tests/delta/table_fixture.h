#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "base/error.h"
#include "delta/data_file.h"
#include "delta/log_files.h"
#include "delta/transaction.h"
#include "support/error_class.h"
#include "support/faulty_store.h"
#include "support/scratch_folder.h"

namespace bayou::delta {

using testing::ErrorClassOf;
using Names = std::vector<std::string>;

// A table whose log names files that do not exist, since this layer never opens them.
class TableFixture : public ::testing::Test {
 protected:
  static Predicate Compare(Predicate::Kind kind, std::string column, Value value) {
    return {.kind = kind, .column = {std::move(column)}, .values = {std::move(value)}};
  }
  static Predicate IdIs(int64_t id) { return Compare(Predicate::Kind::kIn, "id", id); }

  static Names PathsOf(const std::vector<DataFile>& files) {
    Names paths;
    for (const DataFile& file : files) {
      paths.push_back(file.path);
    }
    std::ranges::sort(paths);
    return paths;
  }

  // Ten rows, with ids from `first_id`.
  static DataFile File(const std::string& path, int64_t first_id = 0) {
    return {.path = path,
            .size = 100,
            .stats = Format(R"({{"numRecords":10,"minValues":{{"id":{}}},"maxValues":{{"id":{}}},)"
                            R"("nullCount":{{"id":0}}}})",
                            first_id, first_id + 9)};
  }

  Transaction Begin() { return {table, table->Find(workers), zone, workers}; }
  static SnapshotPtr Commit(Transaction& transaction) {
    return transaction.Commit({.name = "WRITE"}, nullptr);
  }

  SnapshotPtr Create(TableSpec spec) {
    Transaction transaction = Begin();
    transaction.Define(std::move(spec));
    return Commit(transaction);
  }
  SnapshotPtr Create(Properties properties = {}) {
    return Create({.schema = {{"id", TypeId::kLong}}, .properties = std::move(properties)});
  }

  SnapshotPtr Append(DataFile file) {
    Transaction transaction = Begin();
    transaction.Add(std::move(file));
    return Commit(transaction);
  }

  SnapshotPtr Remove(DataFile file) {
    Transaction transaction = Begin();
    transaction.Remove(std::move(file));
    return Commit(transaction);
  }

  template <typename Edit>
  SnapshotPtr Alter(Edit edit) {
    Transaction transaction = Begin();
    TableSpec spec = transaction.definition().ToSpec();
    edit(spec);
    transaction.Alter(std::move(spec));
    return Commit(transaction);
  }

  // As another process sees the table.
  SnapshotPtr Reopen() { return Table(folder).Latest(workers); }

  void Overwrite(const std::string& path, std::string_view text) {
    store->Put(path, AsBytes(text));
  }
  void Delete(const std::string& path) { store->Delete({&path, 1}); }
  bool Exists(const std::string& path) { return store->Stat(path).has_value(); }

  testing::ScratchFolder scratch;
  std::shared_ptr<testing::FaultyStore> store = std::make_shared<testing::FaultyStore>();
  TableFolder folder{store, scratch / "table"};
  std::shared_ptr<Table> table = std::make_shared<Table>(folder);
  TimeZone zone;
  Workers workers{2};
};

}  // namespace bayou::delta
