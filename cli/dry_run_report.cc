#include "dry_run_report.h"

#include <string>

#include "output.h"
#include "terminal.h"
#include "text_rows.h"

namespace bayou::cli {

void PrintDryRun(Session& session, const Result& report, const Display& display) {
  Parameters parameters;
  parameters.tables.emplace("report", report);
  const Line summary =
      FetchText(session.Sql("SELECT target, operation, num_inserted_rows, num_updated_rows, "
                            "num_deleted_rows FROM report",
                            parameters))[0];
  const std::string target = MakeHarmless(summary[0], LineBreaks::kEscape);
  if (display.progress != nullptr) display.progress->Remove();
  if (summary[1].empty()) {
    return WriteOutput("Dry run: the statement would be skipped" +
                       (target.empty() ? "" : ", and leave " + target + " as it is") + ".\n");
  }
  WriteOutput("Dry run: " + summary[1] + " on " + target + " would insert " + summary[2] +
              ", update " + summary[3] + " and delete " + summary[4] + " rows.\n");

  size_t position = 2;
  for (const std::string kind : {"inserted", "updated", "deleted"}) {
    if (summary[position++] == "0") continue;
    const Result samples =
        session.Sql("SELECT inline(" + kind + "_samples) FROM report", parameters);
    Print(session, samples, Format::kTable, {.width = display.width});
  }
}

}  // namespace bayou::cli
