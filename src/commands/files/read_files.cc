#include "commands/files/read_files.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "commands/files/folder_columns.h"
#include "commands/write/schema_evolution.h"
#include "delta/json.h"
#include "engine/text/text_source.h"
#include "sql/parser.h"
#include "store/read_ahead.h"

namespace bayou::commands {
namespace {

using engine::Reading;
using engine::TextFormat;

// Only for the choice of join order.
constexpr int64_t kTextBytesPerRow = 100;

[[noreturn]] void RefuseFormat(std::string_view format) {
  Fail("UNSUPPORTED_DATASOURCE_FOR_DIRECT_QUERY",
       "bayou reads CSV, JSON and Parquet files, but not {} files.", format);
}

bool IsPartitionColumn(std::span<const ListedFile> files, const Field& field) {
  return !files.empty() && std::ranges::any_of(files[0].partition, [&](const auto& entry) {
    return SameName(entry.first, field.name);
  });
}

class SourceMaker {
 public:
  SourceMaker(const FileRead& read, std::span<const ListedFile> listed, Context& context)
      : read_(read),
        listed_(listed),
        context_(context),
        options_(read.options),
        typed_(read.schema.value_or(read.expected)),
        set_{context.warehouse().store()} {
    CheckPartitionNames(listed);
    if (listed.empty() && !read.schema) {
      Fail("UNABLE_TO_INFER_SCHEMA", "There are no files to take the columns from.");
    }
    std::erase_if(options_, [](const auto& option) { return Listing::HasOption(option.first); });
    std::erase_if(typed_, [](const Field& field) { return field.type == TypeId::kVoid; });
    for (const ListedFile& file : listed) {
      files_.push_back({file.path, file.size});
    }
  }

  std::shared_ptr<const engine::Source> MakeParquet() {
    bool merges = read_.reading == Reading::kCareful;
    for (const auto& [key, value] : options_) {
      if (key != "mergeschema") {
        Fail("UNSUPPORTED_FEATURE.OPTION", "bayou lacks the option {} for reading Parquet.", key);
      }
      merges |= ParseBoolean("mergeSchema", value);
    }

    const size_t count =
        merges && !read_.schema ? files_.size() : std::min<size_t>(files_.size(), 1);
    std::vector<Schema> schemas(count);
    const std::string near = files_.empty() ? "" : files_[0].path;
    store::ForEachRequest(near, context_.workers(), count, [&](size_t i) {
      const parquet::FileReader reader(set_.store->Open(files_[i].path, files_[i].size));
      if (!read_.schema) schemas[i] = reader.InferSchema();
      if (i == 0) set_.estimated_rows = reader.row_count() * std::ssize(files_);
    });
    Schema schema = read_.schema ? GivenColumns() : Schema();
    const auto widening =
        read_.reading == Reading::kCareful ? Widening::kAutomatic : Widening::kNone;
    for (const Schema& own : schemas) {
      schema = MergeSchemas(schema, own, widening);
    }
    return engine::MakeFileSource(Finish(schema, true));
  }

  std::shared_ptr<const engine::Source> MakeText(TextFormat::Kind kind) {
    TextFormat format(kind, read_.reading, context_.terms().zone_id, options_);
    format.rejects = read_.rejects;
    // Where bad records never stay, a column of that name is data like any other.
    if (format.is_careful() && !format.keeps_bad_records()) format.corrupt_column.clear();
    format.wants_known_name = format.is_careful() && !typed_.empty();
    format.reads_ahead = read_.reads_ahead;
    format.wants_all_keys = read_.wants_all_keys;
    for (const Field& field : read_.expected.empty() ? typed_ : read_.expected) {
      format.known_names.push_back(field.name);
    }
    for (const engine::ScanFile& file : files_) {
      set_.estimated_rows += file.size / kTextBytesPerRow + 1;
    }

    const Schema schema = read_.schema ? GivenColumns()
                                       : engine::InferTextSchema(set_.store, files_, format, typed_,
                                                                 context_.workers());
    for (const Field& field : schema) {
      CheckTextColumn(field, format);
    }
    return engine::MakeTextSource(Finish(schema, false), std::move(format));
  }

 private:
  // The columns of the given schema that the files themselves hold.
  Schema GivenColumns() const {
    Schema schema = *read_.schema;
    const auto is_partition = [&](const Field& field) { return IsPartitionColumn(listed_, field); };
    if (read_.wants_all_keys) {
      for (Field& field : schema) {
        field.nullable |= is_partition(field);
      }
    } else if (read_.schema_is_inferred) {
      while (!schema.empty() && is_partition(schema.back())) {
        schema.pop_back();
      }
    } else {
      std::erase_if(schema, is_partition);
    }
    return read_.reading == Reading::kSpark ? AsNewColumns(std::move(schema)) : schema;
  }

  static void CheckTextColumn(const Field& field, const TextFormat& format) {
    if (SameName(field.name, format.corrupt_column) && field.type != TypeId::kString) {
      Fail("INVALID_CORRUPT_RECORD_TYPE", "The column {} for corrupt records must be a STRING.",
           SpellName(field.name));
    }
    const bool is_csv = format.kind == TextFormat::Kind::kCsv;
    if (field.type == TypeId::kVoid || (is_csv && field.type.is_nested())) {
      Fail("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
           "The column {} cannot be read as {}. Read it as a STRING, and convert that.",
           SpellName(field.name), ToUpper(field.type.ToString()));
    }
  }

