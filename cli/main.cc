// The command line of `bayou`.

#include <map>
#include <string>
#include <utility>

#include <CLI/CLI.hpp>

#include "bayou/session.h"
#include "sql_command.h"
#include "terminal.h"

namespace bayou::cli {
namespace {

constexpr int kUsageStatus = 2;

constexpr const char* kSqlExamples = R"(EXAMPLES:
  bayou sql "SELECT * FROM orders LIMIT 10"
  bayou sql --warehouse /data/lake -f nightly.sql
  bayou sql --param day=2024-01-31 "DELETE FROM events WHERE day = :day"
  bayou sql --format csv 'SELECT * FROM delta.`/data/orders`' > orders.csv

EXIT STATUS:
  0 success, 1 a statement failed, 2 wrong arguments, 130 Ctrl-C, 141 output closed)";

std::string StringLiteral(const std::string& text) {
  std::string literal = "'";
  for (const char c : text) {
    if (c == '\'' || c == '\\') literal += '\\';
    literal += c;
  }
  return literal + "'";
}

// Adds an option that may repeat, and passes each of its NAME=VALUE arguments to `use`.
template <typename Use>
void AddAssignments(CLI::App& app, const std::string& flag, const std::string& help, Use use) {
  const auto split = [flag, use](const std::string& argument) {
    const size_t equals = argument.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw CLI::ValidationError(flag, "expected NAME=VALUE, got " + argument);
    }
    use(argument.substr(0, equals), argument.substr(equals + 1));
  };
  app.add_option_function<std::string>(flag, split, help)
      ->option_text("NAME=VALUE")
      ->trigger_on_parse();
}

CLI::Option* AddSetting(CLI::App& app, const std::string& flag, const std::string& setting,
                        const std::string& help, Options& options) {
  const auto set = [&options, setting](const std::string& value) {
    options.settings[setting] = value;
  };
  return app.add_option_function<std::string>(flag, set, help);
}

void AddSqlCommand(CLI::App& app, SqlCommand& command) {
  CLI::App& sql = *app.add_subcommand("sql", "Run Spark SQL statements, separated by semicolons");
  sql.footer(kSqlExamples);

  CLI::Option* text = sql.add_option("SQL", command.text, "The script; by default standard input");
  sql.add_option("-f,--file", command.file, "Read the script from a file")
      ->option_text("FILE")
      ->excludes(text);
  sql.add_option("-w,--warehouse", command.options.warehouse, "The folder of named tables")
      ->option_text("DIR [warehouse]")
      ->envname("BAYOU_WAREHOUSE");

  const std::map<std::string, Format> formats{
      {"table", Format::kTable}, {"csv", Format::kCsv}, {"json", Format::kJson}};
  const auto set_format = [&command, formats](const std::string& name) {
    command.format = formats.at(name);
  };
  sql.add_option_function<std::string>("--format", set_format, "How rows are printed")
      ->option_text("table|csv|json")
      ->check(CLI::IsMember(formats));

  AddAssignments(sql, "--param", "Bind the marker :NAME to the string VALUE",
                 [&command](const std::string& name, const std::string& value) {
                   command.parameters.named[name] = StringLiteral(value);
                 });
  AddAssignments(sql, "--set", "Change a setting, as SET does",
                 [&command](const std::string& name, const std::string& value) {
                   command.options.settings[name] = value;
                 });
  AddSetting(sql, "--memory-limit", "memory_limit", "Spill to disk beyond this, such as 4GB",
             command.options)
      ->option_text("SIZE");
  AddSetting(sql, "--threads", "threads", "Use this many threads; by default, one a core",
             command.options)
      ->option_text("N");
}

std::string UsageMessage(const CLI::App*, const CLI::Error& error) {
  return "error: " + MakeHarmless(error.what(), LineBreaks::kKeep) + "\nSee `bayou sql --help`.\n";
}

int Main(int argc, char** argv) {
  CLI::App app("Spark SQL on Delta Lake tables, without a JVM.", "bayou");
  app.set_version_flag("--version", "bayou " + std::string(Version()));
  app.failure_message(UsageMessage);
  app.get_formatter()->enable_footer_formatting(false);
  app.require_subcommand(1);

  SqlCommand command;
  AddSqlCommand(app, command);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageStatus;
  }
  return Run(command);
}

}  // namespace
}  // namespace bayou::cli

int main(int argc, char** argv) { return bayou::cli::Main(argc, argv); }
