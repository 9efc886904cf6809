#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "engine/text/text_format.h"
#include "store/object_store.h"

namespace bayou::commands {

// The records that a COPY INTO could not read, as lines of JSON in a new file. That file exists
// only if there are any, and stays only if the write that owns `upload` commits.
class RejectsFile {
 public:
  RejectsFile(const std::string& folder, store::Upload& upload);

  // Thread-safe.
  void Add(const engine::BadRecord& record);
  void Close();

  const std::string& path() const { return path_; }
  int64_t count() const { return count_; }

 private:
  void Flush();

  std::string path_;
  store::Upload& upload_;
  std::mutex mutex_;
  std::unique_ptr<store::OutputFile> file_;
  std::string lines_;
  int64_t count_ = 0;
};

}  // namespace bayou::commands
