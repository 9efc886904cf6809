// Failures of code that decodes bytes without knowing which file they came from.

#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace bayou::parquet {

// Never leaves this layer: NamingFile turns it into an Error.
class FileFault : public std::runtime_error {
 public:
  enum class Kind { kDamage, kUnsupported, kTypeMismatch, kAncientTime };

  FileFault(Kind kind, const std::string& what) : std::runtime_error(what), kind_(kind) {}

  Kind kind() const { return kind_; }
  [[noreturn]] void Raise(std::string_view path) const;

 private:
  Kind kind_;
};

[[noreturn]] void FailDamaged(const char* what);
// `feature` completes "it uses ...".
[[noreturn]] void FailUnsupported(std::string_view feature);

inline void Expect(bool condition, const char* otherwise) {
  if (!condition) [[unlikely]] {
    FailDamaged(otherwise);
  }
}

template <typename Action>
auto NamingFile(std::string_view path, Action action) {
  try {
    return action();
  } catch (const FileFault& fault) {
    fault.Raise(path);
  }
}

}  // namespace bayou::parquet
