#include "session_arguments.h"

#include <cstdlib>
#include <string>
#include <utility>

#include "sql_text.h"

namespace bayou::cli {

void AddSessionArguments(Command& command, SessionArguments& session) {
  Options& options = session.options;
  if (const char* folder = std::getenv("BAYOU_WAREHOUSE"); folder != nullptr && *folder != '\0') {
    options.warehouse = folder;
  }
  const auto setting = [&options](std::string name) {
    return [&options, name = std::move(name)](const std::string& value) {
      options.settings[name] = value;
    };
  };

  command.arguments.insert(
      command.arguments.end(),
      {{"-w,--warehouse", "DIR",
        "The folder of named tables; by default $BAYOU_WAREHOUSE, or ./warehouse",
        [&options](const std::string& folder) { options.warehouse = folder; }},
       {"--format", "table|csv|json", "How rows are printed",
        [&session](const std::string& name) { session.format = ParseFormat(name); }},
       Assignments("--set", "Change a setting, as SET does",
                   [&options](const std::string& name, const std::string& value) {
                     options.settings[name] = value;
                   }),
       Assignments("--storage-option", "A credential or an endpoint for s3://, abfss:// or gs://",
                   [&options](const std::string& name, const std::string& value) {
                     options.storage_options[name] = value;
                   }),
       {"--memory-limit", "SIZE", "Spill to disk beyond this, such as 4GB",
        setting("memory_limit")},
       {"--threads", "N", "Use this many threads; by default, one a core", setting("threads")}});
}

Argument ParameterArgument(Parameters& parameters) {
  return Assignments("--param", "Bind the marker :NAME to the string VALUE",
                     [&parameters](const std::string& name, const std::string& value) {
                       parameters.named[name] = StringLiteral(value);
                     });
}

Argument DryRunArgument(Parameters& parameters) {
  return {"--dry-run", "", "Report what each write would do, and write nothing",
          [&parameters](const std::string&) { parameters.dry_run = true; }};
}

}  // namespace bayou::cli
