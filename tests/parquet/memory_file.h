#pragma once

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "parquet/file_reader.h"
#include "store/object_store.h"

namespace bayou::testing {

class MemoryInput final : public store::InputFile {
 public:
  explicit MemoryInput(std::string bytes) : bytes_(std::move(bytes)) {}

  const std::string& path() const override { return path_; }
  int64_t size() const override { return std::ssize(bytes_); }
  void ReadAt(int64_t offset, std::span<uint8_t> target) const override {
    if (offset < 0 || offset + std::ssize(target) > size()) throw std::out_of_range("ReadAt");
    std::copy_n(bytes_.begin() + offset, target.size(), target.begin());
  }

 private:
  std::string path_ = "/memory/part.parquet";
  std::string bytes_;
};

// Sets `target` when it is closed.
class MemoryOutput final : public store::OutputFile {
 public:
  explicit MemoryOutput(std::string& target) : target_(target) {}

  int64_t size() const override { return std::ssize(bytes_); }
  void Append(Bytes bytes) override { bytes_.Append(bytes); }
  void AppendFrom(const store::InputFile& source, int64_t offset, int64_t length) override {
    source.ReadAt(offset, {bytes_.Extend(length), static_cast<size_t>(length)});
  }
  void Close() override { target_ = AsText(bytes_.bytes()); }

 private:
  std::string& target_;
  Buffer bytes_;
};

inline parquet::FileReader OpenBytes(
    std::string bytes, parquet::ColumnMatching matching = parquet::ColumnMatching::kByName) {
  return parquet::FileReader(std::make_unique<MemoryInput>(std::move(bytes)), matching);
}

}  // namespace bayou::testing
