#include "sql/syntax/caret.h"

#include <algorithm>

#include "base/secrets.h"

namespace bayou::sql {
namespace {

// With the dots and the indent, a line fits 80 columns.
constexpr size_t kBytesBefore = 48;
constexpr size_t kBytesAfter = 24;

bool IsContinuationByte(char c) { return (c & 0xC0) == 0x80; }

// East Asian scripts and emoji take two cells. Their first bytes tell them well enough.
size_t CellsOf(char byte) {
  const auto lead = static_cast<unsigned char>(byte);
  if (IsContinuationByte(byte)) return 0;
  return (lead >= 0xE3 && lead <= 0xED) || lead == 0xF0 ? 2 : 1;
}

}  // namespace

std::string PointAt(std::string_view text, size_t position) {
  if (MentionsCredential(text)) return "";
  const size_t line_start = text.substr(0, position).rfind('\n') + 1;
  const size_t line_end = std::min(text.find('\n', position), text.size());
  size_t first = position - std::min(position - line_start, kBytesBefore);
  size_t end = std::min(line_end, position + kBytesAfter);
  while (first < position && IsContinuationByte(text[first])) {
    ++first;
  }
  while (end > position && end < line_end && IsContinuationByte(text[end])) {
    --end;
  }

  std::string line = first > line_start ? "  ..." : "  ";
  size_t indent = line.size();
  for (size_t i = first; i < end; ++i) {
    const bool is_control = static_cast<unsigned char>(text[i]) < ' ' || text[i] == '\x7f';
    line += is_control ? ' ' : text[i];
    if (i < position) indent += CellsOf(text[i]);
  }
  return "\n" + line + (end < line_end ? "..." : "") + "\n" + std::string(indent, ' ') + "^";
}

}  // namespace bayou::sql
