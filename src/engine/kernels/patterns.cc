// LIKE, and the functions of regular expressions.

#include "base/text_cursor.h"
#include "base/unicode.h"
#include "engine/kernels/regex.h"
#include "engine/kernels/row.h"

namespace bayou::engine {
namespace {

// These stand in a LIKE pattern for its wildcards. No character has their numbers.
constexpr char32_t kAnyOne = 0x110000;
constexpr char32_t kAnyRun = 0x110001;

std::u32string ParseLikePattern(std::string_view pattern, std::string_view escape) {
  const char32_t escape_character = TakeCharacter(escape);
  std::u32string parsed;
  for (std::string_view rest = pattern; !rest.empty();) {
    char32_t character = TakeCharacter(rest);
    if (character != escape_character) {
      parsed += character == U'_' ? kAnyOne : character == U'%' ? kAnyRun : character;
      continue;
    }
    if (rest.empty())
      Fail("INVALID_FORMAT.ESC_AT_THE_END", "The pattern '{}' ends in its escape.", pattern);
    character = TakeCharacter(rest);
    if (character != U'_' && character != U'%' && character != escape_character) {
      Fail("INVALID_FORMAT.ESC_IN_THE_MIDDLE",
           "In the pattern '{}', only '_', '%' or itself may follow the escape.", pattern);
    }
    parsed += character;
  }
  return parsed;
}

// On a mismatch, the last '%' takes one more character. Earlier ones never need to.
bool MatchesLike(std::string_view text, std::u32string_view pattern) {
  std::optional<std::pair<std::string_view, std::u32string_view>> retry;
  while (!text.empty()) {
    if (pattern.starts_with(kAnyRun)) {
      pattern.remove_prefix(1);
      retry = {text, pattern};
    } else if (const char32_t next = TakeCharacter(text);
               pattern.starts_with(next) || pattern.starts_with(kAnyOne)) {
      pattern.remove_prefix(1);
    } else if (retry) {
      TakeCharacter(retry->first);
      std::tie(text, pattern) = *retry;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of(kAnyRun) == std::u32string_view::npos;
}

void Like(Row& row) {
  const auto& pattern = row.Prepared<std::u32string>(
      row[1].text(), [&] { return ParseLikePattern(row[1].text(), row[2].text()); });
  row.result().SetInteger(MatchesLike(row[0].text(), pattern));
}

// Starts to search the first argument for the second.
Regex& Search(Row& row) {
  auto& regex = row.Prepared<Regex>(row[1].text());
  regex.Start(row[0].text());
  return regex;
}

std::string_view ChosenGroup(const Row& row, const Regex& regex) {
  const int64_t number = row.size() == 3 ? row[2].integer() : 1;
  if (number < 0 || number > regex.group_count()) {
    Fail("INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX", "The pattern '{}' has no group {}.",
         row[1].text(), number);
  }
  return regex.Group(number);
}

void Finds(Row& row) { row.result().SetInteger(Search(row).Next()); }

void Extract(Row& row) {
  Regex& regex = Search(row);
  row.result().BorrowText(regex.Next() ? ChosenGroup(row, regex) : "");
}

void ExtractAll(Row& row) {
  row.result().StartList();
  for (Regex& regex = Search(row); regex.Next();) {
    row.result().Append().BorrowText(ChosenGroup(row, regex));
  }
}

void Count(Row& row) {
  int64_t count = 0;
  for (Regex& regex = Search(row); regex.Next();) {
    ++count;
  }
  row.result().SetInteger(count);
}

void Position(Row& row) {
  Regex& regex = Search(row);
  const size_t position =
      regex.Next() ? CountCharacters(row[0].text().substr(0, regex.match_start())) + 1 : 0;
  row.result().SetInteger(static_cast<int64_t>(position));
}

void FirstMatch(Row& row) {
  Regex& regex = Search(row);
  if (regex.Next() && !regex.Group(0).empty()) row.result().BorrowText(regex.Group(0));
}

// After a '$': a name in braces, or as many digits as still give a group.
std::optional<size_t> TakeGroupNumber(TextCursor& cursor, const Regex& regex) {
  if (cursor.Take('{')) {
    const std::string_view name = cursor.TakeUntil("}");
    return cursor.Take('}') ? regex.FindGroup(name) : std::nullopt;
  }
  std::optional<size_t> number = cursor.TakeNumber(1, 1);
  if (!number || *number > regex.group_count()) return std::nullopt;
  while (IsDigit(cursor.Peek()) && *number * 10 + (cursor.Peek() - '0') <= regex.group_count()) {
    number = *number * 10 + *cursor.TakeNumber(1, 1);
  }
  return number;
}

void AppendReplacement(std::string_view replacement, const Regex& regex, std::string& text) {
  for (TextCursor cursor(replacement); !cursor.AtEnd();) {
    if (cursor.Take('$')) {
      const std::optional<size_t> number = TakeGroupNumber(cursor, regex);
      if (!number) {
        Fail("INVALID_REGEXP_REPLACE",
             "A '$' of the replacement '{}' names no group. Write \\$ for the sign.", replacement);
      }
      text += regex.Group(*number);
    } else {
      if (cursor.Take('\\') && cursor.AtEnd()) {
        Fail("INVALID_REGEXP_REPLACE", "The replacement '{}' ends in a backslash.", replacement);
      }
      text += cursor.TakeBytes(1);
    }
  }
}

void Replace(Row& row) {
  std::string_view source = row[0].text();
  std::string text;
  Regex& regex = Search(row);
  if (row.size() == 4 && row[3].integer() != 1) {
    if (row[3].integer() < 1)
      Fail("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "Positions count from 1.");
    const size_t offset = SkipCharacters(source, row[3].integer() - 1);
    if (offset == source.size()) return row.result().Copy(row[0]);
    text = source.substr(0, offset);
    source.remove_prefix(offset);
    regex.Start(source);
  }
  size_t done = 0;
  for (; regex.Next(); done = regex.match_end()) {
    text += source.substr(done, regex.match_start() - done);
    AppendReplacement(row[2].text(), regex, text);
  }
  row.result().SetText(text.append(source.substr(done)));
}

// Java's String.split, which keeps empty parts at the end. `limit` counts only if it is positive.
std::vector<std::string_view> SplitAt(Row& row, std::string_view text, std::string_view pattern,
                                      int64_t limit) {
  auto& regex = row.Prepared<Regex>(pattern);
  regex.Start(text);
  std::vector<std::string_view> parts;
  size_t done = 0;
  while (std::ssize(parts) + 1 != limit && regex.Next()) {
    if (regex.match_end() == 0 || (pattern.empty() && regex.match_end() == text.size())) continue;
    parts.push_back(text.substr(done, regex.match_start() - done));
    done = regex.match_end();
  }
  parts.push_back(text.substr(done));
  return parts;
}

void Split(Row& row) {
  row.result().StartList();
  const int64_t limit = row.size() == 3 ? row[2].integer() : 0;
  for (const std::string_view part : SplitAt(row, row[0].text(), row[1].text(), limit)) {
    row.result().Append().BorrowText(part);
  }
}

void StringToMap(Row& row) {
  row.result().StartList();
  for (const std::string_view entry : SplitAt(row, row[0].text(), row[1].text(), 0)) {
    const std::vector<std::string_view> parts = SplitAt(row, entry, row[2].text(), 2);
    const auto [key, value] = row.result().AppendEntry();
    key.BorrowText(parts[0]);
    if (parts.size() == 2) value.BorrowText(parts[1]);
  }
  row.result().CheckKeys();
}

constexpr Kernel kKernels[] = {
    {"like", Like},
    {"rlike", Finds},
    {"regexp_extract", Extract},
    {"regexp_extract_all", ExtractAll},
    {"regexp_count", Count},
    {"regexp_instr", Position},
    {"regexp_substr", FirstMatch},
    {"regexp_replace", Replace},
    {"split", Split},
    {"str_to_map", StringToMap},
};

}  // namespace

Kernels PatternKernels() { return kKernels; }

}  // namespace bayou::engine
