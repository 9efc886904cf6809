#include "commands/session/catalog.h"

#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "commands/inspect/change_feed.h"
#include "commands/inspect/describe.h"
#include "commands/inspect/table_functions.h"
#include "commands/session/context.h"
#include "commands/session/options.h"
#include "engine/spooled_source.h"
#include "sql/functions/cast.h"
#include "sql/functions/literal.h"

namespace bayou::commands {
namespace {

class ScopedCatalog final : public sql::Catalog {
 public:
  // `view` is null for the statement's own names.
  ScopedCatalog(Context& context, std::shared_ptr<const View> view)
      : context_(context), view_(std::move(view)) {}

  std::string Hold(const Schema& schema, Batch rows) override {
    return context_.Scan(engine::MakeBatchSource(schema, std::move(rows)));
  }

  std::variant<sql::Source, sql::View> OpenTable(const sql::TableRequest& request) override {
    if (const std::shared_ptr<const View> view = FindView(request.name)) {
      RefuseTimeTravel(request);
      if (view->source) return Offer(view->source, request.name, view->hidden_columns);
      return sql::View{view->query, view->columns, std::make_shared<ScopedCatalog>(context_, view)};
    }
    if (const auto files = context_.FindFiles(request.name, request.options)) {
      RefuseTimeTravel(request);
      return Offer(files, request.name, /*hidden_columns=*/1);
    }
    return OpenDeltaTable(request);
  }

  std::optional<sql::Source> CallTableFunction(std::string_view name,
                                               std::span<const sql::Constant> arguments) override {
    return InspectTable(name, arguments, scope().schema, context_);
  }

  sql::Source Describe(const ast::DescribeTable& statement) override {
    Rows rows = commands::Describe(statement, scope().schema, context_);
    return Offer(engine::MakeBatchSource(std::move(rows.schema), std::move(rows.batch)), {});
  }

 private:
  const NameScope& scope() const { return view_ ? view_->scope : context_.scope(); }

  std::shared_ptr<const View> FindView(const ast::Name& name) {
    std::shared_ptr<const View> view = context_.FindView(name, scope());
    if (view && !view_) context_.scope().bound.emplace(FoldName(name[0]), view);
    return view;
  }

  sql::Source Offer(std::shared_ptr<const engine::Source> source, ast::Name qualifier,
                    size_t hidden_columns = 0) {
    Schema schema = source->schema();
    return {context_.Scan(std::move(source)), std::move(schema), std::move(qualifier),
            hidden_columns};
  }

  static void RefuseTimeTravel(const sql::TableRequest& request) {
    if (!request.as_of) return;
    Fail("UNSUPPORTED_FEATURE.TIME_TRAVEL", "{} is not a Delta table, so it has no versions.",
         SpellDotted(request.name));
  }

  // VERSION AS OF and TIMESTAMP AS OF, or the options that stand for them.
  std::optional<sql::AsOf> TimeTravelOf(const sql::TableRequest& request) {
    std::optional<sql::AsOf> as_of = request.as_of;
    for (const auto& [key, value] : request.options) {
      if (key != "versionasof" && key != "timestampasof") {
        Fail("UNSUPPORTED_FEATURE.OPTION", "bayou lacks the option {} for reading a table.", key);
      }
      if (as_of) Fail("INVALID_TIME_TRAVEL_SPEC", "Give one version or one timestamp, not both.");
      if (key == "versionasof") {
        as_of = {ast::TimeTravel::By::kVersion, ParseWholeNumber("versionAsOf", value)};
      } else {
        sql::Context& terms = context_.terms();
        const Value time =
            terms.evaluate(sql::Cast(sql::StringLiteral(value), TypeId::kTimestamp, terms));
        as_of = {ast::TimeTravel::By::kTimestamp, std::get<int64_t>(time)};
      }
    }
    return as_of;
  }

  sql::Source OpenDeltaTable(const sql::TableRequest& request) {
    const TablePlace place = context_.LocateToOpen(request.name, scope().schema);
    const commands::OpenTable table = context_.RequireTable(place);
    if (IsOptionTrue(request.options, "readChangeFeed") && !request.as_of) {
      return OpenChangeFeed(table, request.options, context_);
    }
    const std::optional<sql::AsOf> as_of = TimeTravelOf(request);
    const delta::SnapshotPtr snapshot = as_of ? context_.SnapshotAt(table, *as_of) : table.snapshot;

    if (snapshot->definition().schema().empty()) {
      Fail("DELTA_READ_TABLE_WITHOUT_COLUMNS",
           "{} has no columns yet. Write rows to it with the option mergeSchema.",
           place.ToString());
    }

    TableScan scan = context_.DescribeScan(snapshot);
    // An old version cannot change, so reading it conflicts with nothing.
    if (!as_of) scan.log = context_.ScansOf(place);
    return Offer(engine::MakeFileSource(DescribeTableScan(scan)), place.name,
                 /*hidden_columns=*/1);
  }

  Context& context_;
  std::shared_ptr<const View> view_;
};

}  // namespace

std::shared_ptr<sql::Catalog> MakeCatalog(Context& context) {
  return std::make_shared<ScopedCatalog>(context, nullptr);
}

}  // namespace bayou::commands
