// A file is known by its path, and is read once. The offset only counts files.

#include <algorithm>
#include <deque>
#include <iterator>
#include <utility>

#include "base/error.h"
#include "commands/files/read_files.h"
#include "sql/parser.h"
#include "streaming/inputs/inputs.h"

namespace bayou::streaming {
namespace {

using commands::ListedFile;

struct Folder {
  std::string path;
  commands::FileRead read;  // With a schema.
  FileBudget budget;
  bool is_latest_first = false;
};

class FolderReader final : public Reader {
 public:
  explicit FolderReader(const Folder& folder) : folder_(folder) {}

  // A backlog is worked off before the folder is listed again, so that it costs one listing.
  void Discover(const Cursor& cursor, Context& context) override {
    DropSeen(cursor);
    if (!waiting_.empty() && !folder_.is_latest_first) return;

    std::vector<ListedFile> files =
        commands::ListDataFiles(context.store(), folder_.path, folder_.read.options);
    // An empty file has no rows to lose, and may be about to get some.
    std::erase_if(files, [&](const ListedFile& file) {
      return file.size == 0 || cursor.seen_files.contains(file.path);
    });
    std::ranges::stable_sort(files, {}, &ListedFile::modified_millis);
    if (folder_.is_latest_first) std::ranges::reverse(files);
    waiting_.assign(std::make_move_iterator(files.begin()), std::make_move_iterator(files.end()));
  }

  Slice Read(const Cursor& cursor, Extent extent, Context& context) override {
    DropSeen(cursor);
    Range range{cursor.offset, cursor.offset};
    FileBudget budget = folder_.budget.For(extent);
    for (auto file = waiting_.begin(); file != waiting_.end() && budget.has_room(); ++file) {
      if (cursor.seen_files.contains(file->path)) continue;
      budget.Spend(file->size);
      range.new_files.push_back(*file);
    }
    if (!range.new_files.empty()) {
      range.end["files"] = std::to_string(cursor.seen_files.size() + range.new_files.size());
    }
    return Open(std::move(range), context);
  }

  // The values of partition folders are not stored, so they come from a listing.
  Slice Reread(const Range& range, Context& context) override {
    const std::vector<ListedFile> listed =
        commands::ListDataFiles(context.store(), folder_.path, folder_.read.options);
    Range found = range;
    for (ListedFile& file : found.new_files) {
      const auto now = std::ranges::lower_bound(listed, file.path, {}, &ListedFile::path);
      if (now == listed.end() || now->path != file.path || now->size != file.size) {
        Fail("STREAM_INPUT_CHANGED",
             "A batch that has to run again holds {}, which has since been changed or removed. Put "
             "it back as it was.",
             file.path);
      }
      file = *now;
    }
    return Open(std::move(found), context);
  }

 private:
  void DropSeen(const Cursor& cursor) {
    while (!waiting_.empty() && cursor.seen_files.contains(waiting_.front().path)) {
      waiting_.pop_front();
    }
  }

  Slice Open(Range range, Context& context) const {
    auto rows = commands::ReadFiles(folder_.read, range.new_files, context);
    const bool is_empty = range.new_files.empty();
    return {std::move(range), std::move(rows), is_empty};
  }

  const Folder& folder_;
  std::deque<ListedFile> waiting_;
};

class FolderInput final : public Input {
 public:
  FolderInput(Folder folder, Schema schema)
      : Input("files", Format("FileStreamSource[{}]", folder.path), std::move(schema),
              /*hidden_columns=*/1),
        folder_(std::move(folder)) {}

  std::unique_ptr<Reader> StartReading(Context&) const override {
    return std::make_unique<FolderReader>(folder_);
  }

 private:
  const Folder folder_;
};

}  // namespace

InputPtr MakeFolderInput(const std::string& format, const std::string& folder, Options options,
                         Context& context) {
  Folder source{.path = commands::AbsolutePath(folder),
                .read = {.format = format},
                .budget = FileBudget(options, INT64_MAX),
                .is_latest_first = options.TakeBoolean("latestFirst")};
  if (const auto columns = options.Take("schema")) source.read.schema = sql::ParseSchema(*columns);
  source.read.options = options.rest();

  // The columns are fixed now, with those of partition folders, so that every batch has the same.
  const std::vector<ListedFile> files =
      commands::ListDataFiles(context.store(), source.path, source.read.options);
  Schema schema = commands::ReadFiles(source.read, files, context)->schema();
  source.read.schema = Schema(schema.begin(), schema.end() - 1);
  return std::make_shared<FolderInput>(std::move(source), std::move(schema));
}

}  // namespace bayou::streaming
