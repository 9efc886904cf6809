// The records of a CSV file as rows.

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "engine/text/csv_column.h"
#include "engine/text/csv_layout.h"
#include "engine/text/text_file.h"
#include "engine/text/value_reader.h"

namespace bayou::engine {
namespace {

using Record = CsvRecords::Record;

// Few enough for their fields to stay in the processor's cache while each column is read.
constexpr size_t kMostFieldsAtOnce = 32 << 10;

struct CsvFile final : TextFile {
  CsvFile(BlockReader& blocks, const TextFormat& text_format, const Schema& columns);

  size_t WholeRecords(std::string_view text) const override {
    return layout.splitter->WholeRecords(text);
  }
  std::unique_ptr<BlockDecoder> MakeDecoder() const override;

  void MatchByName();
  void MatchByPosition();
  void LearnSpellings();

  std::string path;
  const TextFormat& format;
  const Schema& schema;
  std::optional<size_t> corrupt_column;
  CsvLayout layout;
  size_t width = 0;       // How many fields a record must have,
  size_t used_width = 0;  // and how many of them may hold a value.
  // These have an entry for each column of `schema`.
  std::vector<std::optional<size_t>> positions;
  std::vector<Spelling> spellings;
};

CsvFile::CsvFile(BlockReader& blocks, const TextFormat& text_format, const Schema& columns)
    : path(blocks.input().path()),
      format(text_format),
      schema(columns),
      corrupt_column(FindField(columns, format.corrupt_column)),
      positions(columns.size()),
      spellings(columns.size()) {
  width = used_width = schema.size() - (corrupt_column ? 1 : 0);
  layout = FindCsvLayout(blocks, format, width);
  if (format.is_careful() && !format.csv.by_position && !layout.header.empty()) {
    MatchByName();
  } else {
    MatchByPosition();
  }
  if (format.is_careful()) LearnSpellings();
  layout.sample = {};
  blocks.Skip(layout.data_start);
}

void CsvFile::MatchByName() {
  width = layout.width;
  used_width = layout.names.size();
  std::map<std::string, size_t> fields;
  for (const std::string& name : layout.names) {
    fields.emplace(FoldName(name), fields.size());
  }
  for (size_t i = 0; i < schema.size(); ++i) {
    const auto found = fields.find(FoldName(schema[i].name));
    if (found != fields.end() && i != corrupt_column) positions[i] = found->second;
  }
  if (std::ranges::none_of(positions, &std::optional<size_t>::has_value)) {
    Fail("FAILED_READ_FILE.NO_HINT", "The header of {} names none of the columns: {}.", path,
         ShowText(layout.header));
  }
}

void CsvFile::MatchByPosition() {
  const bool checks_names = !format.csv.by_position && !layout.header.empty();
  size_t next = 0;
  for (size_t i = 0; i < schema.size(); ++i) {
    if (i == corrupt_column) continue;
    positions[i] = next++;
    if (checks_names &&
        (layout.names.size() != width || !SameName(layout.names[next - 1], schema[i].name))) {
      Fail("FAILED_READ_FILE.NO_HINT", "The header of {} does not match the schema at {}: {}.",
           path, SpellName(schema[i].name), ShowText(layout.header));
    }
  }
}

// A column is taken to be written one way throughout. One whose first values do not show which is
// taken to be written like the others.
void CsvFile::LearnSpellings() {
  Spelling common;
  for (size_t i = 0; i < schema.size(); ++i) {
    const DataType& type = schema[i].type;
    if (!positions[i] || type == TypeId::kString) continue;
    for (const Record& record : layout.sample.records) {
      if (record.field_count != width) continue;
      const std::string_view text = TrimBlanks(layout.sample.FieldsOf(record)[*positions[i]]);
      if (type.is_numeric() && text.find_first_of(".,") != std::string_view::npos) {
        spellings[i].Learn(SpellingOfNumber(text));
      } else if (!type.is_numeric() && text.find_first_not_of("0123456789") <= 2) {
        spellings[i].Learn(SpellingOfMoment(text));
      }
    }
    common.Learn(spellings[i]);
  }
  for (Spelling& spelling : spellings) {
    spelling.Learn(common);
  }
}

class CsvDecoder final : public BlockDecoder {
 public:
  explicit CsvDecoder(const CsvFile& file)
      : file_(file),
        format_(file.format),
        values_(file.format),
        tolerates_(!format_.is_careful() || format_.keeps_bad_records()) {}

