// Strings and binaries. Positions count characters in the one, and bytes in the other.

#include <algorithm>
#include <numeric>

#include "base/number_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "engine/kernels/letter_case.h"
#include "engine/kernels/row.h"

namespace bayou::engine {
namespace {

constexpr size_t kNone = std::string_view::npos;

int64_t Length(Cell text) {
  const bool binary = text.type().id() == TypeId::kBinary;
  return static_cast<int64_t>(binary ? text.text().size() : CountCharacters(text.text()));
}

// Spark's substring: `position` counts from 1, or from -1 at the end.
std::string_view Part(Cell text, int64_t position, int64_t length) {
  const int64_t start = position > 0 ? position - 1 : position < 0 ? Length(text) + position : 0;
  const size_t skipped = std::max<int64_t>(start, 0);
  const size_t count = std::max<int64_t>(length + std::min<int64_t>(start, 0), 0);
  std::string_view rest = text.text();
  if (text.type().id() == TypeId::kBinary)
    return rest.substr(std::min(skipped, rest.size()), count);
  rest.remove_prefix(SkipCharacters(rest, skipped));
  return count >= rest.size() ? rest : rest.substr(0, SkipCharacters(rest, count));
}

void Substring(Row& row) {
  row.result().BorrowText(
      Part(row[0], row[1].integer(), row.size() == 3 ? row[2].integer() : INT32_MAX));
}

void Right(Row& row) {
  const int64_t count = row[1].integer();
  row.result().BorrowText(count <= 0 ? "" : Part(row[0], -count, INT32_MAX));
}

void Overlay(Row& row) {
  const int64_t position = row[2].integer();
  const int64_t length =
      row.size() == 4 && row[3].integer() >= 0 ? row[3].integer() : Length(row[1]);
  row.result().SetText(Format("{}{}{}", Part(row[0], 1, position - 1), row[1].text(),
                              Part(row[0], position + length, INT32_MAX)));
}

void Concat(Row& row) {
  const Target result = row.result();
  if (result.type().id() == TypeId::kArray) {
    result.StartList();
    for (size_t i = 0; i < row.size(); ++i) {
      for (const Cell element : row[i].elements()) {
        result.Append().Copy(element);
      }
    }
    return;
  }
  std::string text;
  for (size_t i = 0; i < row.size(); ++i) {
    text += row[i].text();
  }
  result.SetText(text);
}

void ConcatWithSeparator(Row& row) {
  if (row[0].is_null()) return;
  std::vector<std::string> parts;
  for (size_t i = 1; i < row.size(); ++i) {
    if (row[i].is_null()) continue;
    for (const Cell part : row[i].type().is_nested() ? row[i].elements() : std::vector{row[i]}) {
      if (!part.is_null()) parts.emplace_back(part.text());
    }
  }
  row.result().SetText(Join(parts, row[0].text()));
}

void Elt(Row& row) {
  if (row[0].is_null()) return;
  const int64_t position = row[0].integer();
  if (position < 1 || position >= row.size()) {
    Fail("INVALID_ARRAY_INDEX", "`elt` has {} values, and none at {}.", row.size() - 1, position);
  }
  row.result().Copy(row[position]);
}

template <std::string (*kChange)(std::string_view)>
void ChangeCase(Row& row) {
  row.result().SetText(kChange(row[0].text()));
}

// The text up to the nth delimiter from the left, or after it from the right.
void SubstringIndex(Row& row) {
  const std::string_view text = row[0].text();
  const std::string_view delimiter = row[1].text();
  const int64_t count = row[2].integer();
  if (count == 0 || delimiter.empty()) return row.result().BorrowText("");
  size_t at = count > 0 ? kNone : text.size();
  for (int64_t i = 0; i < std::abs(count); ++i) {
    at = count > 0 ? text.find(delimiter, at + 1) : at == 0 ? kNone : text.rfind(delimiter, at - 1);
    if (at == kNone) return row.result().BorrowText(text);
  }
  row.result().BorrowText(count > 0 ? text.substr(0, at) : text.substr(at + delimiter.size()));
}

std::vector<std::string_view> SplitAt(std::string_view text, std::string_view delimiter) {
  std::vector<std::string_view> parts;
  for (size_t at = 0; !delimiter.empty() && (at = text.find(delimiter)) != kNone;) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + delimiter.size());
  }
  parts.push_back(text);
  return parts;
}

void SplitPart(Row& row) {
  const int64_t position = row[2].integer();
  if (position == 0) Fail("INVALID_INDEX_OF_ZERO", "Parts count from 1, or from -1 at the end.");
  const std::vector<std::string_view> parts = SplitAt(row[0].text(), row[1].text());
  const int64_t index = position > 0 ? position - 1 : std::ssize(parts) + position;
  row.result().BorrowText(index >= 0 && index < std::ssize(parts) ? parts[index] : "");
}

