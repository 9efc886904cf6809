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

std::string_view TextRows::BatchText(size_t column) const {
  const ArrowArray& array = *batch_.children[column];
  const auto* offsets =
      static_cast<const int32_t*>(array.buffers[1]) + batch_.offset + array.offset;
  const auto* bytes = static_cast<const char*>(array.buffers[2]);
  return {bytes + offsets[0], bytes + offsets[batch_.length]};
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
