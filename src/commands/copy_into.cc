#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "commands/commands.h"
#include "commands/copy/copy_files.h"
#include "commands/copy/copy_read.h"
#include "commands/copy/rejects_file.h"
#include "commands/session/nested_rows.h"
#include "commands/write/insert_rows.h"
#include "engine/composed_source.h"
#include "engine/direct_scan.h"
#include "engine/spooled_source.h"
#include "store/url.h"

namespace bayou::commands {
namespace {

using engine::SourcePtr;

// The name under which the statement's query sees the files.
constexpr const char* kSourceName = "_bayou_files";
constexpr int64_t kPreviewRows = 50;
// VALIDATE checks all rows when it is asked for more.
constexpr int64_t kMostCountedRows = 100'000;

// The first rows of `source`. It reads no window after the one that completes them.
SourcePtr FirstRows(const engine::Source& source, size_t count) {
  struct Enough {};
  class Keeper final : public engine::Sink {
   public:
    Keeper(Batch& kept, size_t count) : kept_(kept), count_(count) {}
    void Add(Batch& rows, size_t) override {
      kept_.AppendRange(rows, 0, std::min(rows.size, count_ - kept_.size));
      if (kept_.size == count_) throw Enough();
    }
    void Finish() override {}

   private:
    Batch& kept_;
    size_t count_;
  };

  Batch kept(source.schema());
  Workers one_thread;
  try {
    engine::ScanDirectly(source, [&] { return std::make_unique<Keeper>(kept, count); }, one_thread);
  } catch (const Enough&) {  // NOLINT(bugprone-empty-catch): it only ends the scan.
  }
  return engine::MakeBatchSource(source.schema(), std::move(kept));
}

class CopyCommand {
 public:
  CopyCommand(ast::CopyInto statement, Context& context)
      : statement_(std::move(statement)),
        context_(context),
        write_(context, context.RequireTable(statement_.table), statement_.copy_options),
        evolves_(IsOptionTrue(statement_.copy_options, "mergeSchema")) {
    // Databricks has it among the options of the format.
    statement_.copy_options.insert(statement_.format_options.extract("badrecordspath"));
    CheckOptions(statement_.copy_options, {"force", "mergeSchema", "badRecordsPath"});
    if (const auto folder = FindOption(statement_.copy_options, "badRecordsPath")) {
      rejects_folder_ = AbsolutePath(*folder);
      rejects_.emplace(*rejects_folder_, write_.upload());
    }
    CheckStatement();
  }

  Rows Run() {
    if (write_.is_replay()) return TableWrite::Skipped(Report());
    LoadedFiles loaded(write_);
    files_ = ListCopiedFiles(statement_, rejects_folder_, context_.store());
    if (!IsOptionTrue(statement_.copy_options, "force")) changed_ = loaded.Remove(files_);

    const std::optional<ast::Query> query = OpenSource();
    if (query) Insert(*query);
    if (statement_.validation) return query ? Preview(*query) : Rows(write_.definition().schema());

    if (!files_.empty()) CheckFilesUnchanged();
    if (rejects_) rejects_->Close();
    loaded.Add(files_);
    Metrics metrics = InsertMetrics(write_.CountFiles(), inserted_);
    metrics.emplace_back("numLoadedFiles", std::ssize(files_));
    metrics.emplace_back("numRejectedRows", rejected());
    write_.Commit("COPY INTO", {}, std::move(metrics), inserted_);
    return Report();
  }

 private:
  const Schema& table() const { return write_.table().definition().schema(); }
  int64_t rejected() const { return rejects_ ? rejects_->count() : 0; }

  void CheckStatement() const {
    const std::string& format = statement_.format;
    if (format != "csv" && format != "json" && format != "parquet") {
      Fail("UNSUPPORTED_FEATURE", "COPY INTO reads CSV, JSON and PARQUET, not {}.",
           ToUpper(format));
    }
    if (table().empty() && !evolves_) {
      Fail("COPY_INTO_SCHEMA_MISMATCH_WITH_TARGET_TABLE",
           "The table has no columns yet. Add COPY_OPTIONS ('mergeSchema' = 'true').");
    }
    if (rejects_folder_ && store::IsWithin(AbsolutePath(statement_.source), *rejects_folder_)) {
      Fail("INVALID_OPTION_VALUE", "badRecordsPath must not be the source, or a folder above it.");
    }
    if (rejects_folder_ && store::IsWithin(*rejects_folder_, write_.table().place.root)) {
      Fail("INVALID_OPTION_VALUE", "badRecordsPath must lie outside the table's folder.");
    }
  }

