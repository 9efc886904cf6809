// The actions of ALTER TABLE that change a table's definition.

#pragma once

#include <string>

#include "commands/session/context.h"
#include "commands/write/table_write.h"
#include "delta/transaction.h"
#include "sql/syntax/statement.h"

namespace bayou::commands {

// One ALTER TABLE in progress. An action edits `spec`, and then commits or returns.
class Alteration {
 public:
  Alteration(OpenTable table, Context& context);

  Context& context() const { return context_; }
  const OpenTable& table() const { return write_.table(); }
  const delta::Definition& before() const { return table().definition(); }
  delta::Transaction& transaction() { return write_.transaction(); }

  // The FROM item for the table's rows, under the alias kRow. The commit then depends on all rows.
  std::string ScanRows();
  // How many rows meet `condition`, which is DuckDB SQL over kRow.
  int64_t CountRows(const std::string& condition);
  static constexpr char kRow[] = "stored_row";

  // Checks `spec`, and returns what the table is to be.
  const delta::Definition& Apply();
  // Commits what was last applied.
  delta::SnapshotPtr Commit(std::string operation, delta::TextMap parameters);
  // The same for a commit that is not the statement's last.
  delta::SnapshotPtr CommitStep(std::string operation, delta::TextMap parameters);

  delta::TableSpec spec;

 private:
  Context& context_;
  TableWrite write_;
};

void Alter(const ast::AddColumns& action, Alteration& alteration);
void Alter(const ast::DropColumns& action, Alteration& alteration);
void Alter(const ast::RenameColumn& action, Alteration& alteration);
void Alter(const ast::AlterColumns& action, Alteration& alteration);
void Alter(const ast::CheckConstraint& action, Alteration& alteration);
void Alter(const ast::DropConstraint& action, Alteration& alteration);
void Alter(const ast::SetProperties& action, Alteration& alteration);
void Alter(const ast::UnsetProperties& action, Alteration& alteration);
void Alter(const ast::ClusterBy& action, Alteration& alteration);
void Alter(const ast::DropFeature& action, Alteration& alteration);

}  // namespace bayou::commands
