#include "engine/text/blocks.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include <simdjson.h>

#include "base/error.h"
#include "base/unicode.h"

namespace bayou::engine {
namespace {

constexpr size_t kHeadBytes = 64 << 10;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// In chunks, whose fixed size lets the compiler vectorize the loop.
int64_t CountLines(std::string_view text) {
  constexpr size_t kChunk = 128;
  const auto ends_line = [](char here, char next) {
    return static_cast<uint8_t>((here == '\n') | ((here == '\r') & (next != '\n')));
  };
  int64_t lines = 0;
  for (; text.size() > kChunk; text.remove_prefix(kChunk)) {
    uint8_t count = 0;
    for (size_t i = 0; i < kChunk; ++i) {
      count += ends_line(text[i], text[i + 1]);
    }
    lines += count;
  }
  for (size_t i = 0; i < text.size(); ++i) {
    lines += ends_line(text[i], i + 1 < text.size() ? text[i + 1] : '\0');
  }
  return lines;
}

}  // namespace

size_t FirstLineEnd(std::string_view text) {
  // A stretch at a time, or a file with only one kind of line end would take quadratic time.
  constexpr size_t kStretch = 1024;
  for (size_t start = 0; start < text.size(); start += kStretch) {
    const std::string_view stretch = text.substr(start, kStretch);
    const size_t feed = stretch.find('\n');
    const size_t end = std::min(feed, stretch.substr(0, feed).find('\r'));
    if (end != std::string_view::npos) return start + end;
  }
  return text.size();
}

size_t AfterLastLine(std::string_view text) { return text.find_last_of("\r\n") + 1; }

std::string ShowText(std::string_view text) {
  constexpr size_t kLongest = 80;
  const std::string_view shown = text.substr(0, FirstLineEnd(text.substr(0, kLongest)));
  return Format("'{}{}'", bayou::RepairUtf8(shown), shown.size() < text.size() ? "..." : "");
}

bool Block::IsUtf8() const { return simdjson::validate_utf8(text()); }

void Block::RepairUtf8() {
  const std::string repaired = bayou::RepairUtf8(text());
  bytes_.Clear();
  bytes_.Append(AsBytes(repaired));
}

int64_t Block::LineAt(const char* place) {
  const size_t offset = place - text().data();
  line_ += CountLines(text().substr(counted_, offset - counted_));
  counted_ = offset;
  return line_;
}

BlockReader::BlockReader(std::unique_ptr<store::InputFile> file, const std::string& encoding)
    : input_(std::move(file), encoding) {
  do {
    ReadMore(std::max(kHeadBytes, pending_.size()));
  } while (!input_.at_end() && AfterLastLine(head()) == 0 && pending_.size() < kBlockBytes);

  if (head().starts_with("\xff\xfe") || head().starts_with("\xfe\xff")) {
    Fail("FAILED_READ_FILE.NO_HINT", "{} is not UTF-8. Set the option encoding to 'UTF-16'.",
         input_.path());
  }
  if (head().starts_with(kByteOrderMark)) Skip(kByteOrderMark.size());
}

void BlockReader::Skip(size_t count) { Cut(count); }

Block BlockReader::Next(const RecordEnds& ends) {
  if (!input_.at_end()) ReadMore(std::max(kBlockBytes, pending_.size() / 2));
  if (!input_.at_end()) {
    // The LF of a CRLF may be yet to come.
    const std::string_view text = head();
    return Cut(ends.WholeRecords(text.substr(0, text.size() - text.ends_with('\r'))));
  }
  ends.CheckEnd(head());
  return Cut(pending_.size());
}

void BlockReader::ReadMore(size_t count) {
  if (pending_.size() > kMaxRecordBytes) {
    Fail("EXCEED_LIMIT_LENGTH",
         "{}, line {}: The record is longer than {} MiB. A quote or a bracket may be unclosed.",
         input_.path(), line_, kMaxRecordBytes >> 20);
  }
  input_.Read(count, pending_);
}

Block BlockReader::Cut(size_t count) {
  if (count == 0) return {Buffer(0), line_};
  Buffer bytes = std::exchange(pending_, Buffer(0));
  pending_.Append(bytes.bytes().subspan(count));
  bytes.Resize(count);
  const int64_t first_line = line_;
  line_ += CountLines(AsText(bytes.bytes()));
  return {std::move(bytes), first_line};
}

}  // namespace bayou::engine