  // The query for the new rows. Absent if the files have nothing to read.
  std::optional<ast::Query> OpenSource() {
    if (files_.empty()) return std::nullopt;
    FileRead read = PlanCopyRead(statement_, table(), evolves_);
    if (rejects_) read.rejects = [this](const engine::BadRecord& record) { rejects_->Add(record); };
    const std::optional<int64_t> limit =
        statement_.validation ? statement_.validation->rows : std::nullopt;
    const bool counts_rows = limit && *limit <= kMostCountedRows;
    read.reads_ahead = !counts_rows;

    SourcePtr source = ReadFiles(read, files_, context_);
    const size_t folder_columns = files_[0].partition.size() + 1;
    if (source->schema().size() <= folder_columns && !read.schema) return std::nullopt;
    if (counts_rows) source = FirstRows(*source, *limit);
    context_.scope().bound[kSourceName] =
        std::make_shared<View>(View{.source = std::move(source), .hidden_columns = 1});

    ast::Select select{.items = statement_.items};
    if (select.items.empty()) {
      select.items.push_back(std::make_shared<ast::Expression>(ast::Expression{ast::Star()}));
    }
    select.from = std::make_shared<ast::Relation>(ast::Relation{ast::Table{{kSourceName}}});
    return ast::Query{.body = std::move(select)};
  }

  void Insert(const ast::Query& query) {
    // Without a select list, the reader has given the columns their names already.
    std::vector<std::string> listed;
    for (const Field& column : PositionalColumns(statement_, table())) {
      if (!statement_.items.empty()) listed.push_back(column.name);
    }
    using Matching = InsertedRows::Matching;
    InsertedRows rows(query, listed.empty() ? Matching::kByName : Matching::kByPosition, listed, {},
                      table(), context_);
    CheckColumns(rows.schema());
    if (evolves_) write_.Evolve(rows.schema());
    const RowPlan plan = rows.Plan(write_.definition().schema(), evolves_);
    write_.Start(false);
    inserted_ = rows.Write(plan, write_);
  }

  void CheckColumns(const Schema& columns) const {
    std::vector<std::string> extra;
    for (const Field& column : columns) {
      if (!FindField(table(), column.name)) extra.push_back(SpellName(column.name));
    }
    const std::string files = files_[0].path + (files_.size() > 1 ? " or another file" : "");
    if (extra.size() == columns.size() && !table().empty() && statement_.items.empty()) {
      Fail("COPY_INTO_SCHEMA_MISMATCH_WITH_TARGET_TABLE",
           "The table has none of the columns of {}: {}.{}", files, Join(extra, ", "),
           statement_.format == "csv" ? " For CSV without a header, write BY POSITION." : "");
    }
    if (!extra.empty() && !evolves_) {
      Fail("COPY_INTO_SCHEMA_MISMATCH_WITH_TARGET_TABLE",
           "The table lacks columns of {}: {}. To add them, set the copy option mergeSchema; to "
           "leave them out, SELECT the others.",
           files, Join(extra, ", "));
    }
  }

  // A file that was still being written would be cut short, and never loaded again.
  void CheckFilesUnchanged() const {
    const std::vector<ListedFile> now =
        ListCopiedFiles(statement_, rejects_folder_, context_.store());
    for (const ListedFile& file : files_) {
      const auto found = std::ranges::lower_bound(now, file.path, {}, &ListedFile::path);
      if (found == now.end() || found->path != file.path) continue;
      if (found->size == file.size && found->modified_millis == file.modified_millis) continue;
      Fail("FAILED_READ_FILE.NO_HINT",
           "{} changed while it was being loaded, so nothing was. Write files under a name that "
           "starts with '.' or '_', and rename them when they are whole.",
           file.path);
    }
  }

  Rows Preview(const ast::Query& query) {
    const sql::AnalyzedQuery analyzed = context_.analyzer().AnalyzeQuery(query);
    Rows rows(analyzed.schema);
    rows.batch = context_.Fetch(Format("SELECT * FROM ({}) LIMIT {}", analyzed.sql, kPreviewRows),
                                analyzed.schema);
    return rows;
  }

  // The first three columns are Databricks'.
  Rows Report() const {
    Rows rows({{"num_affected_rows", TypeId::kLong},
               {"num_inserted_rows", TypeId::kLong},
               {"num_skipped_corrupt_files", TypeId::kLong},
               {"num_loaded_files", TypeId::kLong},
               {"num_rejected_rows", TypeId::kLong},
               {"rejects_file", TypeId::kString}});
    rows.Add({inserted_, inserted_, int64_t{0}, std::ssize(files_), rejected(),
              rejected() > 0 ? Value(rejects_->path()) : Value()});
    AddList("changed_files", changed_, rows);
    return rows;
  }

  ast::CopyInto statement_;
  Context& context_;
  TableWrite write_;
  bool evolves_;
  std::optional<std::string> rejects_folder_;
  std::optional<RejectsFile> rejects_;
  std::vector<ListedFile> files_;  // Those to load.
  std::vector<std::string> changed_;
  int64_t inserted_ = 0;
};

}  // namespace

// VALIDATE is the same write, without its commit.
Rows Run(const ast::CopyInto& statement, Context& context) {
  return CopyCommand(statement, context).Run();
}

}  // namespace bayou::commands