  engine::FileSet Finish(const Schema& stored, bool has_row_index) {
    set_.schema = stored;
    for (const Field& field : stored) {
      set_.columns.push_back({engine::FileColumn::Kind::kStored, field});
    }
    AddPartitionColumns(listed_, typed_, set_, files_, context_);
    AddFileMetadata(listed_, has_row_index, set_, files_);
    set_.select = [files = std::move(files_)](const Predicate&, Workers&) { return files; };
    return std::move(set_);
  }

  const FileRead& read_;
  std::span<const ListedFile> listed_;
  Context& context_;
  ast::Options options_;
  Schema typed_;
  engine::FileSet set_;
  std::vector<engine::ScanFile> files_;
};

std::optional<std::string> TakeOption(ast::Options& options, std::string_view name) {
  auto entry = options.extract(ToLower(name));
  return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
}

std::vector<ListedFile> ListPaths(const std::string& first, ast::Options& options,
                                  store::ObjectStore& store) {
  std::vector<ListedFile> files = ListDataFiles(store, first, options);
  const std::optional<std::string> others = TakeOption(options, "paths");
  if (!others) return files;

  delta::JsonParser parser;
  const delta::Json* paths = parser.TryParse(*others);
  if (paths == nullptr || paths->kind() != delta::Json::Kind::kArray) {
    Fail("INVALID_OPTION_VALUE", "The option paths must be a JSON array of strings.");
  }
  for (const delta::Json& path : *paths) {
    std::ranges::move(ListDataFiles(store, AbsolutePath(path.text()), options),
                      std::back_inserter(files));
  }
  return files;
}

// By the name of a file, which may be compressed.
std::string GuessFormat(std::span<const ListedFile> files) {
  constexpr std::pair<std::string_view, std::string_view> kSuffixes[] = {
      {".csv", "csv"},    {".tsv", "csv"},     {".json", "json"},
      {".jsonl", "json"}, {".ndjson", "json"}, {".parquet", "parquet"}};
  std::string format;
  for (const ListedFile& file : files) {
    std::string name = ToLower(file.path);
    if (name.ends_with(".gz")) name.resize(name.size() - 3);
    const auto known = std::ranges::find_if(
        kSuffixes, [&](const auto& entry) { return name.ends_with(entry.first); });
    if (known == std::end(kSuffixes) || (!format.empty() && format != known->second)) {
      Fail("UNABLE_TO_INFER_SCHEMA", "The name {} leaves the format in doubt. Add format => '...'.",
           file.path);
    }
    format = known->second;
  }
  return format.empty() ? "csv" : format;
}

// Databricks' read_files has other defaults than Spark's reader.
void SetReadFilesDefaults(FileRead& read, std::span<const ListedFile> files) {
  const std::optional<std::string> format = TakeOption(read.options, "format");
  read.format = format ? ToLower(*format) : GuessFormat(files);
  read.reading = Reading::kCareful;
  if (read.format != "csv") return;
  read.options.emplace("header", "true");
  if (!read.options.contains("inferschema")) read.options.emplace("infercolumntypes", "true");
}

// Absent unless `name` means files.
std::optional<std::string> PathOfFiles(const ast::Name& name) {
  if (name.size() == 2 && name[0] == ast::kReadFiles) return AbsolutePath(name[1]);
  for (const std::string_view format : {"csv", "json", "parquet", "text", "orc", "avro"}) {
    if (std::optional<std::string> path = PathOf(name, format)) return path;
  }
  return std::nullopt;
}

}  // namespace

std::shared_ptr<const engine::Source> ReadFiles(const FileRead& read,
                                                std::span<const ListedFile> files,
                                                Context& context) {
  SourceMaker maker(read, files, context);
  if (read.format == "csv") return maker.MakeText(TextFormat::Kind::kCsv);
  if (read.format == "json") return maker.MakeText(TextFormat::Kind::kJson);
  if (read.format == "parquet") return maker.MakeParquet();
  RefuseFormat(read.format);
}

std::shared_ptr<const engine::Source> OpenFiles(const ast::Name& name, ast::Options options,
                                                Context& context) {
  const std::optional<std::string> path = PathOfFiles(name);
  if (!path) return nullptr;
  std::vector<ListedFile> files = ListPaths(*path, options, context.store());

  FileRead read{.format = ToLower(name[0]), .options = std::move(options)};
  if (read.format == ast::kReadFiles) {
    SetReadFilesDefaults(read, files);
  } else if (read.format != "parquet") {
    // Spark starts with the largest file, and takes a CSV header from there.
    std::ranges::stable_sort(files, std::greater(), &ListedFile::size);
  }
  if (const auto columns = TakeOption(read.options, "schema")) {
    read.schema = AsNewColumns(sql::ParseSchema(*columns));
  } else if (const auto inferred = TakeOption(read.options, "inferredSchema")) {
    read.schema = sql::ParseSchema(*inferred);
    read.schema_is_inferred = true;
  } else if (files.empty()) {
    Fail("UNABLE_TO_INFER_SCHEMA",
         "There are no files at {}. To search its folders, set the option recursiveFileLookup.",
         *path);
  }

  std::shared_ptr<const engine::Source> source = ReadFiles(read, files, context);
  if (source->schema().size() == 1) {
    Fail("UNABLE_TO_INFER_SCHEMA", "The files at {} are empty. Give a schema.", *path);
  }
  return source;
}

}  // namespace bayou::commands