  void Start(Block& block) override {
    block_ = &block;
    is_utf8_ = block.IsUtf8();
    if (!is_utf8_ && tolerates_) block.RepairUtf8();
    rest_ = block.text();
  }

  std::optional<size_t> Decode(std::span<Column* const> columns) override {
    if (rest_.empty()) return std::nullopt;
    records_.Clear();
    const size_t count = std::clamp<size_t>(kMostFieldsAtOnce / (file_.width + 1), 64, kWindowRows);
    records_.fields.reserve(std::min(count * file_.width, rest_.size()));
    file_.layout.splitter->Split(rest_, format_.reads_ahead ? count : 1, records_);
    ChooseRows();

    const bool shows_corrupt = file_.corrupt_column && columns[*file_.corrupt_column] != nullptr;
    for (size_t i = 0; i < columns.size(); ++i) {
      if (i == file_.corrupt_column) continue;
      if (columns[i] != nullptr) {
        ReadColumn(i, *columns[i]);
      } else if ((shows_corrupt || !format_.keeps_bad_records()) && CanFail(file_.schema[i])) {
        Column unwanted(file_.schema[i].type);
        ReadColumn(i, unwanted);
      }
    }
    if (shows_corrupt) ListCorrupt(*columns[*file_.corrupt_column]);
    return faults_.empty() || format_.keeps_bad_records() ? rows_.size() : RejectFaults(columns);
  }

 private:
  struct Fault {
    std::string column;
    std::string reason;
  };

  static bool CanFail(const Field& column) {
    return column.type != TypeId::kString || !column.nullable;
  }

  // The first fault of a record counts. `describe` is called only if somebody will hear of it.
  template <typename Describe>
  void AddFault(size_t record, const Describe& describe) {
    if (faults_.contains(record)) return;
    faults_.emplace(record, format_.keeps_bad_records() ? Fault() : describe());
  }

  std::string NameField(size_t position) const {
    const auto column = std::ranges::find(file_.positions, position) - file_.positions.begin();
    if (column == std::ssize(file_.schema)) return std::to_string(position + 1);
    return Format("{} ({})", position + 1, SpellName(file_.schema[column].name));
  }

  void ChooseRows() {
    rows_.clear();
    starts_.clear();
    faults_.clear();
    for (size_t i = 0; i < records_.records.size(); ++i) {
      Record& record = records_.records[i];
      if (IsEmptyRecord(records_, record, format_) || RepeatsHeader(record)) continue;
      if (tolerates_) MendLikeSpark(record);
      if (std::optional<Fault> fault = Inspect(record)) {
        faults_.emplace(i, std::move(*fault));
        if (!format_.keeps_bad_records()) continue;
        Pad(record);
      }
      rows_.push_back(i);
      starts_.push_back(record.first_field);
    }
  }

  // As in files that were joined with cat.
  bool RepeatsHeader(const Record& record) const {
    return format_.is_careful() && record.field_count > 1 && record.text == file_.layout.header;
  }

  void MendLikeSpark(Record& record) {
    const CsvDialect& dialect = file_.layout.splitter->dialect();
    if (dialect.multi_line && !format_.is_careful()) MendLineEnds(record);
    if (!record.has_stray_quote) return;
    if (dialect.multi_line && (std::ranges::count(record.text, dialect.quote) % 2 != 0 ||
                               FirstLineEnd(record.text) < record.text.size())) {
      Fail("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
           "{}, line {}: A stray quote leaves it open where the record ends. If the file doubles "
           "the quotes inside a field, set the option escape to '\"'.",
           file_.path, block_->LineAt(record.text.begin()));
    }
    SplitLikeSpark(records_, record, dialect);
  }

  // Where lines end with CRLF, Spark makes LF of those inside a field.
  void MendLineEnds(const Record& record) {
    const std::string_view after(record.text.end(), block_->text().end());
    if (!after.starts_with('\r') || record.text.find("\r\n") == std::string_view::npos) return;
    for (size_t i = 0; i < record.field_count; ++i) {
      std::string_view& field = records_.fields[record.first_field + i];
      if (field.empty()) continue;
      std::string& mended = records_.rewritten.emplace_back();
      for (size_t at = 0; at < field.size(); ++at) {
        if (!field.substr(at).starts_with("\r\n")) mended += field[at];
      }
      field = mended;
    }
  }

