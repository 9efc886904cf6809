#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include <gtest/gtest.h>

#include "base/error.h"
#include "base/text.h"
#include "sql/functions/cast.h"
#include "sql/functions/literal.h"
#include "sql/functions/table.h"

namespace bayou::sql {
namespace {

// The checkout, in which or below which the tests run.
std::filesystem::path Root() {
  std::filesystem::path folder = std::filesystem::current_path();
  while (folder.has_relative_path() && !exists(folder / "tests/expressions"))
    folder = folder.parent_path();
  return folder;
}

std::string ReadText(const std::filesystem::path& path) {
  std::stringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

// These are written as syntax, and have no name that could be called.
bool IsSyntax(std::string_view name) {
  const std::set<std::string_view> keywords = {"and",     "or",   "not",  "in",
                                               "between", "case", "when", "div"};
  return !std::isalpha(name[0]) || name.find(' ') != std::string_view::npos ||
         keywords.contains(name);
}

std::string Reference() {
  std::string page = R"(# Functions

Every function that bayou has, with Spark 4's meaning in ANSI mode. Any other name is
`UNRESOLVED_ROUTINE`. [differences.md](differences.md) lists where results can differ from Spark's.

Arguments convert to a parameter's type as in Spark, unless it says `only`. `?` marks an optional
parameter, and `...` any number of them. A function marked \* is not deterministic.

This page is generated: `BAYOU_WRITE_DOCS=1 build/bin/sql_test` writes it from the function table.
)";
  for (const Family& family : AllFamilies()) {
    page += Format("\n## {}\n\n| Function | Parameters |\n|---|---|\n", family.title);
    for (const Function& function : family.functions) {
      std::string line = Format("`{}`{} \t {}", function.name, function.deterministic ? "" : " \\*",
                                function.parameters);
      for (size_t bar = line.find('|'); bar != std::string::npos; bar = line.find('|', bar + 2)) {
        line.insert(bar, "\\");
      }
      std::ranges::replace(line, '\t', '|');
      page += "| " + line + " |\n";
    }
  }
  return page;
}

TEST(FunctionTable, TheReferencePageIsCurrent) {
  const std::filesystem::path page = Root() / "docs/functions.md";
  if (std::getenv("BAYOU_WRITE_DOCS")) std::ofstream(page) << Reference();
  EXPECT_TRUE(ReadText(page) == Reference()) << "Run BAYOU_WRITE_DOCS=1 build/bin/sql_test";
}

TEST(FunctionTable, NoNameIsListedTwice) {
  std::set<std::string_view> names;
  for (const Family& family : AllFamilies()) {
    for (const Function& function : family.functions) {
      EXPECT_TRUE(names.insert(function.name).second) << function.name;
    }
  }
}

TEST(FunctionTable, EveryFunctionHasAnAnswerRecordedFromSpark) {
  std::set<std::string> called;
  for (const auto& file : std::filesystem::directory_iterator(Root() / "tests/expressions")) {
    std::ifstream lines(file.path());
    for (std::string line; std::getline(lines, line);) {
      if (line.find("\terror") != std::string::npos) continue;
      std::string word;
      for (const unsigned char c : line.substr(0, line.find('\t'))) {
        if (c == '(') called.insert(word);
        word = std::isalnum(c) || c == '_' ? word + static_cast<char>(c) : "";
      }
    }
  }
  for (const Family& family : AllFamilies()) {
    for (const Function& function : family.functions) {
      EXPECT_TRUE(IsSyntax(function.name) || called.contains(std::string(function.name)))
          << function.name;
    }
  }
}

TEST(Comparison, LeavesAColumnWithoutACastWhereAConstantCanYield) {
  Context context;
  const std::pair<DataType, Term> cases[] = {
      {TypeId::kByte, IntegerLiteral(5)},
      {TypeId::kLong, IntegerLiteral(5)},
      {TypeId::kLong, StringLiteral("5")},
      {TypeId::kDouble, NumberLiteral("1.5")},
      {DataType::Decimal(12, 2), IntegerLiteral(100)},
      {DataType::Decimal(12, 2), NumberLiteral("9.5")},
      {TypeId::kDate, StringLiteral("2024-01-05")},
      {TypeId::kTimestamp, StringLiteral("2024-01-05 10:00:00")},
  };
  for (const auto& [type, constant] : cases) {
    const Term column{.sql = "c", .type = type};
    EXPECT_TRUE(Apply("<", {column, constant}, context).sql.starts_with("(c < "))
        << type.ToString();
    EXPECT_TRUE(Apply("in", {column, constant}, context).sql.starts_with("(c IN "))
        << type.ToString();
  }
}

TEST(Condition, KeepsAConjunctionThatDuckDbCanSplit) {
  Context context;
  const Term column{.sql = "c", .type = TypeId::kInteger};
  const Term guard = Apply("<>", {column, IntegerLiteral(0)}, context);
  const Term risky =
      Apply(">", {Apply("/", {IntegerLiteral(1), column}, context), column}, context);
  const Term both = Apply("and", {guard, risky}, context);
  EXPECT_EQ(Condition(both).sql, Format("({} and {})", guard.sql, risky.sql));
}

TEST(Translation, GrowsLinearlyWithNesting) {
  Context context;
  Term term{.sql = "c", .type = TypeId::kInteger};
  for (int depth = 0; depth < 100; ++depth) {
    term = Apply("nullif", {term, IntegerLiteral(depth)}, context);
  }
  EXPECT_LT(term.sql.size(), 100 * 200);
}

}  // namespace
}  // namespace bayou::sql
