// Reads any bytes as a deletion vector, and as the first commit of a table. An Error is the only
// failure allowed. Start it on a folder of commit files.

#include <string>

#include "delta/actions_json.h"
#include "delta/data_file.h"
#include "delta/deletion_vector.h"
#include "delta/parsed_columns.h"
#include "delta/redefinition.h"
#include "delta/replay.h"
#include "delta/row_ids.h"
#include "delta/value_text.h"
#include "fuzz/allowing_errors.h"

namespace bayou::testing {
namespace {

using namespace delta;

void ExerciseRows(const RowSet& rows) {
  rows.OffsetsWithin(0, 70000);
  RowSet::Deserialize(rows.Serialize().bytes(), "");
}

// A comparison of every column, so that all statistics and partition values get parsed.
Predicate OnEveryColumn(const Schema& schema) {
  Predicate any{.kind = Predicate::Kind::kOr};
  for (const Field& column : schema) {
    const char* text = column.type.is_numeric() ? "1" : "2020-01-01";
    if (const std::optional<Value> value = ParseValue(text, column.type, TimeZone())) {
      any.children.push_back({Predicate::Kind::kIn, {column.name}, {*value}});
    }
  }
  return any;
}

void ExerciseFile(const Snapshot& snapshot, const DataFile& file) {
  AllowingErrors([&] { snapshot.folder().Resolve(file.path); });
  AllowingErrors([&] {
    const std::vector<Value> partition = PartitionOf(snapshot.definition(), file, TimeZone());
    PartitionFolder(snapshot.definition(), partition);
  });
  AllowingErrors([&] {
    if (UrisOf(file).size() == 1) ExerciseRows(ReadDeletedRows(snapshot.folder(), file));
  });
  WithDeletionVector(file, {}, RowCount(file).value_or(0));
}

void ExerciseCommit(std::string_view text) {
  Actions actions = ParseActions(text, "commit");
  LogState state;
  state.ApplyCommit(actions, text);
  state.ApplyCommit(ParseActions(SpellActions(actions), "rewritten"), text);
  const SnapshotPtr snapshot = MakeSnapshot(TableFolder(nullptr, "/table"), state, nullptr);
  const Definition& table = snapshot->definition();

  Workers workers;
  snapshot->Files(OnEveryColumn(table.schema()), TimeZone(), workers);
  snapshot->Totals();
  for (const DataFile& file : snapshot->Files()) {
    ExerciseFile(*snapshot, file);
  }

  table.CheckWritable();
  AllowingErrors([&] { table.Constraints(); });
  AllowingErrors([&] { AlterTable(table, table.ToSpec()); });
  AllowingErrors([&] { AdoptTable(&table, table); });
  AllowingErrors([&] { AssignRowIds(state.Domain(kRowTrackingDomain), 1, actions); });
  for (const FileBlock& block : state.files.Reconcile(0)) {
    ToCheckpointAdds(table, block.adds);
  }
}

}  // namespace
}  // namespace bayou::testing

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace bayou::testing;
  const bayou::Bytes bytes(data, size);
  AllowingErrors([&] { ExerciseRows(bayou::delta::RowSet::Deserialize(bytes, "")); });
  AllowingErrors([&] { ExerciseCommit(bayou::AsText(bytes)); });
  return 0;
}
