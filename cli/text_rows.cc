#include "text_rows.h"

#include <string>

#include "bayou/error.h"

namespace bayou::cli {
namespace {

template <typename ArrowObject>
void Release(ArrowObject& object) {
  if (object.release != nullptr) object.release(&object);
  object = {};
}

template <typename Offset>
std::string_view StringAt(const ArrowArray& array, int64_t index) {
  const auto* offsets = static_cast<const Offset*>(array.buffers[1]) + index;
  const auto* bytes = static_cast<const char*>(array.buffers[2]);
  return {bytes + offsets[0], static_cast<size_t>(offsets[1] - offsets[0])};
}

}  // namespace

TextRows::TextRows(ArrowArrayStream stream) : stream_(stream) {}

TextRows::~TextRows() {
  Release(batch_);
  Release(schema_);
  Release(stream_);
}

bool TextRows::Next() {
  if (schema_.release == nullptr && stream_.get_schema(&stream_, &schema_) != 0) ThrowFailure();

  ++row_;
  while (row_ >= batch_.length) {
    Release(batch_);
    row_ = 0;
    if (stream_.get_next(&stream_, &batch_) != 0) ThrowFailure();
    if (batch_.release == nullptr) return false;
  }
  return true;
}

std::optional<std::string_view> TextRows::Cell(size_t column) const {
  const ArrowArray& array = *batch_.children[column];
  const int64_t index = batch_.offset + array.offset + row_;
  const auto* validity = static_cast<const uint8_t*>(array.buffers[0]);
  if (validity != nullptr && ((validity[index / 8] >> (index % 8)) & 1) == 0) return std::nullopt;

  const std::string_view format = schema_.children[column]->format;
  if (format == "u") return StringAt<int32_t>(array, index);
  if (format == "U") return StringAt<int64_t>(array, index);
  throw Error("INTERNAL_ERROR", "A text column has the Arrow format " + std::string(format) + ".");
}

void TextRows::ThrowFailure() {
  const char* reported = stream_.get_last_error(&stream_);
  const std::string text = reported != nullptr ? reported : "The result could not be read.";
  const size_t class_end = text.find("] ");
  if (!text.starts_with('[') || class_end == std::string::npos) throw Error("INTERNAL_ERROR", text);
  throw Error(text.substr(1, class_end - 1), text.substr(class_end + 2));
}

std::vector<Line> FetchText(const Result& result) {
  std::vector<Line> lines;
  TextRows rows(result.AsText().Collect());
  while (rows.Next()) {
    Line& line = lines.emplace_back();
    for (size_t i = 0; i < rows.width(); ++i) {
      line.emplace_back(rows.Cell(i).value_or(""));
    }
  }
  return lines;
}

}  // namespace bayou::cli
