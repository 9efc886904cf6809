#include "health_report.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <string_view>
#include <vector>

#include <simdjson.h>

#include "terminal.h"
#include "text_rows.h"

namespace bayou::cli {
namespace {

using Json = simdjson::dom::element;

constexpr int64_t kLongestBar = 30;

// Empty for NULL.
std::string TextOf(Json object, std::string_view key) {
  std::string_view text;
  return object[key].get(text) == simdjson::SUCCESS ? MakeHarmless(text, LineBreaks::kEscape) : "";
}

std::string Count(int64_t number) {
  std::string digits = std::to_string(number);
  for (auto end = std::ssize(digits) - 3; end > (number < 0 ? 1 : 0); end -= 3) {
    digits.insert(end, ",");
  }
  return digits;
}

std::string Size(int64_t bytes) {
  constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto size = static_cast<double>(bytes);
  size_t unit = 0;
  for (; size >= 1024; ++unit) {
    size /= 1024;
  }
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), size < 1000 ? "%.3g %s" : "%.0f %s", size, kUnits[unit]);
  return text.data();
}

// `lines` under `title`, with their cells in columns. Nothing if there are none.
std::string Section(const std::string& title, const std::vector<Line>& lines) {
  if (lines.empty()) return "";
  std::vector<size_t> widths(lines[0].size());
  for (const Line& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) {
      widths[i] = std::max(widths[i], DisplayWidth(line[i]));
    }
  }
  std::string out = title + "\n";
  for (const Line& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) {
      out += "  " + line[i] + std::string(widths[i] - DisplayWidth(line[i]), ' ');
    }
    out.erase(out.find_last_not_of(' ') + 1);
    out += '\n';
  }
  return out;
}

std::vector<Line> Overview(Json table) {
  const int64_t rows = table["num_rows"];
  const int64_t dead = table["num_dead_rows"];
  std::string dead_rows = Count(dead);
  if (dead > 0) {
    dead_rows += " (" + Count(dead * 100 / std::max(rows + dead, dead)) +
                 "% of those stored), in " + Count(table["num_files_with_dead_rows"]) +
                 " of the files";
  }
  std::string features;
  for (const std::string_view feature : table["features"].get_array()) {
    features += (features.empty() ? "" : ", ") + MakeHarmless(feature, LineBreaks::kEscape);
  }

  std::vector<Line> lines = {{"Location", TextOf(table, "location")},
                             {"Version", std::to_string(int64_t{table["version"]})},
                             {"Rows", Count(rows)},
                             {"Dead rows", dead_rows},
                             {"Size", Size(table["size_in_bytes"])},
                             {"Files", Count(table["num_files"])}};
  if (int64_t partitions = 0; table["num_partitions"].get(partitions) == simdjson::SUCCESS) {
    lines.push_back({"Partitions", Count(partitions)});
  }
  lines.push_back({"Writes", TextOf(table, "mode")});
  lines.push_back({"Protocol", "reader " + Count(table["min_reader_version"]) + ", writer " +
                                   Count(table["min_writer_version"])});
  lines.push_back({"Features", features.empty() ? "none" : features});
  return lines;
}

std::vector<Line> Columns(Json table) {
  std::vector<Line> lines;
  for (const Json column : table["columns"].get_array()) {
    const std::string layout = TextOf(column, "layout");
    lines.push_back({TextOf(column, "name"), TextOf(column, "type") +
                                                 (bool{column["nullable"]} ? "" : " NOT NULL") +
                                                 (layout.empty() ? "" : " (" + layout + " key)")});
  }
  return lines;
}

std::vector<Line> Histogram(Json table) {
  int64_t most = 1;
  for (const Json bucket : table["file_sizes"].get_array()) {
    most = std::max<int64_t>(most, bucket["num_files"]);
  }
  std::vector<Line> lines;
  for (const Json bucket : table["file_sizes"].get_array()) {
    int64_t below = 0;
    const bool is_last = bucket["below_bytes"].get(below) != simdjson::SUCCESS;
    const int64_t files = bucket["num_files"];
    lines.push_back({Size(bucket["from_bytes"]) + (is_last ? " or more" : " to " + Size(below)),
                     Count(files), std::string((files * kLongestBar + most - 1) / most, '#')});
  }
  return lines;
}

std::vector<Line> Properties(Json table) {
  std::vector<Line> lines;
  for (const Json property : table["properties"].get_array()) {
    lines.push_back({TextOf(property, "key"), TextOf(property, "value")});
  }
  return lines;
}

std::vector<Line> Advice(Json table) {
  std::vector<Line> lines;
  for (const Json advice : table["advice"].get_array()) {
    lines.push_back({TextOf(advice, "reason")});
    const std::string statement = TextOf(advice, "statement");
    if (!statement.empty()) lines.push_back({"  " + statement + ";"});
  }
  if (lines.empty()) lines.push_back({"None is needed."});
  return lines;
}

}  // namespace

std::string HealthReport(const std::string& json) {
  simdjson::dom::parser parser;
  const Json table = parser.parse(json);
  return Section(TextOf(table, "name"), Overview(table)) + Section("\nColumns", Columns(table)) +
         Section("\nProperties", Properties(table)) + Section("\nFile sizes", Histogram(table)) +
         Section("\nMaintenance", Advice(table));
}

}  // namespace bayou::cli
