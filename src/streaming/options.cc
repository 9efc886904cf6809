#include "streaming/options.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "commands/session/settings.h"

namespace bayou::streaming {

Options::Options(const std::map<std::string, std::string>& given) : left_(given) {}

std::optional<std::string> Options::Take(std::string_view name) {
  const auto found =
      std::ranges::find_if(left_, [&](const auto& option) { return SameName(option.first, name); });
  if (found == left_.end()) return std::nullopt;
  return std::move(left_.extract(found).mapped());
}

bool Options::TakeBoolean(std::string_view name, bool otherwise) {
  const std::optional<std::string> text = Take(name);
  return text ? commands::ParseBoolean(name, *text) : otherwise;
}

std::optional<int64_t> Options::TakeCount(std::string_view name) {
  const std::optional<std::string> text = Take(name);
  if (!text) return std::nullopt;
  const int64_t count = commands::ParseWholeNumber(name, *text);
  if (count <= 0) Fail("DELTA_ILLEGAL_OPTION", "{} must be above 0, not {}.", name, count);
  return count;
}

std::map<std::string, std::string> Options::TakeAll(std::string_view prefix) {
  std::map<std::string, std::string> taken;
  for (auto option = left_.begin(); option != left_.end();) {
    const auto current = option++;
    if (ToLower(current->first).starts_with(prefix)) taken.insert(left_.extract(current));
  }
  return taken;
}

sql::ast::Options Options::rest() const {
  sql::ast::Options options;
  for (const auto& [key, value] : left_) {
    options[ToLower(key)] = value;
  }
  return options;
}

void Options::RefuseRest(std::string_view owner) const {
  if (left_.empty()) return;
  Fail("UNSUPPORTED_FEATURE.OPTION", "bayou lacks the option {} for {}.", left_.begin()->first,
       owner);
}

FileBudget::FileBudget(Options& options, int64_t default_files) {
  const std::optional<std::string> bytes = options.Take("maxBytesPerTrigger");
  if (bytes) bytes_ = commands::ParseByteSize("maxBytesPerTrigger", *bytes);
  files_ = options.TakeCount("maxFilesPerTrigger").value_or(bytes ? INT64_MAX : default_files);
}

FileBudget FileBudget::For(Extent extent) const {
  FileBudget budget = *this;
  if (extent == Extent::kEverything || extent == Extent::kNumbered) {
    budget.files_ = budget.bytes_ = INT64_MAX;
  }
  return budget;
}

void FileBudget::Spend(int64_t file_size) {
  --files_;
  bytes_ -= std::clamp<int64_t>(file_size, 0, std::max<int64_t>(bytes_, 0));
}

}  // namespace bayou::streaming
