#include "commands/files/folder_columns.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/datetime_text.h"
#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"
#include "delta/table_folder.h"
#include "sql/functions/cast.h"
#include "sql/functions/literal.h"

namespace bayou::commands {
namespace {

using Kind = engine::FileColumn::Kind;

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

std::optional<Value> AsString(const std::string& text) { return text; }

struct Candidate {
  TypeId type;
  std::optional<Value> (*parse)(const std::string&);
};

// The narrowest first.
constexpr Candidate kCandidates[] = {{TypeId::kInteger, AsInteger<int32_t>},
                                     {TypeId::kLong, AsInteger<int64_t>},
                                     {TypeId::kDouble, AsDouble},
                                     {TypeId::kDate, AsDate},
                                     {TypeId::kString, AsString}};

// Gives each text its value, and returns their type.
DataType ParseValues(std::map<std::string, Value>& values, const std::optional<Field>& wanted,
                     Context& context) {
  for (const Candidate& candidate : kCandidates) {
    if (wanted && wanted->type != candidate.type) continue;
    const auto fits = [&](const auto& entry) { return candidate.parse(entry.first).has_value(); };
    if (!std::ranges::all_of(values, fits)) continue;
    for (auto& [text, value] : values) {
      value = *candidate.parse(text);
    }
    return candidate.type;
  }

  sql::Context& terms = context.terms();
  for (auto& [text, value] : values) {
    value = terms.evaluate(
        sql::Cast(sql::StringLiteral(text), wanted->type, terms, sql::CastMode::kTry));
    if (!IsNull(value)) continue;
    Fail("INVALID_PARTITION_VALUE", "The folder {}={} does not hold a value of the type {}.",
         wanted->name, text, ToUpper(wanted->type.ToString()));
  }
  return wanted->type;
}

}  // namespace

void CheckPartitionNames(std::span<const ListedFile> listed) {
  const auto same_name = [](const auto& left, const auto& right) {
    return left.first == right.first;
  };
  for (const ListedFile& file : listed) {
    if (!std::ranges::equal(file.partition, listed[0].partition, same_name)) {
      Fail("CONFLICTING_PARTITION_COLUMN_NAMES", "{} and {} lie under different partition columns.",
           listed[0].path, file.path);
    }
  }
}

void AddPartitionColumns(std::span<const ListedFile> listed, const Schema& typed,
                         engine::FileSet& set, std::vector<engine::ScanFile>& files,
                         Context& context) {
  for (size_t position = 0; !listed.empty() && position < listed[0].partition.size(); ++position) {
    std::map<std::string, Value> values;
    for (const ListedFile& file : listed) {
      if (const auto& text = file.partition[position].second) values[*text];
    }
    const std::string& name = listed[0].partition[position].first;
    const std::optional<size_t> known = FindField(typed, name);
    const DataType type =
        ParseValues(values, known ? std::optional(typed[*known]) : std::nullopt, context);
    for (size_t i = 0; i < listed.size(); ++i) {
      const auto& text = listed[i].partition[position].second;
      files[i].constants.push_back(text ? values[*text] : Value());
    }

    const size_t column = FindField(set.schema, name).value_or(set.schema.size());
    set.schema.resize(std::max(set.schema.size(), column + 1));
    set.columns.resize(set.schema.size());
    set.schema[column] = {name, type};
    set.columns[column].kind = Kind::kConstant;
    set.columns[column].constant = position;
  }
}

void AddFileMetadata(std::span<const ListedFile> listed, bool has_row_index, engine::FileSet& set,
                     std::vector<engine::ScanFile>& files) {
  Schema fields = {{"file_path", TypeId::kString, false},
                   {"file_name", TypeId::kString, false},
                   {"file_size", TypeId::kLong, false},
                   {"file_block_start", TypeId::kLong, false},
                   {"file_block_length", TypeId::kLong, false},
                   {"file_modification_time", TypeId::kTimestamp, false}};
  engine::FileColumn column{Kind::kStruct};
  for (size_t i = 0; i < fields.size(); ++i) {
    const size_t first = listed.empty() ? 0 : listed[0].partition.size();
    column.fields.push_back({.kind = Kind::kConstant, .constant = first + i});
  }
  if (has_row_index) {
    fields.push_back({"row_index", TypeId::kLong, false});
    column.fields.push_back({Kind::kRowIndex});
  }
  for (size_t i = 0; i < listed.size(); ++i) {
    const ListedFile& file = listed[i];
    const std::string uri = SpellLocation(delta::PathToUri(file.path));
    files[i].constants.insert(files[i].constants.end(),
                              {uri, uri.substr(uri.rfind('/') + 1), file.size, int64_t{0},
                               file.size, file.modified_millis * 1000});
  }
  AddMetadataColumn(std::move(fields), std::move(column), set);
}

}  // namespace bayou::commands
