// Rewrites the parts of Java's regular expressions that PCRE2 lacks or reads differently.

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/error.h"
#include "base/text_cursor.h"
#include "base/unicode.h"
#include "engine/kernels/regex.h"

namespace bayou::engine {
namespace {

// What each property stands for inside a class.
constexpr std::pair<std::string_view, std::string_view> kProperties[] = {
    {"Lower", "[:lower:]"},
    {"Upper", "[:upper:]"},
    {"ASCII", "[:ascii:]"},
    {"Alpha", "[:alpha:]"},
    {"Digit", "[:digit:]"},
    {"Alnum", "[:alnum:]"},
    {"Punct", "[:punct:]"},
    {"Graph", "[:graph:]"},
    {"Print", "[:print:]"},
    {"Blank", "[:blank:]"},
    {"Cntrl", "[:cntrl:]"},
    {"XDigit", "[:xdigit:]"},
    {"Space", "[:space:]"},
    {"IsLetter", "\\p{L}"},
    {"IsDigit", "\\p{Nd}"},
    {"IsPunctuation", "\\p{P}"},
    {"IsControl", "\\p{Cc}"},
    {"javaLetter", "\\p{L}"},
    {"javaDigit", "\\p{Nd}"},
    {"javaLowerCase", "\\p{Ll}"},
    {"javaUpperCase", "\\p{Lu}"},
    {"InBasicLatin", "[:ascii:]"},
    {"InCombiningDiacriticalMarks", "\\x{300}-\\x{36f}"},
};

class Translator {
 public:
  explicit Translator(std::string_view pattern) : pattern_(pattern), cursor_(pattern) {}

  std::string Translate() {
    std::string body;
    while (!cursor_.AtEnd())
      body += NextPiece();
    // Java's lines also end at CR, CR LF, U+0085, U+2028 and U+2029.
    return (unicode_classes_ ? "(*UCP)(*ANY)" : "(*ANY)") + body;
  }

 private:
  [[noreturn]] void Invalid(std::string_view problem) const {
    Fail("INVALID_PARAMETER_VALUE.PATTERN", "The regular expression '{}' is invalid: {}.", pattern_,
         problem);
  }

  std::string NextPiece() {
    if (cursor_.Take('\\')) return Escape(false);
    if (cursor_.Take('[')) return Class(1);
    if (cursor_.Take("(?")) return "(?" + Flags();
    if (cursor_.Take("(*")) Invalid("nothing comes before '*'");
    if (cursor_.Take('{')) {
      if (!IsDigit(cursor_.Peek())) Invalid("'{' starts no repetition");
      return "{";
    }
    const std::string_view character = cursor_.TakeBytes(SkipCharacters(cursor_.rest(), 1));
    // Without the flag u, Java ignores the case of ASCII letters only.
    return character.size() == 1 || unicode_case_ ? std::string(character)
                                                  : Format("(?-i:{})", character);
  }

  // PCRE2 lacks the flags u and d, and has another meaning for U.
  std::string Flags() {
    std::string flags;
    for (const char flag : cursor_.TakeWhile("idmsuxU-")) {
      unicode_classes_ |= flag == 'U';
      unicode_case_ |= flag == 'U' || flag == 'u';
      if (flag != 'u' && flag != 'U' && flag != 'd') flags += flag;
    }
    return flags;
  }

  std::string Escape(bool in_class) {
    if (cursor_.AtEnd()) Invalid("it ends in a backslash");
    const char letter = cursor_.TakeBytes(1)[0];
    switch (letter) {
      case 'Q':
        return Quotation();
      case 'u':
        return CodePoint();
      case 'p':
      case 'P':
        return Property(letter == 'P', in_class);
      case '0':
        return Format("\\o{{{}}}", cursor_.TakeWhile("01234567"));
      default:
        if (std::string_view("CFgIJKLlMmOoqTUYy").find(letter) != std::string_view::npos) {
          Invalid(Format("\\{} is not an escape", letter));
        }
        return {'\\', letter};
    }
  }

