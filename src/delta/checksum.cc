#include "delta/checksum.h"

#include <optional>

#include "base/json_writer.h"
#include "delta/actions_json.h"
#include "delta/json.h"
#include "delta/log_files.h"
#include "delta/log_state.h"

namespace bayou::delta {

void ContinueChecksums(const Snapshot& committed, FileTotals growth) {
  const TableFolder& folder = committed.folder();
  // They are optional, and in a cloud not worth two more requests for each commit.
  if (committed.version() == 0 || store::IsUrl(folder.root())) return;
  const std::optional<Buffer> text =
      folder.store().Read(ChecksumPath(folder, committed.version() - 1));
  if (!text) return;

  JsonParser parser;
  const Json& previous = parser.Parse(AsText(text->bytes()));
  FileTotals totals = growth;
  totals.Add(previous["numFiles"].Integer(), previous["tableSizeBytes"].Integer());

  const Definition& table = committed.definition();
  JsonWriter writer;
  writer.BeginObject();
  writer.Key("tableSizeBytes").Integer(totals.bytes).Key("numFiles").Integer(totals.count);
  writer.Key("numMetadata").Integer(1).Key("numProtocol").Integer(1);
  if (table.has_in_commit_timestamps()) {
    writer.Key("inCommitTimestampOpt").Integer(committed.state().in_commit_timestamp.value());
  }
  WriteMetadata(table.metadata(), writer.Key("metadata"));
  WriteProtocol(table.protocol(), writer.Key("protocol"));
  folder.store().Put(ChecksumPath(folder, committed.version()),
                     AsBytes(writer.EndObject().Finish() + "\n"));
}

}  // namespace bayou::delta