  std::optional<Fault> Inspect(const Record& record) const {
    const std::span<const std::string_view> fields = records_.FieldsOf(record);
    if (record.has_stray_quote) {
      return Fault{NameField(fields.size()),
                   "A quote is not closed, or text follows it. A quote inside a field must be "
                   "doubled, or follow the character that the option escape gives."};
    }
    if (fields.size() != file_.width) {
      return Fault{NameField(std::min(fields.size(), file_.width)),
                   Format("The record has {} fields instead of {}: {}.", fields.size(), file_.width,
                          ShowText(record.text))};
    }
    for (size_t i = file_.used_width; i < fields.size(); ++i) {
      if (TrimBlanks(fields[i]).empty()) continue;
      return Fault{NameField(i), Format("The header has no name for {}.", ShowText(fields[i]))};
    }
    for (size_t i = 0; !is_utf8_ && !tolerates_ && i < fields.size(); ++i) {
      if (IsValidUtf8(fields[i])) continue;
      return Fault{NameField(i), Format("{} is not UTF-8. Set the option encoding, for example to "
                                        "'windows-1252'.",
                                        ShowText(fields[i]))};
    }
    return std::nullopt;
  }

  void Pad(Record& record) {
    if (record.field_count >= file_.width) return;
    const size_t start = records_.fields.size();
    records_.fields.resize(start + file_.width);
    std::ranges::copy(records_.FieldsOf(record), records_.fields.data() + start);
    record.first_field = start;
  }

  void ReadColumn(size_t column, Column& out) {
    if (!file_.positions[column] || rows_.empty()) return out.AppendNulls(rows_.size());
    const size_t position = *file_.positions[column];
    const CsvColumn fields{std::span(records_.fields).subspan(position), starts_,
                           file_.spellings[column]};
    failed_.clear();
    ReadCsvColumn(fields, format_.csv, values_, out, failed_);
    for (const size_t row : failed_) {
      AddFault(rows_[row], [&] {
        return Fault{NameField(position), values_.Explain(fields.fields[starts_[row]], out.type)};
      });
    }
    if (file_.schema[column].nullable || out.nulls.empty()) return;
    for (size_t row = 0; row < out.size; ++row) {
      if (!out.IsNull(row)) continue;
      AddFault(rows_[row], [&] {
        return Fault{NameField(position), "The column is NOT NULL, and the value is missing."};
      });
    }
  }

  void ListCorrupt(Column& out) const {
    for (const size_t record : rows_) {
      out.Append(faults_.contains(record) ? Value(std::string(records_.records[record].text))
                                          : Value());
    }
  }

  // Returns how many rows are left.
  size_t RejectFaults(std::span<Column* const> columns) {
    for (auto& [record, fault] : faults_) {
      const std::string_view text = records_.records[record].text;
      format_.Reject({file_.path, block_->LineAt(text.begin()), std::move(fault.column),
                      std::move(fault.reason), RepairUtf8(text)});
    }
    std::vector<uint32_t> kept;
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (!faults_.contains(rows_[row])) kept.push_back(row);
    }
    for (Column* column : columns) {
      if (column == nullptr) continue;
      Column rest(column->type);
      rest.AppendRows(*column, kept);
      *column = std::move(rest);
    }
    return kept.size();
  }

  const CsvFile& file_;
  const TextFormat& format_;
  ValueReader values_;
  // Whether stray quotes and bytes that are not UTF-8 become text, rather than faults.
  const bool tolerates_;
  Block* block_ = nullptr;
  bool is_utf8_ = true;
  std::string_view rest_;

  CsvRecords records_;
  std::vector<size_t> rows_;        // The record of each row,
  std::vector<size_t> starts_;      // and its first field.
  std::map<size_t, Fault> faults_;  // By record.
  std::vector<size_t> failed_;
};

std::unique_ptr<BlockDecoder> CsvFile::MakeDecoder() const {
  return std::make_unique<CsvDecoder>(*this);
}

}  // namespace

std::unique_ptr<TextFile> OpenCsv(BlockReader& blocks, const TextFormat& format,
                                  const Schema& schema) {
  return std::make_unique<CsvFile>(blocks, format, schema);
}

}  // namespace bayou::engine
