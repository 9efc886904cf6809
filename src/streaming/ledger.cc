// The state's header holds the next batch's id, and under "<input>.at." each input's offset. A
// planned batch adds "<input>.from." and "<input>.to.". The state's rows are the files seen.

#include "streaming/ledger.h"

#include <utility>

#include "base/error.h"

namespace bayou::streaming {
namespace {

using commands::state::Header;

constexpr char kFormatVersion[] = "1";
constexpr int64_t kMaxCommitsOnTop = 100;

enum FileColumn : size_t { kPath, kInput, kSize, kBatch };

commands::state::Layout FileLayout() {
  return {.schema = {{"path", TypeId::kString},
                     {"input", TypeId::kLong},
                     {"size", TypeId::kLong},
                     {"batch", TypeId::kLong}},
          .key_columns = 2};
}

Offset GetOffset(const Header& header, size_t input, std::string_view role) {
  const std::string prefix = Format("{}.{}.", input, role);
  Offset offset;
  for (const auto& [key, value] : header) {
    if (key.starts_with(prefix)) offset[key.substr(prefix.size())] = value;
  }
  return offset;
}

void PutOffset(const Offset& offset, size_t input, std::string_view role, Header& header) {
  for (const auto& [key, value] : offset) {
    header[Format("{}.{}.{}", input, role, key)] = value;
  }
}

}  // namespace

Ledger::Ledger(const std::string& stream, const std::vector<InputPtr>& inputs,
               std::optional<TransactionId> id)
    : name_("stream:" + stream), id_(std::move(id)), cursors_(inputs.size()) {
  for (const InputPtr& input : inputs) {
    kinds_ += (kinds_.empty() ? "" : ", ") + input->kind();
  }
}

void Ledger::Load(const commands::OpenTable& table, Context& context) {
  const auto stored =
      id_ && table.snapshot ? table.snapshot->FindTransaction(id_->app_id) : std::nullopt;
  has_version_ = stored && stored->version >= id_->version;
  if (has_version_ || (loaded_ && loaded_ == table.snapshot)) return;

  Header header = commands::state::ReadHeader(table, name_, context);
  if (header != header_) Adopt(std::move(header), table, context);
  loaded_ = table.snapshot;
  if (loaded_ && !header_version_) header_version_ = loaded_->version();
}

bool Ledger::is_buried() const {
  return !header_.empty() && loaded_ && header_version_ &&
         loaded_->version() - *header_version_ > kMaxCommitsOnTop;
}

void Ledger::Adopt(Header header, const commands::OpenTable& table, Context& context) {
  if (!header.empty() && header["format"] != kFormatVersion) {
    Fail("UNSUPPORTED_FEATURE", "The state '{}' of {} needs a newer bayou.", name_,
         table.place.ToString());
  }
  if (!header.empty() && header["inputs"] != kinds_) {
    Fail(
        "STREAM_INPUT_CHANGED",
        "The '{}' has been reading from ({}), and now reads from ({}). Give the new stream its own "
        "checkpointLocation or txnAppId.",
        name_, header["inputs"], kinds_);
  }
  ReadHeader(header);
  ReadFiles(table, context);
}

void Ledger::ReadHeader(const Header& header) {
  header_ = header;
  loaded_.reset();
  header_version_.reset();
  batch_id_ = header.empty() ? 0 : NumberIn(header, "batch");
  planned_.reset();
  if (header.contains("planned")) planned_.emplace();
  for (size_t i = 0; i < cursors_.size(); ++i) {
    cursors_[i].offset = GetOffset(header, i, "at");
    if (planned_) planned_->push_back({GetOffset(header, i, "from"), GetOffset(header, i, "to")});
  }
}

void Ledger::ReadFiles(const commands::OpenTable& table, Context& context) {
  for (Cursor& cursor : cursors_) {
    cursor.seen_files.clear();
  }
  if (header_.empty()) return;
  commands::TableWrite unused(context, table);
  commands::state::State state(unused, name_);
  if (!state.has_rows()) return;

  state.SetLayout(FileLayout());
  const Batch files =
      context.Fetch(Format("SELECT * FROM {} ORDER BY c0", state.Scan()), FileLayout().schema);
  for (size_t row = 0; row < files.size; ++row) {
    const auto number = [&](FileColumn column) {
      return std::get<int64_t>(files.columns[column].ValueAt(row));
    };
    std::string path(files.columns[kPath].StringAt(row));
    if (planned_ && number(kBatch) == batch_id_) {
      planned_->at(number(kInput)).new_files.push_back({std::move(path), number(kSize)});
    } else {
      cursors_.at(number(kInput)).seen_files.insert(std::move(path));
    }
  }
}

bool Ledger::IsCurrent(const commands::OpenTable& table, delta::Transaction& transaction,
                       Context& context) const {
  if (id_ && transaction.ReadTransactionVersion(id_->app_id) >= id_->version) return false;
  return commands::state::ReadHeader(table, name_, context) == header_;
}

Header Ledger::HeaderAfter(const Entry& entry) const {
  const bool is_plan = entry.kind == Entry::Kind::kPlanned;
  Header header = {{"format", kFormatVersion},
                   {"inputs", kinds_},
                   {"token", entry.token},
                   {"batch", std::to_string(batch_id_ + (is_plan ? 0 : 1))}};
  if (is_plan) header["planned"] = "true";
  for (size_t i = 0; i < entry.ranges.size(); ++i) {
    const Range& range = entry.ranges[i];
    PutOffset(is_plan ? cursors_[i].offset : range.end, i, "at", header);
    if (!is_plan) continue;
    PutOffset(range.start, i, "from", header);
    PutOffset(range.end, i, "to", header);
  }
  return header;
}

void Ledger::Write(const Entry& entry, commands::TableWrite& write) const {
  commands::state::State state(write, name_);
  state.SetHeader(HeaderAfter(entry));
  state.SetLayout(FileLayout());

  commands::Rows files(state.layout().schema);
  for (size_t i = 0; i < entry.ranges.size() && entry.kind != Entry::Kind::kDone; ++i) {
    for (const commands::ListedFile& file : entry.ranges[i].new_files) {
      files.Add({file.path, static_cast<int64_t>(i), file.size, batch_id_});
    }
  }
  state.Put(std::move(files.batch));
  state.Save();
  if (id_ && entry.kind != Entry::Kind::kPlanned) {
    write.transaction().SetTransactionVersion(id_->app_id, id_->version);
  }
}

void Ledger::Accept(const Entry& entry) {
  ReadHeader(HeaderAfter(entry));
  if (planned_) {
    planned_ = entry.ranges;
    return;
  }
  for (size_t i = 0; i < entry.ranges.size(); ++i) {
    for (const commands::ListedFile& file : entry.ranges[i].new_files) {
      cursors_[i].seen_files.insert(file.path);
    }
  }
}

}  // namespace bayou::streaming
