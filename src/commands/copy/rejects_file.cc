#include "commands/copy/rejects_file.h"

#include "base/error.h"
#include "base/json_writer.h"
#include "base/text.h"

namespace bayou::commands {
namespace {

constexpr size_t kFlushBytes = 1 << 20;

}  // namespace

RejectsFile::RejectsFile(const std::string& folder, store::Upload& upload)
    : path_(Format("{}/rejects-{}.json", folder, RandomUuid())), upload_(upload) {}

void RejectsFile::Add(const engine::BadRecord& record) {
  JsonWriter json;
  json.BeginObject().Key("path").String(record.path).Key("line").Integer(record.line);
  if (!record.column.empty()) json.Key("column").String(record.column);
  json.Key("reason").String(record.reason).Key("record").String(record.text).EndObject();

  const std::lock_guard lock(mutex_);
  lines_ += json.Finish() + "\n";
  ++count_;
  if (lines_.size() >= kFlushBytes) Flush();
}

void RejectsFile::Close() {
  if (count_ == 0) return;
  Flush();
  file_->Close();
}

void RejectsFile::Flush() {
  if (!file_) file_ = upload_.Create(path_);
  file_->Append(AsBytes(lines_));
  lines_.clear();
}

}  // namespace bayou::commands
