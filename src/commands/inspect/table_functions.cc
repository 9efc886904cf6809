#include "commands/inspect/table_functions.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/error.h"
#include "commands/inspect/change_feed.h"
#include "commands/inspect/table_diff.h"
#include "commands/inspect/table_health.h"
#include "engine/spooled_source.h"
#include "sql/parser.h"

namespace bayou::commands {
namespace {

using Arguments = std::span<const sql::Constant>;

sql::Source CallTableHealth(const OpenTable& table, Arguments arguments, Context& context) {
  if (!arguments.empty()) Fail("INCORRECT_NUMBER_OF_ARGUMENTS", "table_health takes just a table.");
  Rows row = DescribeHealth(table, context);
  return {context.Scan(engine::MakeBatchSource(row.schema, std::move(row.batch))), row.schema};
}

struct TableFunction {
  std::string_view name;
  // It takes the arguments after the first.
  sql::Source (*call)(const OpenTable&, Arguments, Context&);
  bool by_path = false;
};

constexpr TableFunction kFunctions[] = {
    {"table_changes", CallTableChanges},
    {"table_changes_by_path", CallTableChanges, true},
    {"table_diff", CallTableDiff},
    {"table_health", CallTableHealth},
};

}  // namespace

std::optional<sql::Source> InspectTable(std::string_view function, Arguments arguments,
                                        const SchemaName& current, Context& context) {
  const TableFunction* found = std::ranges::find(kFunctions, function, &TableFunction::name);
  if (found == std::end(kFunctions)) return std::nullopt;
  if (arguments.empty() || arguments[0].type != TypeId::kString || IsNull(arguments[0].value)) {
    Fail("INCORRECT_NUMBER_OF_ARGUMENTS", "{} first takes a table, as a string.", function);
  }

  const auto& text = std::get<std::string>(arguments[0].value);
  const ast::Name name =
      found->by_path ? ast::Name{"delta", AbsolutePath(text)} : sql::ParseName(text);
  const OpenTable table = context.RequireTable(context.warehouse().Locate(name, current));
  return found->call(table, arguments.subspan(1), context);
}

}  // namespace bayou::commands
