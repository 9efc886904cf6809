// State beside a table: what a pipeline must remember for a rerun to be safe. It commits atomically
// with the table's rows, and other engines do not see it. docs/state.md has its format and rules.
//
//   state::State loaded(write, "copy-into");
//   loaded.SetLayout({{{"path", TypeId::kString}, {"size", TypeId::kLong}}});
//   const Batch known = loaded.Find(paths);
//   ... write the rows of the other files ...
//   loaded.Put(new_files);
//   loaded.Save();
//   write.Commit(...);

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "commands/state/lineage.h"
#include "commands/write/table_write.h"

namespace bayou::commands::state {

// One state, as one write reads and changes it. Of two writes that open the same state, only one
// can change it: the other meets a delta::Conflict, and runs again. States of different names
// never conflict, and one write may have several.
class State {
 public:
  // `name` is any UTF-8 text: "copy-into", "stream:orders". The table need not exist yet. A state
  // that was never saved, or that went back to nothing with its table, is empty. Fails with
  // STATE_OUT_OF_STEP if the state may no longer describe the table's rows.
  State(TableWrite& write, const std::string& name);

  // The stored one, until SetHeader.
  const Header& header() const { return manifest_.header; }
  void SetHeader(Header header);

  // The stored one, until SetLayout. Set it before reading or putting rows.
  const Layout& layout() const { return manifest_.layout; }
  void SetLayout(Layout layout) { manifest_.layout = std::move(layout); }

  // These read the stored rows, without those of Put.
  bool has_rows() const { return !manifest_.layers.empty(); }
  // The limit of EXPIRE STATE, as one value of the ageing column's type. Input from before it may
  // have been seen and forgotten.
  std::optional<Column> horizon() const;
  // A FROM item for all rows, with the columns c0, c1, ...
  std::string Scan();
  // A FROM item that joins the rows with `probes`, on the first `key_count` columns of both. The
  // probes' columns follow as p0, p1, ... For a few probes, only a few row groups are read.
  std::string Join(const std::shared_ptr<const engine::Source>& probes, size_t key_count);
  // The rows of `keys`, which has the key columns and no key twice. In no order.
  Batch Find(Batch keys);

  // `rows` have the layout's columns. They replace all earlier rows of their keys.
  void Put(Batch rows);
  void Put(std::shared_ptr<const engine::Source> rows);
  // Forgets the stored rows. What was made by Scan or Join before still reads them.
  void DropRows();
  // Forgets what is before `limit`, which has the ageing column's type, and moves the horizon.
  void Expire(const sql::Term& limit);

  // Joins the changes to the write, which then makes a version even if it changes no row. It does
  // nothing if there are none. Call it once, after the last row is written and before Commit.
  void Save();

 private:
  TableWrite& write_;
  StateFolder folder_;
  Manifest manifest_;
  std::vector<std::shared_ptr<const engine::Source>> pending_;
  bool is_changed_ = false;
};

// The header alone, without a write. It fails as State does. `table` need not exist.
Header ReadHeader(const OpenTable& table, const std::string& name, Context& context);

}  // namespace bayou::commands::state