  std::string Quotation() {
    const std::string_view quoted = cursor_.TakeBytes(cursor_.rest().find("\\E"));
    cursor_.Take("\\E");
    return Format("\\Q{}\\E", quoted);
  }

  uint32_t CodeUnit() {
    const std::string_view digits = cursor_.TakeBytes(4);
    uint32_t unit = 0;
    if (digits.size() != 4 ||
        std::from_chars(digits.begin(), digits.end(), unit, 16).ptr != digits.end()) {
      Invalid("\\u needs four hexadecimal digits");
    }
    return unit;
  }

  std::string CodePoint() {
    uint32_t point = CodeUnit();
    if (point >> 10 == 0x36 && cursor_.Take("\\u")) {
      point = 0x10000 + ((point & 0x3ff) << 10 | (CodeUnit() & 0x3ff));
    }
    return Format("\\x{{{:x}}}", point);
  }

  std::string Property(bool negated, bool in_class) {
    std::string_view name = cursor_.Take('{') ? cursor_.TakeUntil("}") : cursor_.TakeBytes(1);
    cursor_.Take('}');
    const auto* known =
        std::ranges::find(kProperties, name, [](const auto& entry) { return entry.first; });
    if (known == std::end(kProperties)) {
      if (name.starts_with("Is")) name.remove_prefix(2);
      if (name.starts_with("In") || name.starts_with("java")) {
        Fail("UNSUPPORTED_REGULAR_EXPRESSION", "The property \\p{{{}}} is not supported.", name);
      }
      return Format("\\{}{{{}}}", negated ? 'P' : 'p', name);
    }
    if (in_class && !negated) return std::string(known->second);
    return Format("[{}{}]", negated ? "^" : "", known->second);
  }

  // The members of a class up to "]" or "&&", as an expression that matches one of them.
  std::string Members(int depth, bool first) {
    std::string plain;
    std::string nested;
    for (; first || (cursor_.Peek() != ']' && !cursor_.rest().starts_with("&&")); first = false) {
      if (cursor_.AtEnd()) Invalid("a character class is not closed");
      std::string member = cursor_.Take('[')    ? Class(depth + 1)
                           : cursor_.Take('\\') ? Escape(true)
                                                : std::string(cursor_.TakeBytes(1));
      // Java reads a hyphen after a class such as \w as itself.
      const bool is_set = member.starts_with("[:") ||
                          (member[0] == '\\' && std::string_view("dDsSwWhHvVpP").find(member[1]) !=
                                                    std::string_view::npos);
      if (is_set && cursor_.Take('-')) member += "\\-";
      if (member.size() > 1 && !is_set && (member[0] == '[' || member[0] == '(')) {
        nested += "|" + member;
      } else {
        plain += member.size() == 1 &&
                         std::string_view("]^:.=").find(member[0]) != std::string_view::npos
                     ? "\\" + member
                     : member;
      }
    }
    if (nested.empty()) return plain.empty() ? "" : "[" + plain + "]";
    return "(?:" + (plain.empty() ? nested.substr(1) : "[" + plain + "]" + nested) + ")";
  }

  // After the opening bracket. Intersections become lookaheads.
  std::string Class(int depth) {
    constexpr int kDeepest = 100;
    if (depth > kDeepest) Invalid("its character classes nest too deeply");
    const bool negated = cursor_.Take('^');
    std::string set = Members(depth, true);
    while (cursor_.Take("&&")) {
      const std::string other = Members(depth, false);
      if (!other.empty()) set = Format("(?:(?={}){})", set, other);
    }
    cursor_.Take(']');
    if (!negated) return set;
    return set[0] == '[' ? "[^" + set.substr(1) : Format("(?:(?!{})(?s:.))", set);
  }

  std::string_view pattern_;
  TextCursor cursor_;
  bool unicode_classes_ = false;
  bool unicode_case_ = false;
};

}  // namespace

std::string TranslateJavaPattern(std::string_view pattern) {
  return Translator(pattern).Translate();
}

}  // namespace bayou::engine
