#include "engine/text/csv_layout.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "engine/kernels/csv.h"

namespace bayou::engine {
namespace {

using Record = CsvRecords::Record;
using Fields = std::span<const std::string_view>;

constexpr size_t kSampleRecords = 200;
constexpr size_t kMostTitleRecords = 20;

// The first field always counts, since pandas gives its index no name.
size_t CountFilled(Fields fields) {
  if (fields.empty()) return 0;
  const auto is_filled = [](std::string_view field) { return !TrimBlanks(field).empty(); };
  return 1 + std::ranges::count_if(fields.subspan(1), is_filled);
}

// One way to read the head of a file, and how well that goes.
struct Trial {
  Fields first() const { return sample.FieldsOf(sample.records[start]); }
  size_t width() const { return sample.records.empty() ? 0 : first().size(); }
  auto rank() const {
    return std::tuple(known_names, has_width, width() > 1, -misfits, -static_cast<int>(start));
  }

  std::unique_ptr<const CsvSplitter> splitter;
  CsvRecords sample;
  size_t start = 0;  // The header, or else the first record of data.
  size_t known_names = 0;
  bool has_width = false;  // Whether it has as many columns as are wanted.
  int misfits = 0;         // Records after `start` that have a stray quote, or another width.
};

class LayoutFinder {
 public:
  LayoutFinder(const BlockReader& blocks, const TextFormat& format, size_t width)
      : blocks_(blocks), format_(format), csv_(format.csv), width_(width), head_(blocks.head()) {
    for (const std::string& name : format.known_names) {
      known_.insert(FoldName(name));
    }
    SkipLines();
  }

  CsvLayout Find() const {
    Trial trial = format_.is_careful() ? TryDialects() : Try(",", '\\');
    if (IsSpacedOut(trial)) {
      const CsvDialect dialect = trial.splitter->dialect();
      trial = Try(dialect.separator, dialect.escape, /*trims_start=*/true);
    }
    CsvLayout layout{.width = trial.width(), .data_start = Offset(head_.begin())};
    if (!trial.sample.records.empty()) Describe(trial, layout);
    layout.splitter = std::move(trial.splitter);
    layout.sample = std::move(trial.sample);
    return layout;
  }

 private:
  bool has_header() const { return csv_.header.value_or(false); }
  size_t Offset(const char* place) const { return place - blocks_.head().data(); }

  template <typename... Args>
  [[noreturn]] void Refuse(fmt::format_string<Args...> reason, Args&&... arguments) const {
    Fail("FAILED_READ_FILE.NO_HINT", "{}: {}", blocks_.input().path(),
         Format(reason, std::forward<Args>(arguments)...));
  }

  void SkipLines() {
    for (int64_t i = 0; i < csv_.skipped_lines && !head_.empty(); ++i) {
      head_.remove_prefix(FirstLineEnd(head_));
      head_.remove_prefix(head_.starts_with("\r\n") ? 2 : std::min<size_t>(head_.size(), 1));
    }
    if (head_.empty() && !blocks_.input().at_end())
      Refuse("skipRows reaches past the first 64 KiB.");
  }

  // The arguments count only where no option says otherwise.
  Trial Try(const std::string& separator, char escape, bool trims_start = false) const {
    const bool careful = format_.is_careful();
    Trial trial{std::make_unique<CsvSplitter>(
        CsvDialect{.separator = csv_.separator.value_or(separator),
                   .quote = csv_.quote,
                   .escape = csv_.escape.value_or(escape),
                   .comment = csv_.comment,
                   .multi_line = format_.multi_line.value_or(careful),
                   .allows_spaces_before_quote = careful || csv_.trims_start == true,
                   .trims_start = csv_.trims_start.value_or(trims_start),
                   .trims_end = csv_.trims_end})};
    TakeSample(trial);
    if (trial.sample.records.empty() || !careful) return trial;

    FindStart(trial);
    trial.has_width = trial.width() == width_;
    for (const Record& record : std::span(trial.sample.records).subspan(trial.start)) {
      trial.misfits += record.has_stray_quote || record.field_count != trial.width() ? 1 : 0;
    }
    return trial;
  }

