#include "commands/copy/copy_read.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/number_text.h"
#include "base/text.h"
#include "commands/write/column_rules.h"
#include "delta/column_metadata.h"

namespace bayou::commands {
namespace {

// Whether it makes a difference that the files lack the column, rather than hold NULL in it.
bool FillsItself(const Field& column) {
  return IsComputed(column) || column.metadata.contains(std::string(delta::kCurrentDefaultKey));
}

// _c0, _c1 and so on.
bool IsNumbered(const Field& column) {
  return column.name.size() > 2 && ToLower(column.name).starts_with("_c") &&
         std::ranges::all_of(column.name.substr(2), IsDigit);
}

// What a select list does with each column of the files.
class ColumnUses {
 public:
  ColumnUses(const ast::Expressions& items, const Schema& table, const Schema& positional) {
    const bool has_star = std::ranges::any_of(items, [](const ast::ExpressionPtr& item) {
      return std::holds_alternative<ast::Star>(item->node);
    });
    for (size_t i = 0; i < items.size(); ++i) {
      const auto* alias = std::get_if<ast::Alias>(&items[i]->node);
      const ast::Expression& value = alias != nullptr ? *alias->operand : *items[i];
      const auto* column = std::get_if<ast::Reference>(&value.node);
      if (const auto* star = std::get_if<ast::Star>(&value.node); star && positional.empty()) {
        AddStar(*star, table);
      } else if (column == nullptr || column->name.size() > 1) {
        AddMentions(value);
      } else if (!positional.empty()) {
        Add(column->name[0], !has_star && i < positional.size() ? &positional[i] : nullptr);
      } else {
        const auto target = FindField(table, alias != nullptr ? alias->names[0] : column->name[0]);
        Add(column->name[0], target ? &table[*target] : nullptr);
      }
    }
  }

  // A column whose one use is to fill a column of the table has its type, and others are void.
  Schema Expected() const {
    Schema expected;
    for (const auto& [name, field] : uses_) {
      expected.push_back(field);
    }
    return expected;
  }

 private:
  void Add(const std::string& name, const Field* target) {
    const auto [entry, is_first] = uses_.try_emplace(FoldName(name));
    entry->second = is_first && target != nullptr ? Field{name, target->type, target->nullable}
                                                  : Field{name, TypeId::kVoid};
  }

  void AddStar(const ast::Star& star, const Schema& table) {
    if (!star.qualifier.empty()) return Add(star.qualifier[0], nullptr);
    for (const Field& column : table) {
      const auto is_named = [&](const ast::Name& name) { return SameName(name[0], column.name); };
      if (std::ranges::none_of(star.except, is_named)) Add(column.name, &column);
    }
  }

  void AddMentions(const ast::Expression& expression) {
    if (const auto* column = std::get_if<ast::Reference>(&expression.node)) {
      Add(column->name[0], nullptr);
    }
    ast::ForEachChild(expression, [&](const ast::Expression& child) { AddMentions(child); });
  }

  std::map<std::string, Field> uses_;
};

}  // namespace

Schema PositionalColumns(const ast::CopyInto& statement, const Schema& table) {
  Schema columns;
  if (statement.by_position) {
    std::ranges::remove_copy_if(table, std::back_inserter(columns), IsComputed);
    if (columns.empty()) Fail("DELTA_EMPTY_DATA", "BY POSITION needs a table with columns.");
  }
  for (const std::string& name : statement.columns) {
    if (FindField(columns, name)) {
      Fail("COLUMN_ALREADY_EXISTS", "The column {} is listed twice.", SpellName(name));
    }
    columns.push_back(table[sql::ResolveAssignmentTarget({name}, {.schema = table})[0]]);
  }
  if (!columns.empty() && statement.format != "csv") {
    Fail("UNSUPPORTED_FEATURE", "BY POSITION and a list of columns are only for CSV.");
  }
  return columns;
}

FileRead PlanCopyRead(const ast::CopyInto& statement, const Schema& table, bool evolves) {
  const Schema positional = PositionalColumns(statement, table);
  const bool selects = !statement.items.empty();
  FileRead read{
      .format = statement.format,
      .options = statement.format_options,
      .reading = engine::Reading::kCareful,
      .expected = selects ? ColumnUses(statement.items, table, positional).Expected() : table};
  if (!positional.empty() && !selects) {
    read.schema = read.expected = positional;
    read.options.emplace("enforceschema", "true");
  } else if (read.format == "csv") {
    // Without a header no name could match, so Databricks' default would only be an error.
    const bool wants_names =
        !read.expected.empty() && std::ranges::none_of(read.expected, IsNumbered);
    if (wants_names && positional.empty()) read.options.emplace("header", "true");
  } else if (read.format == "json" && !selects && !evolves &&
             std::ranges::none_of(table, FillsItself)) {
    // This spares a pass over the files.
    read.schema = table;
    read.wants_all_keys = true;
  }
  return read;
}

}  // namespace bayou::commands
