// The sinks whose ledger commits with their rows.

#include <utility>

#include "base/error.h"
#include "commands/session/options.h"
#include "commands/write/frame_write.h"
#include "commands/write/schema_evolution.h"
#include "commands/write/table_spec.h"
#include "sql/parser.h"
#include "streaming/entry_commit.h"
#include "streaming/sink.h"

namespace bayou::streaming {
namespace {

void Run(const SinkHost& host, const ast::Statement& statement, const MicroBatch& batch,
         EntryCommit& commit) {
  commands::Execute(host.session, statement, {{kBatchView, batch.rows}}, 0,
                    {host.workers, &commit});
}

class TableSink final : public Sink {
 public:
  TableSink(SinkHost host, const TableSinkSpec& spec, Options options) : host_(std::move(host)) {
    Context context(host_.session, {}, host_.workers, 0);
    place_ = context.Locate(spec.name);
    create_ = {.name = place_.name,
               .when_exists = ast::WhenExists::kKeep,
               .partitioned_by = spec.partition_by,
               .location = options.Take("path"),
               .properties = options.TakeAll("delta.")};
    for (const std::string& column : spec.cluster_by) {
      create_.cluster_by.push_back(sql::ParseName(column));
    }
    options.Take("optimizeWrite");
    commands::CheckOptions(options.rest(), {"mergeSchema"});
    insert_ = {.target = {.name = place_.name, .options = options.rest()},
               .by_name = true,
               .query = BatchQuery()};

    // As in Spark, a name is there once the query has started, and a path after its first batch.
    if (!place_.entry.empty()) CreateNamed(spec.schema, context);
    create_.query = BatchQuery();
    create_.options = options.rest();
    if (const commands::OpenTable table = context.FindTable(place_); table.snapshot) {
      commands::CheckSavedPartitioning(table.definition().ToSpec().partition_columns,
                                       spec.partition_by);
    }
  }

  const commands::TablePlace& place() const override { return place_; }
  bool is_created_by_first_batch() const override { return true; }

  Delivery Deliver(const MicroBatch& batch, Ledger& ledger) override {
    EntryCommit commit(host_, ledger, Entry::Kind::kWritten, batch.ranges);
    commit.ShowAsStreamingUpdate();
    Run(host_, batch.has_table ? ast::Statement{insert_} : ast::Statement{create_}, batch, commit);
    return commit.delivery();
  }

 private:
  void CreateNamed(const Schema& schema, Context& context) {
    ast::CreateTable create = create_;
    const std::optional<std::string> root =
        create.location ? std::optional(commands::AbsolutePath(*create.location)) : std::nullopt;
    if (root && context.warehouse().Open(*root)->Exists()) {
      create = {.name = create.name, .location = root};
    } else {
      for (Field& field : commands::AsNewColumns(schema)) {
        create.columns.push_back({std::move(field)});
      }
    }
    CreateIfAbsent(host_, std::move(create));
    place_ = context.Locate(place_.name);
    commands::CheckLocation(place_, root);
  }

  const SinkHost host_;
  commands::TablePlace place_;
  ast::CreateTable create_;
  ast::Insert insert_;
};

class StatementSink final : public Sink {
 public:
  StatementSink(SinkHost host, ast::Statement statement)
      : host_(std::move(host)), statement_(std::move(statement)) {
    const Context context(host_.session, {}, host_.workers, 0);
    const auto fix_target = [&](auto& node) {
      if constexpr (requires { node.target.name; }) {
        place_ = context.Locate(node.target.name);
        node.target.name = place_.name;
      } else {
        Fail("UNSUPPORTED_FEATURE",
             "A stream's statement must be one INSERT, MERGE, UPDATE, DELETE or APPLY CHANGES.");
      }
    };
    std::visit(fix_target, statement_.node);
  }

  const commands::TablePlace& place() const override { return place_; }

  Delivery Deliver(const MicroBatch& batch, Ledger& ledger) override {
    EntryCommit commit(host_, ledger, Entry::Kind::kWritten, batch.ranges);
    // On no rows, an overwrite or a NOT MATCHED BY SOURCE would empty the table.
    if (batch.has_input || !batch.has_table) {
      Run(host_, statement_, batch, commit);
    } else {
      commit.ShowAsStreamingUpdate();
      commands::CommitRecordAlone(host_.session, host_.workers, place_.name, commit, "");
    }
    return commit.delivery();
  }

 private:
  const SinkHost host_;
  ast::Statement statement_;
  commands::TablePlace place_;
};

}  // namespace

std::unique_ptr<Sink> MakeTableSink(SinkHost host, const TableSinkSpec& spec, Options options) {
  return std::make_unique<TableSink>(std::move(host), spec, std::move(options));
}

std::unique_ptr<Sink> MakeStatementSink(SinkHost host, ast::Statement statement) {
  return std::make_unique<StatementSink>(std::move(host), std::move(statement));
}

}  // namespace bayou::streaming
