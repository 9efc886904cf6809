#include "engine/kernels/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/error.h"
#include "base/unicode.h"

namespace bayou::engine {
namespace {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

PCRE2_SPTR Bytes(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

std::string ErrorText(int code) {
  PCRE2_UCHAR text[256];
  pcre2_get_error_message(code, text, sizeof(text));
  return reinterpret_cast<const char*>(text);
}

}  // namespace

struct Regex::Compiled {
  Owned<pcre2_code> code{nullptr, pcre2_code_free};
  Owned<pcre2_match_data> match{nullptr, pcre2_match_data_free};

  const size_t* offsets() const { return pcre2_get_ovector_pointer(match.get()); }
};

Regex::Regex(std::string_view pattern) : compiled_(std::make_unique<Compiled>()) {
  const std::string translated = TranslateJavaPattern(pattern);
  int error = 0;
  size_t position = 0;
  compiled_->code.reset(pcre2_compile(Bytes(translated), translated.size(),
                                      PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C,
                                      &error, &position, nullptr));
  if (!compiled_->code) {
    Fail("INVALID_PARAMETER_VALUE.PATTERN", "The regular expression '{}' is invalid: {}.", pattern,
         ErrorText(error));
  }
  // Where machine code is not allowed, the interpreter runs instead.
  pcre2_jit_compile(compiled_->code.get(), PCRE2_JIT_COMPLETE);
  compiled_->match.reset(pcre2_match_data_create_from_pattern(compiled_->code.get(), nullptr));
  if (!compiled_->match) throw std::bad_alloc();
}

Regex::Regex(Regex&&) noexcept = default;
Regex::~Regex() = default;

size_t Regex::group_count() const { return pcre2_get_ovector_count(compiled_->match.get()) - 1; }

std::optional<size_t> Regex::FindGroup(std::string_view name) const {
  const std::string terminated(name);
  const int number = pcre2_substring_number_from_name(compiled_->code.get(), Bytes(terminated));
  return number < 0 ? std::nullopt : std::optional<size_t>(number);
}

void Regex::Start(std::string_view text) {
  text_ = text;
  offset_ = 0;
}

bool Regex::Next() {
  if (offset_ > text_.size()) return false;
  const auto match = [&](uint32_t options) {
    return pcre2_match(compiled_->code.get(), Bytes(text_), text_.size(), offset_, options,
                       compiled_->match.get(), nullptr);
  };
  int status = match(0);
  if (status == PCRE2_ERROR_JIT_STACKLIMIT) status = match(PCRE2_NO_JIT);
  if (status == PCRE2_ERROR_NOMATCH) return false;
  if (status < 0) {
    Fail("UNSUPPORTED_REGULAR_EXPRESSION",
         "A regular expression backtracks too much ({}). Avoid repetitions inside repetitions.",
         ErrorText(status));
  }

  // As in Java, the search after an empty match starts one character later.
  offset_ = match_end();
  if (match_start() == offset_)
    offset_ += std::max<size_t>(SkipCharacters(text_.substr(offset_), 1), 1);
  return true;
}

std::string_view Regex::Group(size_t number) const {
  const size_t* offsets = compiled_->offsets() + 2 * number;
  return offsets[0] == PCRE2_UNSET ? "" : text_.substr(offsets[0], offsets[1] - offsets[0]);
}

size_t Regex::match_start() const { return compiled_->offsets()[0]; }
size_t Regex::match_end() const { return compiled_->offsets()[1]; }

}  // namespace bayou::engine
