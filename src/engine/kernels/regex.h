#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace bayou::engine {

// One of Java's regular expressions, on PCRE2. It keeps its last match, so it serves one thread.
class Regex {
 public:
  // Throws INVALID_PARAMETER_VALUE.PATTERN.
  explicit Regex(std::string_view pattern);
  Regex(Regex&&) noexcept;
  ~Regex();

  size_t group_count() const;
  std::optional<size_t> FindGroup(std::string_view name) const;

  // Starts a search of `text`. Each Next() then finds one more match.
  void Start(std::string_view text);
  bool Next();

  // Of the last match. A group that took no part in it is empty.
  std::string_view Group(size_t number) const;
  size_t match_start() const;
  size_t match_end() const;

 private:
  struct Compiled;

  std::unique_ptr<Compiled> compiled_;
  std::string_view text_;
  size_t offset_ = 0;
};

// The PCRE2 pattern that means what `pattern` means in Java.
std::string TranslateJavaPattern(std::string_view pattern);

}  // namespace bayou::engine
