#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bayou/session.h"

namespace bayou::cli {

// A cursor over an Arrow stream whose columns are all strings. It holds one batch at a time.
class TextRows {
 public:
  // Takes over `stream`.
  explicit TextRows(ArrowArrayStream stream);
  TextRows(const TextRows&) = delete;
  TextRows& operator=(const TextRows&) = delete;
  ~TextRows();

  // Moves to the next row, if there is one. Throws the stream's failure as an Error.
  bool Next();

  size_t width() const { return schema_.n_children; }
  // A cell of the current row, valid until Next. Nothing for NULL.
  std::optional<std::string_view> Cell(size_t column) const;

 private:
  [[noreturn]] void ThrowFailure();

  ArrowArrayStream stream_;
  ArrowSchema schema_{};
  ArrowArray batch_{};
  int64_t row_ = -1;
};

using Line = std::vector<std::string>;

// All rows of a small result, cast to STRING. NULL is an empty string.
std::vector<Line> FetchText(const Result& result);

}  // namespace bayou::cli