void FindInSet(Row& row) {
  const std::vector<std::string_view> parts = SplitAt(row[1].text(), ",");
  const auto found = std::ranges::find(parts, row[0].text());
  row.result().SetInteger(found == parts.end() ? 0 : found - parts.begin() + 1);
}

template <bool kLeft, bool kRight>
void Trim(Row& row) {
  const std::string_view unwanted = row.size() == 2 ? row[1].text() : " ";
  std::string_view text = row[0].text();
  while (kLeft && !text.empty()) {
    const size_t width = SkipCharacters(text, 1);
    if (unwanted.find(text.substr(0, width)) == kNone) break;
    text.remove_prefix(width);
  }
  while (kRight && !text.empty()) {
    size_t last = text.size() - 1;
    while (last > 0 && (text[last] & 0xc0) == 0x80)
      --last;
    if (unwanted.find(text.substr(last)) == kNone) break;
    text = text.substr(0, last);
  }
  row.result().BorrowText(text);
}

std::string Repeated(Row& row, std::string_view text, int64_t count) {
  row.Reserve(Int128{count} * std::ssize(text), 1);
  if (text.size() == 1 && count > 0) return std::string(count, text[0]);
  std::string repeated;
  for (int64_t i = 0; i < count && !text.empty(); ++i) {
    repeated += text;
  }
  return repeated;
}

template <bool kLeft>
void Pad(Row& row) {
  const int64_t missing = row[1].integer() - Length(row[0]);
  if (missing <= 0 || (row.size() == 3 && row[2].text().empty())) {
    return row.result().BorrowText(Part(row[0], 1, row[1].integer()));
  }
  std::string text;
  if (row.size() == 3) {
    text = Repeated(row, row[2].text(), missing / Length(row[2]));
    text += Part(row[2], 1, missing % Length(row[2]));
  } else {
    const char blank = row[0].type().id() == TypeId::kBinary ? '\0' : ' ';
    text = Repeated(row, {&blank, 1}, missing);
  }
  row.result().SetText(text.insert(kLeft ? text.size() : 0, row[0].text()));
}

void Repeat(Row& row) { row.result().SetText(Repeated(row, row[0].text(), row[1].integer())); }
void Space(Row& row) { row.result().SetText(Repeated(row, " ", row[0].integer())); }

void Locate(Row& row) {
  if (row.size() == 3 && row[2].is_null()) return row.result().SetInteger(0);
  if (row[0].is_null() || row[1].is_null()) return;
  const int64_t start = row.size() == 3 ? row[2].integer() : 1;
  if (start < 1 || row[0].text().empty()) return row.result().SetInteger(start >= 1);
  const std::string_view text = row[1].text();
  const size_t at = text.find(row[0].text(), SkipCharacters(text, start - 1));
  row.result().SetInteger(
      at == kNone ? 0 : static_cast<int64_t>(CountCharacters(text.substr(0, at))) + 1);
}

void Contains(Row& row) { row.result().SetInteger(row[0].text().find(row[1].text()) != kNone); }
void StartsWith(Row& row) { row.result().SetInteger(row[0].text().starts_with(row[1].text())); }
void EndsWith(Row& row) { row.result().SetInteger(row[0].text().ends_with(row[1].text())); }

void Translate(Row& row) {
  const std::u32string& from =
      row.Prepared<std::u32string>(row[1].text(), [&] { return ToCharacters(row[1].text()); });
  const std::u32string& to =
      row.Prepared<std::u32string>(row[2].text(), [&] { return ToCharacters(row[2].text()); });
  std::string text;
  for (const char32_t character : ToCharacters(row[0].text())) {
    const size_t at = from.find(character);
    if (at == kNone || at < to.size()) AppendCharacter(at == kNone ? character : to[at], text);
  }
  row.result().SetText(text);
}

void Reverse(Row& row) {
  if (row[0].type().is_nested()) {
    std::vector<Cell> elements = row[0].elements();
    std::ranges::reverse(elements);
    return row.result().SetElements(elements);
  }
  const std::u32string characters = ToCharacters(row[0].text());
  std::string text;
  for (size_t i = characters.size(); i-- > 0;) {
    AppendCharacter(characters[i], text);
  }
  row.result().SetText(text);
}

void Ascii(Row& row) {
  std::string_view text = row[0].text();
  row.result().SetInteger(text.empty() ? 0 : TakeCharacter(text));
}

