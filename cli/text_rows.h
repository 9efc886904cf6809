#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bayou/session.h"

namespace bayou::cli {

// A cursor over an Arrow stream from Result::AsText, whose columns all have the format "u". It
// holds one batch at a time.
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
  std::optional<std::string_view> Cell(size_t column) const {
    const ArrowArray& array = *batch_.children[column];
    const int64_t index = batch_.offset + array.offset + row_;
    const auto* validity = static_cast<const uint8_t*>(array.buffers[0]);
    if (validity != nullptr && ((validity[index / 8] >> (index % 8)) & 1) == 0) return std::nullopt;

    const auto* offsets = static_cast<const int32_t*>(array.buffers[1]) + index;
    const auto* bytes = static_cast<const char*>(array.buffers[2]);
    return std::string_view(bytes + offsets[0], bytes + offsets[1]);
  }

  // Whether the current row is the first of a batch.
  bool starts_batch() const { return row_ == 0; }
  // A column's cells in the current batch, end to end.
  std::string_view BatchText(size_t column) const;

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
