// What a stream has committed, as state beside a table.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bayou/script.h"
#include "commands/state/state.h"
#include "streaming/input.h"

namespace bayou::streaming {

// One commit's change to a ledger.
struct Entry {
  enum class Kind {
    kWritten,  // The batch's rows are in this very commit.
    kPlanned,  // A function is about to get the batch.
    kDone,     // That function has returned.
  };

  Kind kind = Kind::kWritten;
  std::vector<Range> ranges;  // One for each input.
  // Tells this commit from any other, so that one comparison shows whether a ledger has moved.
  std::string token;
};

class Ledger {
 public:
  Ledger(const std::string& stream, const std::vector<InputPtr>& inputs,
         std::optional<TransactionId> id);

  // Catches up with `table`, which may have no snapshot. Other copies of the stream may have moved
  // the state on, and RESTORE may have moved it back.
  void Load(const commands::OpenTable& table, Context& context);

  const std::optional<TransactionId>& transaction() const { return id_; }

  // The rest is as of Load and Accept.
  int64_t batch_id() const { return batch_id_; }
  // That of the last entry, or empty.
  std::string token() const { return header_.empty() ? "" : header_.at("token"); }
  const Cursor& cursor(size_t input) const { return cursors_[input]; }
  // The batch that was planned and is not done, if there is one.
  const std::optional<std::vector<Range>>& planned() const { return planned_; }
  // Whether the table holds the stream's txnVersion.
  bool has_version() const { return has_version_; }
  // Whether other writers have made many commits since the last entry. Load reads all of those, so
  // an idle stream should add an entry.
  bool is_buried() const;

  // Whether `table` still agrees, so that an entry may follow.
  bool IsCurrent(const commands::OpenTable& table, delta::Transaction& transaction,
                 Context& context) const;
  // Adds `entry` to a commit that is about to be made.
  void Write(const Entry& entry, commands::TableWrite& write) const;
  // Says that the commit was made.
  void Accept(const Entry& entry);

 private:
  commands::state::Header HeaderAfter(const Entry& entry) const;
  void Adopt(commands::state::Header header, const commands::OpenTable& table, Context& context);
  void ReadHeader(const commands::state::Header& header);
  void ReadFiles(const commands::OpenTable& table, Context& context);

  const std::string name_;
  std::string kinds_;  // Of the inputs.
  const std::optional<TransactionId> id_;
  commands::state::Header header_;
  int64_t batch_id_ = 0;
  std::vector<Cursor> cursors_;
  std::optional<std::vector<Range>> planned_;
  bool has_version_ = false;
  delta::SnapshotPtr loaded_;
  // The version of the table in which Load first saw `header_`.
  std::optional<int64_t> header_version_;
};

}  // namespace bayou::streaming
