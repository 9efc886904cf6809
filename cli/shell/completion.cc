#include "completion.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "columns.h"
#include "sql_text.h"
#include "terminal.h"
#include "text_rows.h"

namespace bayou::cli {
namespace {

using Words = std::vector<std::string>;

constexpr const char* kKeywords =
    "ADD ALL ALTER AND APPLY ARRAY AS ASC BETWEEN BIGINT BINARY BOOLEAN BY CASCADE CASE CAST "
    "CATALOG CHANGES CHECK CLONE CLUSTER COLUMN COLUMNS COMMENT CONSTRAINT CONVERT COPY CREATE "
    "CROSS DATE DECIMAL DEFAULT DELETE DELTA DESC DESCRIBE DETAIL DISTINCT DOUBLE DROP ELSE END "
    "EVOLUTION EXCEPT EXISTS EXPLAIN FALSE FILEFORMAT FROM FULL FUNCTIONS GENERATED GROUP HAVING "
    "HISTORY HOURS IDENTITY IF IN INNER INSERT INT INTERSECT INTERVAL INTO IS JOIN KEYS LATERAL "
    "LEFT LIKE LIMIT LOCATION MAP MATCHED MERGE NOT NULL OF OFFSET ON OPTIMIZE OR ORDER OUTER OVER "
    "OVERWRITE PARTITION PARTITIONED PIVOT PURGE QUALIFY RENAME REORG REPLACE RESET RESTORE RETAIN "
    "RIGHT SCHEMA SCHEMAS SELECT SEQUENCE SET SHALLOW SHOW SOURCE STRING STRUCT TABLE TABLES "
    "TBLPROPERTIES TEMPORARY THEN TIMESTAMP TO TRUE TRUNCATE UNION UPDATE USE USING VACUUM VALUES "
    "VERSION VIEW WHEN WHERE WINDOW WITH ZORDER";

const std::set<std::string> kBeforeTable = {
    "from",      "join",    "into",     "update",    "table",  "using",
    "overwrite", "desc",    "describe", "history",   "detail", "optimize",
    "vacuum",    "restore", "clone",    ".describe", ".diff",  ".history"};

// Before a statement names a table, the columns of this many are offered.
constexpr size_t kGuessedTables = 20;

std::string Lower(std::string text) {
  for (char& c : text) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return text;
}

bool IsLetter(char c) { return c == '_' || (c & 0x80) != 0 || std::isalnum(c) != 0; }

// Names with their dots and backticks, and each other character but white space.
Words SplitWords(std::string_view text) {
  Words words;
  bool in_name = false;
  bool in_backticks = false;
  for (const char c : text) {
    const bool is_name = in_backticks || IsLetter(c) || c == '.' || c == '`';
    if (is_name && in_name) {
      words.back() += c;
    } else if (is_name || std::isspace(c) == 0) {
      words.emplace_back(1, c);
    }
    in_name = is_name;
    if (c == '`') in_backticks = !in_backticks;
  }
  return words;
}

std::string Spell(const std::string& name) {
  const auto is_plain = [](char c) { return IsLetter(c) && (c & 0x80) == 0; };
  return std::ranges::all_of(name, is_plain) ? name : QuotedName(name);
}

// What exists. Whatever cannot be found offers nothing.
class Names {
 public:
  explicit Names(Session& session) : session_(session) {}

  Words Functions() { return List("SHOW FUNCTIONS", 0); }
  Words Schemas() { return List("SHOW SCHEMAS", 0); }
  Words Tables(const std::string& schema) {
    return List(schema.empty() ? "SHOW TABLES" : "SHOW TABLES IN " + schema, 1);
  }

  Words Columns(const Words& tables) {
    Words names;
    for (const std::string& table : tables) {
      const Parameters parameters{.named = {{"table", StringLiteral(table)}}};
      try {
        for (const Column& column :
             ColumnsOf(session_.Sql("SELECT * FROM IDENTIFIER(:table)", parameters))) {
          names.push_back(column.name);
        }
      } catch (const Error&) {
        continue;
      }
    }
    return names;
  }

 private:
  Words List(const std::string& statement, size_t column) {
    Words names;
    try {
      for (const Line& line : FetchText(session_.Sql(statement))) {
        names.push_back(line[column]);
      }
    } catch (const Error&) {
      return {};
    }
    return names;
  }

  Session& session_;
};

// The tables that `words` name. If one of them answers to `qualifier`, just that one.
Words MentionedTables(const Words& words, const std::string& qualifier) {
  Words tables;
  for (size_t i = 1; i < words.size(); ++i) {
    if (!kBeforeTable.contains(Lower(words[i - 1]))) continue;
    const size_t alias = i + 1 < words.size() && Lower(words[i + 1]) == "as" ? i + 2 : i + 1;
    if (Lower(words[i]) == qualifier ||
        (alias < words.size() && Lower(words[alias]) == qualifier)) {
      return {words[i]};
    }
    tables.push_back(words[i]);
  }
  return tables;
}

// In the case that the user types in.
Words Keywords(const std::string& typed) {
  Words words;
  std::istringstream list(typed == Lower(typed) ? Lower(kKeywords) : kKeywords);
  for (std::string word; list >> word;) {
    words.push_back(word);
  }
  return words;
}

Words Matching(const Words& names, const std::string& typed) {
  const std::string start = Lower(typed.substr(typed.starts_with('`') ? 1 : 0));
  std::set<std::string> matches;
  for (const std::string& name : names) {
    const bool is_harmless = MakeHarmless(name, LineBreaks::kEscape) == name;
    if (is_harmless && Lower(name).starts_with(start)) matches.insert(Spell(name));
  }
  return {matches.begin(), matches.end()};
}

void Append(const Words& more, Words& words) {
  words.insert(words.end(), more.begin(), more.end());
}

}  // namespace

Completions CompleteSql(Session& session, std::string_view before, std::string_view after) {
  // The added letter makes the last word the one at the cursor, even if nothing of it is typed.
  Words words = SplitWords(std::string(before) + "x");
  const std::string name = words.back().substr(0, words.back().size() - 1);
  words.pop_back();
  const size_t dot = name.rfind('.');
  const std::string qualifier = dot == std::string::npos ? "" : Lower(name.substr(0, dot));
  const std::string typed = name.substr(dot + 1);
  const bool starts_statement = words.empty() || words.back() == ";";
  const bool wants_table = !starts_statement && kBeforeTable.contains(Lower(words.back()));

  Names names(session);
  Words found;
  if (wants_table) {
    found = names.Tables(qualifier);
    if (qualifier.empty() && !typed.empty()) Append(names.Schemas(), found);
    found = Matching(found, typed);
    if (!found.empty()) return {typed.size(), found};
  } else if (!starts_statement) {
    Append(SplitWords(after), words);
    Words tables = MentionedTables(words, qualifier);
    if (tables.empty()) {
      tables = names.Tables("");
      tables.resize(std::min(tables.size(), kGuessedTables));
    }
    found = names.Columns(tables);
  }
  if (!qualifier.empty() || typed.empty()) return {typed.size(), Matching(found, typed)};

  // There are so many functions that they would crowd out all else.
  Append(Keywords(typed), found);
  found = Matching(found, typed);
  if (found.empty() && !starts_statement) found = Matching(names.Functions(), typed);
  return {typed.size(), found};
}

}  // namespace bayou::cli
