#include <set>

#include "base/error.h"
#include "commands/commands.h"
#include "commands/write/table_write.h"
#include "delta/table_folder.h"

namespace bayou::commands {
namespace {

constexpr size_t kMaxListedFiles = 100;

std::string DescribeReads(const OpenTable& table, Context& context) {
  std::set<std::string> paths;
  int64_t bytes = 0;
  for (const ScanLog::Entry& scan : context.ScansOf(table.place)->Take()) {
    for (const delta::DataFile& file : scan.files) {
      if (paths.insert(delta::DecodePercents(file.path)).second) bytes += file.size;
    }
  }

  const delta::FileTotals totals = table.snapshot->Totals();
  std::string text = Format(
      "Table: {}, version {}\nMode: {}\nReads: {} of {} files, {} of {} bytes\nSkips: {} files",
      table.place.ToString(), table.snapshot->version(),
      table.definition().writes_deletion_vectors() ? "merge-on-read" : "copy-on-write",
      paths.size(), totals.count, bytes, totals.bytes, totals.count - std::ssize(paths));
  size_t listed = 0;
  for (const std::string& path : paths) {
    if (++listed > kMaxListedFiles)
      return text + Format("\nand {} more", paths.size() - kMaxListedFiles);
    text += "\nRead: " + path;
  }
  return text;
}

}  // namespace

// The write runs until it has chosen its files, and then throws Planned.
Rows Run(const ast::Explain& statement, Context& context) {
  Rows rows({{"plan", TypeId::kString, false}});
  const auto explain = [&](const auto& write) {
    if constexpr (requires { write.target.options; }) {
      context.StartExplaining();
      try {
        Run(write, context);
        rows.Add({"The table holds this write's transaction id, so the write would be skipped."});
      } catch (const Planned&) {
        rows.Add({DescribeReads(context.RequireTable(write.target.name), context)});
      }
    } else {
      Fail("UNSUPPORTED_FEATURE", "EXPLAIN takes INSERT, UPDATE, DELETE or MERGE.");
    }
  };
  std::visit(explain, statement.statement->node);
  return rows;
}

}  // namespace bayou::commands
