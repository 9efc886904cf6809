#include "engine/text/csv_splitter.h"

#include <algorithm>
#include <utility>

#include <duckdb/execution/operator/csv_scanner/csv_state_machine_cache.hpp>

#include "engine/text/blocks.h"
#include "engine/text/byte_finder.h"

namespace bayou::engine {
namespace {

using duckdb::CSVState;

bool IsLineEnd(char byte) { return byte == '\n' || byte == '\r'; }
bool IsBlank(char byte) { return static_cast<uint8_t>(byte) <= ' '; }

bool IsInQuotes(CSVState state) {
  return state == CSVState::QUOTED || state == CSVState::QUOTED_NEW_LINE ||
         state == CSVState::ESCAPE;
}

}  // namespace

struct CsvSplitter::Machine {
  explicit Machine(const CsvDialect& dialect) {
    // Making one takes milliseconds, and what it hands out never changes.
    static duckdb::CSVStateMachineCache cache;
    table = cache.Get({dialect.separator, dialect.quote, dialect.escape, '\0',
                       duckdb::NewLineIdentifier::NOT_SET, /*strict_mode_p=*/true});

    // DuckDB allows for exactly one space.
    if (dialect.quote == '\0' || dialect.separator[0] == ' ') return;
    if (dialect.allows_spaces_before_quote) {
      Set(CSVState::EMPTY_SPACE, ' ', CSVState::EMPTY_SPACE);
    } else {
      Set(CSVState::EMPTY_SPACE, dialect.quote, CSVState::STANDARD);
    }
  }

  CSVState Next(CSVState state, char byte) const {
    return table[static_cast<uint8_t>(byte)][static_cast<uint8_t>(state)];
  }
  void Set(CSVState state, char byte, CSVState next) {
    table[static_cast<uint8_t>(byte)][static_cast<uint8_t>(state)] = next;
  }

  duckdb::StateMachine table;
};

// One pass of the machine over some text.
class CsvSplitter::Walk {
 public:
  Walk(const CsvSplitter& splitter, std::string_view text, CsvRecords& out)
      : dialect_(splitter.dialect_),
        machine_(*splitter.machine_),
        next_(text.data()),
        end_(text.data() + text.size()),
        out_(out) {}

  std::string_view rest() const { return {next_, end_}; }

  // False at the end of the text.
  bool TakeRecord() {
    while (next_ < end_ && (IsLineEnd(*next_) || IsComment(*next_))) {
      next_ += IsLineEnd(*next_) ? 1 : FirstLineEnd(rest());
    }
    if (next_ == end_) return false;

    const char* start = next_;
    const size_t first_field = out_.fields.size();
    const bool regular = TakePlainFields() || TakeFields();
    if (!regular) next_ += FirstLineEnd(rest());
    out_.records.push_back(
        {{start, next_}, first_field, out_.fields.size() - first_field, !regular});
    return true;
  }

 private:
  bool IsComment(char byte) const { return byte == dialect_.comment && byte != '\0'; }

  // No other byte moves the machine on from inside a field.
  ByteFinder FindStops() const {
    return {rest(), {dialect_.separator[0], dialect_.quote, dialect_.escape, '\n', '\r'}};
  }

  // Takes fields that need no machine, since they hold none of its bytes but a pair of quotes
  // around them. Stops at the record's line end and returns true, or stops at the start of another
  // field.
  bool TakePlainFields() {
    if (dialect_.separator.size() > 1 || dialect_.trims_start || dialect_.trims_end) return false;
    const char separator = dialect_.separator[0];
    const char quote = dialect_.quote;
    const char* const end = end_;
    ByteFinder stops = FindStops();
    for (const char* field = next_;;) {
      const char* after = stops.Take();
      std::string_view text(field, after);
      if (text.empty() && after < end && *after == quote && quote != '\0') {
        const char* closing = stops.Take();
        after = stops.Take();
        if (after != closing + 1 || *closing != quote) break;
        text = {field + 1, closing};
      } else if (text.empty()) {
        text = {};
      }
      if (after == end || (*after != separator && !IsLineEnd(*after))) break;

      out_.fields.emplace_back(text.data(), text.size());
      if (*after != separator) {
        next_ = after;
        return true;
      }
      next_ = field = after + 1;
    }
    return false;
  }

