// How to read CSV and JSON files.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace bayou::engine {

enum class Reading {
  // As Spark reads: only options describe a file, and a value that does not fit becomes NULL.
  kSpark,
  // For loading files as people save them. What no option gives is taken from the file, where
  // that leaves no doubt. Columns go by name, and a record that does not fit is an error.
  kCareful,
};

struct BadRecord {
  // "/data/a.csv, line 3, column 2 (amount): 'x' is not of the type INT."
  std::string Describe() const;

  std::string path;
  int64_t line = 0;    // Where the record starts, from 1.
  std::string column;  // Empty if the record is bad as a whole.
  std::string reason;
  std::string text;
};

// Any thread may call it.
using RecordSink = std::function<void(const BadRecord&)>;

struct CsvOptions {
  std::optional<std::string> separator;
  char quote = '"';  // NUL for none, here and below.
  std::optional<char> escape;
  char comment = '\0';
  int64_t skipped_lines = 0;
  std::optional<bool> header;
  bool by_position = true;
  std::optional<bool> trims_start;
  bool trims_end = false;
  std::string null_text;
  std::string empty_text;
  std::string nan_text = "NaN";
  std::string infinity_text = "Inf";
  std::string negative_infinity_text = "-Inf";
  bool prefers_dates = true;
};

struct TextFormat {
  enum class Kind { kCsv, kJson };
  enum class Mode { kPermissive, kDropMalformed, kFailFast };

  // `options` have Spark's and Databricks' names, in lower case. Refuses those that it lacks.
  TextFormat(Kind kind, Reading reading, std::string zone_id,
             const std::map<std::string, std::string>& options);

  bool is_careful() const { return reading == Reading::kCareful; }
  // Whether a bad record stays, with NULL for what does not fit. Nobody need describe it then.
  bool keeps_bad_records() const { return mode == Mode::kPermissive && !rejects; }
  // Fails, or else says where the record has gone. For one that is not kept.
  void Reject(const BadRecord& record) const;

  Kind kind;
  Reading reading;
  std::string zone_id;
  Mode mode;
  RecordSink rejects;
  std::string corrupt_column = "_corrupt_record";
  std::string encoding;  // Empty for UTF-8.
  std::optional<bool> multi_line;
  // dateFormat and its kin, by their names.
  std::map<std::string, std::string> patterns;
  std::optional<char> decimal_mark;
  bool infers_types;
  bool infers_timestamps;
  bool reads_ahead = true;      // If not, a window ends with its first record.
  bool wants_all_keys = false;  // Whether a JSON key that the schema lacks is a fault.
  CsvOptions csv;
  // Names by which to tell a header from a title above it.
  std::vector<std::string> known_names;
  bool wants_known_name = false;  // Whether a header without any is taken for data, and refused.
};

}  // namespace bayou::engine