  void TakeSample(Trial& trial) const {
    CsvRecords& sample = trial.sample;
    std::string_view text = head_;
    while (sample.records.size() < kSampleRecords && !text.empty()) {
      const size_t count = sample.records.size();
      trial.splitter->Split(text, 1, sample);
      if (sample.records.size() == count) break;
      const bool is_cut_off = text.empty() && !blocks_.input().at_end() && count > 0;
      if (is_cut_off || IsEmptyRecord(sample, sample.records.back(), format_)) {
        sample.records.pop_back();
      }
    }
    if (!format_.is_careful() && !sample.records.empty() && sample.records[0].has_stray_quote) {
      SplitLikeSpark(sample, sample.records[0], trial.splitter->dialect());
    }
  }

  size_t CountKnown(Fields fields) const {
    return std::ranges::count_if(
        fields, [&](auto field) { return known_.contains(FoldName(TrimBlanks(field))); });
  }

  // The header is the record with the most known names. Without any, it is the first that has more
  // than one value. Only records with fewer values than it has can be a title.
  void FindStart(Trial& trial) const {
    const CsvRecords& sample = trial.sample;
    const size_t count = has_header() ? std::min(sample.records.size(), kMostTitleRecords) : 1;
    size_t fullest = 0;
    for (size_t i = 0; i < count; ++i) {
      const Fields fields = sample.FieldsOf(sample.records[i]);
      const size_t filled = CountFilled(fields);
      if (filled <= fullest) continue;
      const size_t known = CountKnown(fields);
      const bool follows_title = trial.known_names == 0 && fullest <= 1 && filled > 1;
      if (known > trial.known_names || follows_title) {
        trial.start = i;
        trial.known_names = known;
      }
      fullest = filled;
    }
  }

  Trial TryEscapes(const std::string& separator) const {
    Trial doubled = Try(separator, csv_.quote);
    const auto& records = doubled.sample.records;
    if (std::ranges::none_of(records, &Record::has_stray_quote)) return doubled;
    Trial escaped = Try(separator, '\\');
    const bool mends = std::ranges::none_of(escaped.sample.records, &Record::has_stray_quote);
    return mends ? std::move(escaped) : std::move(doubled);
  }

  Trial TryDialects() const {
    Trial best = TryEscapes(",");
    std::string rival;
    for (const std::string separator : {";", "\t", "|"}) {
      if (csv_.separator || head_.find(separator) == std::string_view::npos) continue;
      Trial trial = TryEscapes(separator);
      // Neither a name nor a width speaks for this separator, and a column may hold it as text.
      const bool is_weak = trial.known_names == 0 && !trial.has_width;
      if (is_weak && trial.misfits > 0 && best.misfits == 0) continue;

      const bool is_tie = trial.rank() == best.rank() && trial.width() > 1;
      const bool may_be_one_column = is_weak && trial.start > 0 && best.width() == 1 &&
                                     best.misfits == 0 && best.known_names == 0 &&
                                     !IsSetApart(trial);
      if (is_tie || may_be_one_column) {
        rival = separator;
      } else if (trial.rank() > best.rank()) {
        best = std::move(trial);
        rival.clear();
      }
    }
    if (!rival.empty()) {
      Refuse("Its separator may be {} or {}. Set the option sep.",
             ShowText(best.splitter->dialect().separator), ShowText(rival));
    }
    return best;
  }

  // Whether the header has a space after each separator, as in "id, name".
  bool IsSpacedOut(const Trial& trial) const {
    return format_.is_careful() && has_header() && trial.width() > 1 &&
           std::ranges::all_of(trial.first().subspan(1),
                               [](std::string_view name) { return name.starts_with(' '); });
  }