  // Stops at the record's line end and returns true, or stops where a quote goes wrong.
  bool TakeFields() {
    const size_t separator_size = dialect_.separator.size();
    ByteFinder stops = FindStops();
    const char* place = next_;
    const char* field = place;
    size_t quotes = 0;  // The field's quotes and escapes, but for those that close.
    CSVState state = CSVState::NOT_SET;
    bool regular = true;
    while (place < end_ && regular) {
      const CSVState before = std::exchange(state, machine_.Next(state, *place));
      if (state == CSVState::STANDARD) {
        place = stops.TakeFrom(place + 1);
      } else if (state == CSVState::DELIMITER) {
        ++place;
        regular = AddField({field, place - separator_size}, std::exchange(quotes, 0));
        field = place;
      } else if (state == CSVState::RECORD_SEPARATOR) {
        break;
      } else if (state == CSVState::INVALID || (!dialect_.multi_line && IsLineEnd(*place))) {
        regular = false;
      } else if (state == CSVState::QUOTED) {
        quotes += IsInQuotes(before) && before != CSVState::ESCAPE ? 0 : 1;
        place = stops.TakeFrom(place + 1);
      } else {
        ++place;
      }
    }
    next_ = place;
    return regular && !IsInQuotes(state) && AddField({field, place}, quotes);
  }

  [[gnu::always_inline]] bool AddField(std::string_view text, size_t quotes) {
    if (quotes == 0) {
      if (dialect_.trims_start || dialect_.trims_end) text = Trim(text);
      out_.fields.emplace_back(text.empty() ? nullptr : text.data(), text.size());
    } else if (quotes == 1 && text.front() == dialect_.quote && text.back() == dialect_.quote) {
      out_.fields.emplace_back(text.data() + 1, text.size() - 2);
    } else {
      return AddQuoted(text, quotes > 1);
    }
    return true;
  }

  std::string_view Trim(std::string_view text) const {
    while (dialect_.trims_start && !text.empty() && IsBlank(text.front())) {
      text.remove_prefix(1);
    }
    while (dialect_.trims_end && !text.empty() && IsBlank(text.back())) {
      text.remove_suffix(1);
    }
    return text;
  }

  [[gnu::noinline]] bool AddQuoted(std::string_view text, bool has_escapes) {
    while (text.front() != dialect_.quote) {
      text.remove_prefix(1);
    }
    while (text.back() == ' ') {
      text.remove_suffix(1);
    }
    // The machine lets the first bytes of a long separator follow a quote.
    if (text.size() < 2 || text.back() != dialect_.quote) return false;
    text = text.substr(1, text.size() - 2);
    out_.fields.push_back(has_escapes ? Unescape(text) : text);
    return true;
  }

  std::string_view Unescape(std::string_view text) {
    std::string& plain = out_.rewritten.emplace_back();
    for (size_t i = 0; i < text.size(); ++i) {
      const bool escapes = text[i] == dialect_.escape && i + 1 < text.size() &&
                           (text[i + 1] == dialect_.quote || text[i + 1] == dialect_.escape);
      i += escapes ? 1 : 0;
      plain += text[i];
    }
    return plain;
  }

  const CsvDialect& dialect_;
  const Machine& machine_;
  const char* next_;
  const char* end_;
  CsvRecords& out_;
};

void CsvRecords::Clear() {
  records.clear();
  fields.clear();
  rewritten.clear();
}

CsvSplitter::CsvSplitter(CsvDialect dialect)
    : dialect_(std::move(dialect)), machine_(std::make_unique<Machine>(dialect_)) {}

CsvSplitter::~CsvSplitter() = default;

void CsvSplitter::Split(std::string_view& text, size_t count, CsvRecords& out) const {
  if (text.empty()) return;
  Walk walk(*this, text, out);
  for (size_t i = 0; i < count && walk.TakeRecord(); ++i) {
  }
  text = walk.rest();
}

// A quote between an ordinary byte and a separator either closes a field or is part of an unquoted
// one, so a field starts after it whatever came before. Returns the last such place that has a
// line end after it, or 0.
size_t CsvSplitter::FindFieldStart(std::string_view text) const {
  if (dialect_.comment != '\0') return 0;
  const std::string special =
      dialect_.separator + std::string{dialect_.quote, dialect_.escape, ' ', '\r', '\n'};
  size_t quote = AfterLastLine(text);
  while (quote > 0 && (quote = text.rfind(dialect_.quote, quote - 1)) != std::string_view::npos) {
    if (quote == 0 || special.find(text[quote - 1]) != std::string::npos) continue;
    const std::string_view after = text.substr(quote + 1);
    if (IsLineEnd(after[0]) || after.starts_with(dialect_.separator)) return quote + 1;
  }
  return 0;
}

size_t CsvSplitter::WholeRecords(std::string_view text) const {
  if (!dialect_.multi_line || text.find(dialect_.quote) == std::string_view::npos) {
    return AfterLastLine(text);
  }
  // The second try is for a record that is still open at the end of the text.
  for (const size_t start : {FindFieldStart(text), size_t{0}}) {
    size_t whole = 0;
    CsvRecords records;
    Walk walk(*this, text.substr(start), records);
    do {
      const std::string_view rest = walk.rest();
      if (!rest.empty() && IsLineEnd(rest[0])) {
        whole = text.size() - rest.size() + (rest.starts_with("\r\n") ? 2 : 1);
      }
      records.Clear();
    } while (walk.TakeRecord());
    if (whole > 0 || start == 0) return whole;
  }
  return 0;
}

}  // namespace bayou::engine
