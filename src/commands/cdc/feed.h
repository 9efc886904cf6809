#pragma once

#include <string>

#include "commands/cdc/shape.h"

namespace bayou::commands::cdc {

// The source of APPLY CHANGES, as events.
class Feed {
 public:
  // The columns of Events. Those of the shape follow.
  static constexpr size_t kKind = 0;
  static constexpr size_t kSequence = 1;
  static constexpr size_t kFirstValue = 2;

  // Finds the mistakes in `statement` that do not depend on the table.
  Feed(const ast::ApplyChanges& statement, Context& context);

  // The source's columns that are to be stored.
  const Schema& columns() const { return columns_; }
  const DataType& sequence_type() const { return sequence_.type; }

  // Creates the table, or gives it the columns that it lacks.
  void PrepareTable(TableWrite& write) const;

  // A FROM item with the values as the table would store them. With `is_read_again`, it gives the
  // same rows each time.
  std::string Events(const Shape& shape, const delta::Definition& table, bool is_read_again) const;

 private:
  sql::Term Analyze(const ast::WrittenExpression& expression) const;
  void CheckKeys() const;
  std::string ChooseKind() const;
  bool evolves() const;

  const ast::ApplyChanges& statement_;
  Context& context_;
  sql::AnalyzedQuery source_;
  Schema columns_;
  sql::Term sequence_;
  std::string kind_;
  std::string filter_;
};

}  // namespace bayou::commands::cdc
