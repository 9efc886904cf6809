// Splits CSV into records and fields, with the state machine of DuckDB's CSV reader.

#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bayou::engine {

struct CsvDialect {
  std::string separator = ",";
  char quote = '"';  // NUL for none, here and below.
  char escape = '"';
  char comment = '\0';     // Only at the start of a line.
  bool multi_line = true;  // Whether a quoted field may hold line ends.
  bool allows_spaces_before_quote = true;
  // These are for unquoted fields.
  bool trims_start = false;
  bool trims_end = false;
};

struct CsvRecords {
  struct Record {
    std::string_view text;  // Without its line end.
    size_t first_field = 0;
    size_t field_count = 0;
    // If a quote is unclosed, or followed by more text. Only the fields before it are there, and
    // the record ends with the line on which that showed.
    bool has_stray_quote = false;
  };

  std::span<const std::string_view> FieldsOf(const Record& record) const {
    return std::span(fields).subspan(record.first_field, record.field_count);
  }
  void Clear();

  std::vector<Record> records;
  // Without quotes and escapes. An empty field that has no quotes has no address either.
  std::vector<std::string_view> fields;
  std::deque<std::string> rewritten;  // Holds the fields that differ from their text.
};

// Immutable. The text that it takes must be followed by Buffer::kPadding readable bytes.
class CsvSplitter {
 public:
  explicit CsvSplitter(CsvDialect dialect);
  ~CsvSplitter();

  const CsvDialect& dialect() const { return dialect_; }

  // Moves up to `count` records from the start of `text` to `out`. Passes over empty lines and
  // comments.
  void Split(std::string_view& text, size_t count, CsvRecords& out) const;

  // How many bytes at the start of `text` are whole records, whatever follows them.
  size_t WholeRecords(std::string_view text) const;

 private:
  struct Machine;
  class Walk;

  size_t FindFieldStart(std::string_view text) const;

  CsvDialect dialect_;
  std::unique_ptr<const Machine> machine_;
};

}  // namespace bayou::engine
