// Where the records of a JSON file start and end.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/kernels/json_tree.h"
#include "engine/text/blocks.h"
#include "engine/text/text_file.h"

namespace bayou::engine {

// A record is a line. With multiLine it is a value, or an element of an array that holds them all,
// so that a file of any size is read in blocks.
class JsonFile final : public TextFile {
 public:
  JsonFile(const BlockReader& blocks, const TextFormat& format, const Schema& schema);

  size_t WholeRecords(std::string_view text) const override;
  void CheckEnd(std::string_view text) const override;
  std::unique_ptr<BlockDecoder> MakeDecoder() const override;

  // Removes the next record from `text`. Empty at its end.
  std::string_view TakeRecord(std::string_view& text) const;

  const std::string& path() const { return path_; }
  const TextFormat& format() const { return format_; }
  const Schema& schema() const { return schema_; }
  bool is_multi_line() const { return is_multi_line_; }

 private:
  std::string path_;
  const TextFormat& format_;
  const Schema& schema_;
  bool is_array_ = false;
  bool is_multi_line_ = false;
};

// For one thread.
class JsonRecordParser {
 public:
  explicit JsonRecordParser(const TextFormat& format) : is_careful_(format.is_careful()) {}

  // The record's object, or those of its array. Nothing if it is anything else. They last until
  // the next call.
  std::optional<std::span<const Json>> Parse(std::string_view record);

 private:
  bool is_careful_;
  JsonParser standard_{JsonParser::Syntax::kStandard};
  JsonParser relaxed_{JsonParser::Syntax::kRelaxedNumbers};
};

}  // namespace bayou::engine