  // Whether the title is padded with separators, or has an empty line below it.
  static bool IsSetApart(const Trial& trial) {
    const Record& title = trial.sample.records[trial.start - 1];
    const std::string_view gap(title.text.end(), trial.sample.records[trial.start].text.begin());
    return title.field_count > 1 || gap.size() > (gap.starts_with("\r\n") ? 2 : 1);
  }

  void Describe(Trial& trial, CsvLayout& layout) const {
    const Record first = trial.sample.records[trial.start];
    if (!has_header()) {
      RefuseUndeclaredHeader(trial);
      layout.names = NameColumns(std::vector<std::string_view>(first.field_count));
      return;
    }
    if (first.text.end() == head_.end() && !blocks_.input().at_end()) {
      Refuse("Its header does not end. A quote may be unclosed.");
    }
    if (first.has_stray_quote) Refuse("Its header {} has a stray quote.", ShowText(first.text));
    if (format_.is_careful() && !IsValidUtf8(first.text)) {
      Refuse("Its header is not UTF-8. Set the option encoding.");
    }

    if (format_.wants_known_name && !csv_.by_position && trial.known_names == 0) {
      Refuse("Its header {} names none of the columns. If it has no header, load it BY POSITION.",
             ShowText(first.text));
    }

    Fields cells = trial.first();
    // Spreadsheets pad every line to the widest that was ever used.
    while (format_.is_careful() && cells.size() > 1 && TrimBlanks(cells.back()).empty()) {
      cells = cells.first(cells.size() - 1);
    }
    layout.names = NameColumns(cells);
    layout.header = first.text;
    layout.data_start = Offset(first.text.end());
    auto& records = trial.sample.records;
    records.erase(records.begin(), records.begin() + static_cast<ptrdiff_t>(trial.start) + 1);
  }

  void RefuseUndeclaredHeader(const Trial& trial) const {
    if (!csv_.header && trial.known_names == trial.width()) {
      Refuse("Its first line holds the names of columns. Set the option header to true or false.");
    }
  }

  // As in Spark, a name that is missing or repeated gets its position.
  std::vector<std::string> NameColumns(Fields cells) const {
    std::vector<std::string> names;
    std::unordered_map<std::string, int> uses;
    for (const std::string_view cell : cells) {
      names.push_back(RepairUtf8(format_.is_careful() ? TrimBlanks(cell) : cell));
      ++uses[FoldName(names.back())];
    }
    for (size_t i = 0; i < names.size(); ++i) {
      if (names[i].empty() || names[i] == csv_.null_text) {
        names[i] = Format("_c{}", i);
      } else if (uses[FoldName(names[i])] > 1) {
        if (!csv_.by_position && format_.is_careful()) {
          Refuse("Its header has the column {} twice.", SpellName(names[i]));
        }
        names[i] += std::to_string(i);
      }
    }
    return names;
  }

  const BlockReader& blocks_;
  const TextFormat& format_;
  const CsvOptions& csv_;
  size_t width_;
  std::string_view head_;
  std::unordered_set<std::string> known_;
};

}  // namespace

CsvLayout FindCsvLayout(const BlockReader& blocks, const TextFormat& format, size_t width) {
  return LayoutFinder(blocks, format, width).Find();
}

bool IsEmptyRecord(const CsvRecords& records, const Record& record, const TextFormat& format) {
  if (!format.is_careful()) {
    return !format.multi_line.value_or(false) && TrimBlanks(record.text).empty();
  }
  const auto is_blank = [](std::string_view field) { return TrimBlanks(field).empty(); };
  return !record.has_stray_quote && std::ranges::all_of(records.FieldsOf(record), is_blank);
}

void SplitLikeSpark(CsvRecords& records, Record& record, const CsvDialect& dialect) {
  record.first_field = records.fields.size();
  for (std::string& field :
       SplitCsvLine(record.text, dialect.separator, dialect.quote, dialect.escape)) {
    records.fields.push_back(field.empty() ? std::string_view()
                                           : records.rewritten.emplace_back(std::move(field)));
  }
  record.field_count = records.fields.size() - record.first_field;
  record.has_stray_quote = false;
}

}  // namespace bayou::engine
