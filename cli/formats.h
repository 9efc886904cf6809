#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "bayou/session.h"
#include "progress_bar.h"

namespace bayou::cli {

enum class Format { kTable, kCsv, kJson };

// Throws UsageError.
Format ParseFormat(const std::string& name);

// Where rows are shown.
struct Display {
  Control* control() const { return progress != nullptr ? progress->control() : nullptr; }

  ProgressBar* progress = nullptr;  // It follows the query, and goes before the first row comes.
  // For tables only: what a line may take, and how many rows to stop after.
  std::optional<size_t> width;
  std::optional<int64_t> max_rows;
};

struct Printed {
  int64_t rows = 0;
  bool has_more = false;
};

// Streams `result` to standard output in bounded memory. A result without columns prints nothing.
Printed Print(Session& session, const Result& result, Format format, const Display& display = {});

// Text on its way to standard output.
class BufferedOutput {
 public:
  explicit BufferedOutput(ProgressBar* progress) : progress_(progress) {}

  void Flush();
  void FlushIfFull();

  std::string text;

 private:
  ProgressBar* progress_;
};

}  // namespace bayou::cli
