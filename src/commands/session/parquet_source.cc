#include "commands/session/parquet_source.h"

#include <algorithm>

#include <fnmatch.h>

#include "base/datetime_text.h"
#include "base/error.h"
#include "base/number_text.h"
#include "commands/write/schema_evolution.h"
#include "delta/partition_values.h"
#include "delta/table_folder.h"

namespace bayou::commands {
namespace {

constexpr const char* kWildcards = "*?[";

bool IsHidden(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && name.find('=') == name.npos);
}

// Adds what is at `entry.path`, which `info` describes.
void Walk(store::ObjectStore& store, ListedFile entry, const store::ObjectInfo& info,
          std::vector<ListedFile>& files) {
  if (!info.is_folder) {
    entry.size = info.size;
    entry.modified_millis = info.modified_millis;
    files.push_back(std::move(entry));
    return;
  }
  for (const store::ObjectInfo& child : store.List(entry.path)) {
    if (IsHidden(child.name)) continue;
    ListedFile inner = entry;
    inner.path += "/" + child.name;
    if (const size_t equals = child.name.find('=');
        child.is_folder && equals != std::string::npos) {
      const std::string value = delta::DecodePercents(child.name.substr(equals + 1));
      inner.partition.emplace_back(
          delta::DecodePercents(child.name.substr(0, equals)),
          value == delta::kNullPartition ? std::nullopt : std::optional(value));
    }
    Walk(store, std::move(inner), child, files);
  }
}

void WalkPattern(store::ObjectStore& store, const std::string& pattern, size_t from,
                 std::vector<ListedFile>& files) {
  if (const std::optional<store::ObjectInfo> info = store.Stat(pattern)) {
    return Walk(store, {pattern}, *info, files);
  }
  const size_t wildcard = pattern.find_first_of(kWildcards, from);
  if (wildcard == std::string::npos) return;

  const size_t start = pattern.rfind('/', wildcard) + 1;
  const size_t end = std::min(pattern.find('/', wildcard), pattern.size());
  const std::string part = pattern.substr(start, end - start);
  for (const store::ObjectInfo& child : store.List(pattern.substr(0, start))) {
    if (IsHidden(child.name) || fnmatch(part.c_str(), child.name.c_str(), 0) != 0) continue;
    const std::string matched = pattern.substr(0, start) + child.name;
    WalkPattern(store, matched + pattern.substr(end), matched.size(), files);
  }
}

template <typename Number>
std::optional<Value> AsInteger(const std::string& text) {
  const std::optional<int64_t> number = ParseInteger(text);
  return number && std::in_range<Number>(*number) ? std::optional<Value>(*number) : std::nullopt;
}

std::optional<Value> AsDouble(const std::string& text) { return ParseDouble(text); }

std::optional<Value> AsDate(const std::string& text) {
  const std::optional<int64_t> days = ParseDate(text);
  return days && SpellDate(*days) == text ? std::optional<Value>(*days) : std::nullopt;
}

// Adds a partition column, in the narrowest type that holds all of its values.
void AddPartitionColumn(size_t position, const std::vector<ListedFile>& listed,
                        engine::FileSet& set, std::vector<engine::ScanFile>& files) {
  using Parser = std::optional<Value> (*)(const std::string&);
  const std::initializer_list<std::pair<TypeId, Parser>> candidates = {
      {TypeId::kInteger, AsInteger<int32_t>},
      {TypeId::kLong, AsInteger<int64_t>},
      {TypeId::kDouble, AsDouble},
      {TypeId::kDate, AsDate},
      {TypeId::kString, [](const std::string& text) { return std::optional<Value>(text); }}};
  const auto& [type, parse] = *std::ranges::find_if(candidates, [&](const auto& candidate) {
    return std::ranges::all_of(listed, [&](const ListedFile& file) {
      const std::optional<std::string>& text = file.partition[position].second;
      return !text || candidate.second(*text);
    });
  });

  for (size_t i = 0; i < listed.size(); ++i) {
    const std::optional<std::string>& text = listed[i].partition[position].second;
    files[i].constants.push_back(text ? parse(*text).value() : Value());
  }
  const std::string& name = listed[0].partition[position].first;
  const size_t column = FindField(set.schema, name).value_or(set.schema.size());
  set.schema.resize(std::max(set.schema.size(), column + 1));
  set.columns.resize(set.schema.size());
  set.schema[column] = {name, type};
  set.columns[column] = {.kind = engine::FileColumn::Kind::kConstant, .constant = position};
}

bool MergesSchemas(const ast::Options& options) {
  bool merge = false;
  for (const auto& [key, value] : options) {
    if (key != "mergeschema") {
      Fail("UNSUPPORTED_FEATURE.OPTION", "bayou lacks the option {} for reading Parquet.", key);
    }
    merge = ParseBoolean("mergeSchema", value);
  }
  return merge;
}

}  // namespace

std::vector<ListedFile> ListDataFiles(store::ObjectStore& store, const std::string& path) {
  std::vector<ListedFile> files;
  WalkPattern(store, path, 0, files);
  if (files.empty() && !store.Stat(path)) Fail("PATH_NOT_FOUND", "There is nothing at {}.", path);

  const auto same_name = [](const auto& left, const auto& right) {
    return left.first == right.first;
  };
  for (const ListedFile& file : files) {
    if (!std::ranges::equal(file.partition, files[0].partition, same_name)) {
      Fail("CONFLICTING_PARTITION_COLUMN_NAMES", "{} and {} lie under different partition columns.",
           files[0].path, file.path);
    }
  }
  return files;
}

std::shared_ptr<const engine::Source> OpenParquet(Context& context, const std::string& path,
                                                  const ast::Options& options) {
  store::ObjectStore& store = context.store();
  if (store.Stat(path + "/_delta_log")) {
    Fail("DELTA_INVALID_FORMAT",
         "{} is a Delta table, and its files hold old rows too. Read it as delta.`{}`.", path,
         path);
  }
  const std::vector<ListedFile> listed = ListDataFiles(store, path);
  if (listed.empty()) Fail("UNABLE_TO_INFER_SCHEMA", "There are no Parquet files at {}.", path);

  engine::FileSet set{context.warehouse().store()};
  std::vector<engine::ScanFile> files;
  const bool merges = MergesSchemas(options);
  for (const ListedFile& file : listed) {
    if (merges || files.empty()) {
      const parquet::FileReader reader(store.Open(file.path, file.size));
      set.schema = MergeSchemas(set.schema, reader.InferSchema(), Widening::kNone);
      set.estimated_rows = reader.row_count() * std::ssize(listed);
    }
    files.push_back({file.path, file.size});
  }
  for (const Field& field : set.schema) {
    set.columns.push_back({engine::FileColumn::Kind::kStored, field});
  }
  for (size_t i = 0; i < listed[0].partition.size(); ++i) {
    AddPartitionColumn(i, listed, set, files);
  }
  set.select = [files = std::move(files)](const Predicate&, Workers&) { return files; };
  return engine::MakeFileSource(std::move(set));
}

}  // namespace bayou::commands
