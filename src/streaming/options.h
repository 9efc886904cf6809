#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "sql/syntax/tree.h"
#include "streaming/input.h"

namespace bayou::streaming {

// The options of a source or a sink. Each is taken once, so that those left over can be refused.
class Options {
 public:
  explicit Options(const std::map<std::string, std::string>& given);

  std::optional<std::string> Take(std::string_view name);
  bool TakeBoolean(std::string_view name, bool otherwise = false);
  // It must be above 0.
  std::optional<int64_t> TakeCount(std::string_view name);
  // Those that start with `prefix`, in their own spelling.
  std::map<std::string, std::string> TakeAll(std::string_view prefix);

  sql::ast::Options rest() const;
  // `owner` completes "bayou lacks the option x for".
  void RefuseRest(std::string_view owner) const;

 private:
  std::map<std::string, std::string> left_;
};

// maxFilesPerTrigger and maxBytesPerTrigger, as what one batch may still take.
class FileBudget {
 public:
  // `default_files` applies if neither option is given.
  FileBudget(Options& options, int64_t default_files);

  FileBudget For(Extent extent) const;

  // As in Spark, the last file may go past the limit of bytes, so that there is always progress.
  bool has_room() const { return files_ > 0 && bytes_ > 0; }
  void Spend(int64_t file_size);

 private:
  int64_t files_ = INT64_MAX;
  int64_t bytes_ = INT64_MAX;
};

}  // namespace bayou::streaming