void Chr(Row& row) {
  std::string text;
  if (row[0].integer() >= 0) AppendCharacter(row[0].integer() & 0xff, text);
  row.result().SetText(text);
}

void Levenshtein(Row& row) {
  const std::u32string left = ToCharacters(row[0].text());
  std::vector<int64_t> distances(left.size() + 1);
  std::iota(distances.begin(), distances.end(), 0);
  for (const char32_t character : ToCharacters(row[1].text())) {
    int64_t diagonal = distances[0]++;
    for (size_t i = 1; i <= left.size(); ++i) {
      const int64_t replaced = diagonal + (left[i - 1] != character);
      diagonal = distances[i];
      distances[i] = std::min({replaced, distances[i] + 1, distances[i - 1] + 1});
    }
  }
  row.result().SetInteger(
      row.size() == 3 && distances.back() > row[2].integer() ? -1 : distances.back());
}

void Soundex(Row& row) {
  // For A to Z. Vowels, 0, separate equal codes; H and W, 7, do not.
  constexpr std::string_view kCodes = "01230127022455012623017202";
  const auto code_of = [&](char c) { return c >= 'A' && c <= 'Z' ? kCodes[c - 'A'] : '\0'; };
  const std::string text = ToUpper(row[0].text());
  if (code_of(text[0]) == '\0') return row.result().Copy(row[0]);

  std::string soundex(1, text[0]);
  char last = code_of(text[0]);
  for (const char c : std::string_view(text).substr(1)) {
    const char code = code_of(c);
    if (code == '7') continue;
    if (code > '0' && code != last) soundex += code;
    last = code;
  }
  soundex.resize(4, '0');
  row.result().SetText(soundex);
}

void LuhnCheck(Row& row) {
  const std::string_view digits = row[0].text();
  int64_t sum = 0;
  for (size_t i = 0; i < digits.size(); ++i) {
    const int weighted = (digits[digits.size() - 1 - i] - '0') * (i % 2 == 0 ? 1 : 2);
    sum += weighted / 10 + weighted % 10;
  }
  row.result().SetInteger(!digits.empty() && std::ranges::all_of(digits, IsDigit) && sum % 10 == 0);
}

// The arguments after the text replace capitals, small letters, digits and the rest. NULL keeps.
void Mask(Row& row) {
  if (row[0].is_null()) return;
  std::string masked;
  for (std::string_view rest = row[0].text(); !rest.empty();) {
    const std::string_view character = rest.substr(0, SkipCharacters(rest, 1));
    rest.remove_prefix(character.size());
    const Cell mask = LowerCase(character) != character   ? row[1]
                      : UpperCase(character) != character ? row[2]
                      : IsDigit(character[0])             ? row[3]
                                                          : row[4];
    if (!mask.is_null() && Length(mask) != 1) {
      Fail("DATATYPE_MISMATCH.INPUT_SIZE_NOT_ONE", "Each mask must be one character.");
    }
    masked += mask.is_null() ? character : mask.text();
  }
  row.result().SetText(masked);
}

void Quote(Row& row) {
  std::string text = "'";
  for (const char c : row[0].text()) {
    if (c == '\'') text += '\\';
    text += c;
  }
  row.result().SetText(text + "'");
}

constexpr Kernel kKernels[] = {
    {"substring", Substring},
    {"right", Right},
    {"overlay", Overlay},
    {"concat", Concat},
    {"concat_ws", ConcatWithSeparator, Kernel::kSeesNulls},
    {"elt", Elt, Kernel::kSeesNulls},
    {"upper", ChangeCase<UpperCase>},
    {"lower", ChangeCase<LowerCase>},
    {"initcap", ChangeCase<TitleCase>},
    {"substring_index", SubstringIndex},
    {"split_part", SplitPart},
    {"find_in_set", FindInSet},
    {"trim", Trim<true, true>},
    {"ltrim", Trim<true, false>},
    {"rtrim", Trim<false, true>},
    {"lpad", Pad<true>},
    {"rpad", Pad<false>},
    {"repeat", Repeat},
    {"space", Space},
    {"locate", Locate, Kernel::kSeesNulls},
    {"contains", Contains},
    {"startswith", StartsWith},
    {"endswith", EndsWith},
    {"translate", Translate},
    {"reverse", Reverse},
    {"ascii", Ascii},
    {"chr", Chr},
    {"levenshtein", Levenshtein},
    {"soundex", Soundex},
    {"luhn_check", LuhnCheck},
    {"mask", Mask, Kernel::kSeesNulls},
    {"quote", Quote},
};

}  // namespace

Kernels StringKernels() { return kKernels; }

}  // namespace bayou::engine
