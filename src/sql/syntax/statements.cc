// The choice of statement, and the short ones.

#include <charconv>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/syntax/grammar.h"

namespace bayou::sql::grammar {
namespace {

using Aspect = ast::DescribeTable::Aspect;
using ShowKind = ast::Show::Kind;

constexpr char kTimeZoneKey[] = "spark.sql.session.timeZone";

std::optional<ast::Statement> Write(TokenStream& in) {
  if (in.Accept("INSERT")) {
    return ast::Statement{Insert(in)};
  }
  if (in.Accept("UPDATE")) {
    return ast::Statement{Update(in)};
  }
  if (in.Accept("DELETE")) {
    return ast::Statement{Delete(in)};
  }
  if (in.Accept("MERGE")) {
    return ast::Statement{Merge(in)};
  }
  return std::nullopt;
}

ast::Statement QueryOrWrite(TokenStream& in) {
  in.leading_with = With(in);
  if (std::optional<ast::Statement> write = Write(in)) {
    return std::move(*write);
  }
  return {QueryAfterWith(in, std::exchange(in.leading_with, {}))};
}

ast::Statement Drop(TokenStream& in) {
  ast::Drop drop;
  if (in.Accept("VIEW")) {
    drop.kind = ast::Drop::Kind::kView;
  } else if (in.AcceptAny({"SCHEMA", "DATABASE", "NAMESPACE"})) {
    drop.kind = ast::Drop::Kind::kSchema;
  } else if (!in.Accept("TABLE")) {
    in.Unexpected("TABLE, VIEW or SCHEMA");
  }
  drop.if_exists = in.Accept("IF EXISTS");
  drop.name = QualifiedName(in);
  if (drop.kind == ast::Drop::Kind::kSchema) {
    drop.cascade = !in.Accept("RESTRICT") && in.Accept("CASCADE");
  } else {
    in.Accept("PURGE");
  }
  return {std::move(drop)};
}

ast::Statement Truncate(TokenStream& in) {
  return {ast::Truncate{QualifiedName(in), PartitionClause(in)}};
}

ast::Statement CommentOnTable(TokenStream& in) {
  ast::AlterTable alter{.table = QualifiedName(in)};
  in.Expect("IS");
  if (in.Accept("NULL")) {
    alter.action = ast::UnsetProperties{.keys = {"comment"}, .if_exists = true};
  } else {
    alter.action = ast::SetProperties{{{"comment", String(in)}}};
  }
  return {std::move(alter)};
}

ast::Statement Restore(TokenStream& in) {
  in.Accept("TABLE");
  ast::Name table = TableOrPath(in);
  in.Accept("TO");
  std::optional<ast::TimeTravel> to = TimeTravel(in);
  if (!to) {
    in.Unexpected("VERSION AS OF or TIMESTAMP AS OF");
  }
  return {ast::Restore{std::move(table), std::move(*to)}};
}

ast::Statement ConvertToDelta(TokenStream& in) {
  ast::ConvertToDelta convert{.table = QualifiedName(in)};
  convert.collect_statistics = !in.Accept("NO STATISTICS");
  if (in.Accept("PARTITIONED BY")) {
    convert.partitioned_by = ParenthesizedList(in, TypedField);
  }
  return {std::move(convert)};
}

ast::Statement Optimize(TokenStream& in) {
  ast::Optimize optimize{.table = TableOrPath(in), .full = in.Accept("FULL")};
  optimize.where = WhereClause(in);
  if (in.Accept("ZORDER BY")) {
    optimize.zorder_by = LooseList(in, QualifiedName);
  }
  return {std::move(optimize)};
}

ast::Statement Reorg(TokenStream& in) {
  ast::Reorg reorg{.table = TableOrPath(in), .where = WhereClause(in)};
  if (in.At("APPLY ( UPGRADE")) {
    in.Refuse("UniForm");
  }
  in.Expect("APPLY ( PURGE )");
  return {std::move(reorg)};
}

double Hours(TokenStream& in) {
  std::string number = in.Accept("-") ? "-" : "";
  number += in.Peek().text;
  const char* end = number.data() + number.size();
  double hours = 0;
  const std::from_chars_result result = std::from_chars(number.data(), end, hours);
  if (!in.At(Token::Kind::kNumber) || result.ec != std::errc() || result.ptr != end) {
    in.Unexpected("a number of hours");
  }
  in.Next();
  in.Expect("HOURS");
  return hours;
}

ast::Statement Vacuum(TokenStream& in) {
  ast::Vacuum vacuum{.table = TableOrPath(in)};
  while (true) {
    if (!vacuum.retain_hours && in.Accept("RETAIN")) {
      vacuum.retain_hours = Hours(in);
    } else if (in.Accept("DRY RUN")) {
      vacuum.dry_run = true;
    } else if (in.Accept("LITE")) {
      vacuum.lite = true;
    } else if (in.At("USING INVENTORY")) {
      in.Refuse("VACUUM with an inventory");
    } else if (!in.Accept("FULL")) {
      return {std::move(vacuum)};
    }
  }
}

ast::Statement CheckTable(TokenStream& in) {
  return {ast::CheckTable{.table = TableOrPath(in), .statistics = in.Accept("WITH STATISTICS")}};
}

ast::Statement Use(TokenStream& in) {
  ast::Use use;
  if (in.AtIdentifier(1)) {
    use.catalog = in.Accept("CATALOG");
    in.AcceptAny({"SCHEMA", "DATABASE", "NAMESPACE"});
  }
  use.name = QualifiedName(in);
  return {std::move(use)};
}

ast::Statement SetCatalog(TokenStream& in) {
  return {ast::Use{.catalog = true, .name = {in.AtIdentifier() ? Identifier(in) : String(in)}}};
}

// [IN name] [[LIKE] pattern]
ast::Show Listing(TokenStream& in, ShowKind kind) {
  ast::Show show{.kind = kind};
  if (in.AcceptAny({"IN", "FROM"})) {
    show.name = QualifiedName(in);
  }
  if (in.Accept("LIKE") || in.At(Token::Kind::kString)) {
    show.pattern = String(in);
  }
  return show;
}

ast::Show Shown(TokenStream& in) {
  static constexpr std::pair<std::string_view, ShowKind> kListings[] = {
      {"CATALOGS", ShowKind::kCatalogs},   {"SCHEMAS", ShowKind::kSchemas},
      {"DATABASES", ShowKind::kSchemas},   {"NAMESPACES", ShowKind::kSchemas},
      {"TABLES", ShowKind::kTables},       {"VIEWS", ShowKind::kViews},
      {"FUNCTIONS", ShowKind::kFunctions},
  };
  for (const auto& [keyword, kind] : kListings) {
    if (in.Accept(keyword)) {
      return Listing(in, kind);
    }
  }
  if (in.AcceptAny({"CURRENT SCHEMA", "CURRENT DATABASE", "CURRENT NAMESPACE"})) {
    return {.kind = ShowKind::kCurrentSchema};
  }
  if (in.AcceptAny({"COLUMNS IN", "COLUMNS FROM"})) {
    ast::Show show{.kind = ShowKind::kColumns, .name = QualifiedName(in)};
    if (in.AcceptAny({"IN", "FROM"})) {
      const ast::Name schema = QualifiedName(in);
      show.name.insert(show.name.begin(), schema.begin(), schema.end());
    }
    return show;
  }
  if (in.Accept("PARTITIONS")) {
    return {.kind = ShowKind::kPartitions, .name = QualifiedName(in)};
  }
  if (in.Accept("CREATE TABLE")) {
    return {.kind = ShowKind::kCreateTable, .name = QualifiedName(in)};
  }
  if (!in.Accept("TBLPROPERTIES")) {
    in.Unexpected("TABLES, SCHEMAS, COLUMNS, TBLPROPERTIES or the like");
  }
  ast::Show show{.kind = ShowKind::kProperties, .name = QualifiedName(in)};
  if (in.Accept("(")) {
    show.pattern = PropertyKey(in);
    in.Expect(")");
  }
  return show;
}

// Whether the keyword is followed by a table, and so is not itself the table's name.
bool AcceptBeforeTable(TokenStream& in, std::string_view keyword) {
  return (in.AtIdentifier(1) || in.At(Token::Kind::kString, 1)) && in.Accept(keyword);
}

ast::Statement Describe(TokenStream& in) {
  if (AcceptBeforeTable(in, "SCHEMA") || AcceptBeforeTable(in, "DATABASE") ||
      AcceptBeforeTable(in, "NAMESPACE")) {
    AcceptBeforeTable(in, "EXTENDED");
    return {ast::DescribeSchema{QualifiedName(in)}};
  }
  if (AcceptBeforeTable(in, "QUERY") || in.AtAny({"SELECT", "WITH", "VALUES", "("})) {
    return {ast::DescribeQuery{Query(in)}};
  }
  if (AcceptBeforeTable(in, "STATE")) {
    return {ast::DescribeState{TableOrPath(in)}};
  }
  if (AcceptBeforeTable(in, "FUNCTION")) {
    in.Refuse("DESCRIBE FUNCTION");
  }
  return {DescribeTable(in)};
}

// INTERVAL 2 HOURS, or INTERVAL '-03:30' HOUR TO MINUTE, as an offset such as "+02:00".
std::string ZoneOffset(TokenStream& in) {
  const ast::ExpressionPtr value = Operand(in);
  const auto* interval = std::get_if<ast::Interval>(&value->node);
  if (interval == nullptr || interval->parts.size() != 1 ||
      !ToUpper(interval->parts[0].unit).starts_with("HOUR")) {
    in.Refuse("this form of a time zone's offset; write it as '+05:30'");
  }
  std::string offset = interval->parts[0].value;
  if (!offset.starts_with('-') && !offset.starts_with('+')) {
    offset.insert(0, "+");
  }
  if (offset.size() == 2 || offset.find(':') == 2) {
    offset.insert(1, "0");
  }
  return offset.size() == 3 ? offset + ":00" : offset;
}

ast::Statement SetTimeZone(TokenStream& in) {
  if (in.Accept("LOCAL")) {
    return {ast::Reset{kTimeZoneKey}};
  }
  return {ast::Set{kTimeZoneKey, in.At("INTERVAL") ? ZoneOffset(in) : String(in)}};
}

// A key is any text without spaces, or one name in backticks.
std::string SettingKey(TokenStream& in) {
  if (in.At(Token::Kind::kQuotedName)) {
    return in.ExpectIdentifier();
  }
  if (!in.At(Token::Kind::kWord)) {
    in.Unexpected("the name of a setting");
  }
  std::string key;
  const char* end = in.Peek().text.begin();
  while (!in.AtEnd() && !in.At("=") && in.Peek().text.begin() == end) {
    end = in.Peek().text.end();
    key += in.Next().text;
  }
  return key;
}

// The value is the rest of the statement. Spark would keep the quotes of a lone string; they are
// removed, since no setting has a use for them.
ast::Statement Set(TokenStream& in) {
  ast::Set set;
  if (in.AtEnd() || in.Accept("- V")) {
    return {std::move(set)};
  }
  if (in.AtAny({"VAR", "VARIABLE"}) && in.AtIdentifier(1)) {
    in.Refuse("variables");
  }
  set.key = SettingKey(in);
  if (in.Accept("=")) {
    const bool is_last = in.At(Token::Kind::kEnd, 1) || in.At(";", 1);
    set.value = is_last && !in.AtEnd() ? Unquote(in.Next()) : std::string(in.TakeRest());
  }
  return {std::move(set)};
}

ast::Statement Reset(TokenStream& in) {
  return {ast::Reset{in.AtEnd() ? std::nullopt : std::optional(SettingKey(in))}};
}

ast::Statement Cache(TokenStream& in) {
  in.Accept("LAZY");
  in.Expect("TABLE");
  ast::Refresh cache{.table = QualifiedName(in), .caches = true};
  if (!in.AtEnd()) {
    in.Refuse("CACHE TABLE with options or a query; use CREATE TEMPORARY VIEW");
  }
  return {std::move(cache)};
}

ast::Statement Uncache(TokenStream& in) {
  const bool if_exists = in.Accept("IF EXISTS");
  ast::Name table = QualifiedName(in);
  return {ast::Refresh{if_exists ? ast::Name() : std::move(table)}};
}

ast::Statement Explain(TokenStream& in) {
  in.AcceptAny({"EXTENDED", "FORMATTED", "COST", "CODEGEN", "LOGICAL"});
  if (in.At("EXPLAIN")) {
    in.Unexpected("a statement to explain");
  }
  return {ast::Explain{std::make_shared<ast::Statement>(Statement(in))}};
}

struct Command {
  std::string_view phrase;
  ast::Statement (*rule)(TokenStream&);
};

constexpr Command kCommands[] = {
    {"CREATE", Create},
    {"REPLACE TABLE", ReplaceTable},
    {"ALTER TABLE", AlterTable},
    {"COPY INTO", CopyInto},
    {"APPLY CHANGES", [](TokenStream& in) { return ast::Statement{ApplyChanges(in)}; }},
    {"AUTO CDC", [](TokenStream& in) { return ast::Statement{ApplyChanges(in)}; }},
    {"DROP", Drop},
    {"TRUNCATE TABLE", Truncate},
    {"COMMENT ON TABLE", CommentOnTable},
    {"RESTORE", Restore},
    {"CONVERT TO DELTA", ConvertToDelta},
    {"OPTIMIZE", Optimize},
    {"REORG TABLE", Reorg},
    {"VACUUM", Vacuum},
    {"CHECK TABLE", CheckTable},
    {"USE", Use},
    {"SHOW", [](TokenStream& in) { return ast::Statement{Shown(in)}; }},
    {"DESCRIBE", Describe},
    {"DESC", Describe},
    {"SET CATALOG", SetCatalog},
    {"SET TIME ZONE", SetTimeZone},
    {"SET", Set},
    {"RESET", Reset},
    {"CACHE", Cache},
    {"UNCACHE TABLE", Uncache},
    {"CLEAR CACHE", [](TokenStream&) { return ast::Statement{ast::Refresh()}; }},
    {"REFRESH TABLE",
     [](TokenStream& in) { return ast::Statement{ast::Refresh{QualifiedName(in)}}; }},
    {"EXPLAIN", Explain},
};

}  // namespace

ast::DescribeTable DescribeTable(TokenStream& in) {
  ast::DescribeTable describe;
  if (AcceptBeforeTable(in, "HISTORY")) {
    describe.aspect = Aspect::kHistory;
  } else if (AcceptBeforeTable(in, "DETAIL")) {
    describe.aspect = Aspect::kDetail;
  } else {
    AcceptBeforeTable(in, "TABLE");
    if (AcceptBeforeTable(in, "EXTENDED") || AcceptBeforeTable(in, "FORMATTED")) {
      describe.aspect = Aspect::kExtended;
    }
  }
  describe.table = TableOrPath(in);
  if (describe.aspect == Aspect::kHistory && in.Accept("LIMIT")) {
    describe.limit = in.ExpectInteger();
  } else if (describe.aspect <= Aspect::kExtended && in.AtIdentifier()) {
    describe.column = QualifiedName(in);
  }
  return describe;
}

ast::Statement Statement(TokenStream& in) {
  if (in.AtEnd()) {
    Fail("PARSE_EMPTY_STATEMENT", "The statement is empty.");
  }
  if (in.AtAny({"SELECT", "INSERT", "MERGE", "UPDATE", "DELETE", "WITH", "VALUES", "FROM", "TABLE",
                "("})) {
    return QueryOrWrite(in);
  }
  for (const Command& command : kCommands) {
    if (in.Accept(command.phrase)) {
      return command.rule(in);
    }
  }
  if (in.AtAny({"ALTER", "ANALYZE", "BEGIN", "CALL", "DECLARE", "EXECUTE", "FSCK", "GENERATE",
                "GRANT", "LOAD", "MSCK", "REFRESH", "REPAIR", "REVOKE"})) {
    in.Refuse(Format("this {} statement", ToUpper(in.Peek().text)));
  }
  in.Unexpected("a statement");
}

}  // namespace bayou::sql::grammar
