// What the analyzer promises to its callers. The SQL scripts check the rows that queries give.

#include "sql/analyzer.h"

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "sql/fixed_catalog.h"
#include "sql/parser.h"
#include "support/error_class.h"

namespace bayou::sql {
namespace {

using testing::ErrorClassOf;
using testing::FixedCatalog;
using Path = std::vector<size_t>;
using Strings = std::vector<std::string>;

class AnalyzerTest : public ::testing::Test {
 protected:
  static ast::QueryPtr ParseQuery(const std::string& text) {
    return std::get<ast::QueryPtr>(ParseStatement(text).node);
  }

  void AddView(const std::string& name, const std::string& query) {
    catalog_.AddView(name, ParseQuery(query));
  }

  AnalyzedQuery Analyze(const std::string& text) {
    return Analyzer(catalog_, context_).AnalyzeQuery(*ParseQuery(text));
  }

  Strings NamesOf(const std::string& text) {
    Strings names;
    for (const Field& field : Analyze(text).schema) {
      names.push_back(field.name);
    }
    return names;
  }

  std::string ErrorOf(const std::string& text) {
    return ErrorClassOf([&] { Analyze(text); });
  }

  AnalyzedExpression InMerge(const std::string& text, Subqueries subqueries) {
    const ScopeRelation scope[] = {target_, {{"s"}, ParseSchema("id INT, qty INT"), "source"}};
    return Analyzer(catalog_, context_)
        .AnalyzeExpression(*ParseExpression(text), scope, subqueries);
  }

  FixedCatalog catalog_;
  Context context_ = FixedCatalog::NewContext();
  const ScopeRelation target_{{"main", "default", "x"}, FixedCatalog::Columns(), "target", 1};
};

// These names are recorded from Spark.
TEST_F(AnalyzerTest, NamesColumnsAsSparkDoes) {
  EXPECT_EQ(NamesOf("SELECT ID, t.id + 1, dim.w, dim.w + 1, CAST(id AS INT), CAST(dim.w AS LONG), "
                    "id != 1, id NOT IN (1, 2), name || 'y', round(ratio), 1e3, 'a', NULL FROM t"),
            (Strings{"ID", "(id + 1)", "w", "(dim.w + 1)", "id", "CAST(dim.w AS BIGINT)",
                     "(NOT (id = 1))", "(NOT (id IN (1, 2)))", "concat(name, y)", "round(ratio, 0)",
                     "1000.0", "a", "NULL"}));
  EXPECT_EQ(NamesOf("SELECT count(*), SUM(DISTINCT id), count(*) FILTER (WHERE id > 1) FROM t"),
            (Strings{"count(1)", "sum(DISTINCT id)", "count(1) FILTER (WHERE (id > 1))"}));
  EXPECT_EQ(
      NamesOf("SELECT rank() OVER (ORDER BY id), posexplode(tags) FROM t"),
      (Strings{"RANK() OVER (ORDER BY id ASC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND "
               "CURRENT ROW)",
               "pos", "col"}));
}

TEST_F(AnalyzerTest, LeavesHiddenColumnsOutOfStars) {
  EXPECT_EQ(NamesOf("SELECT * FROM t").back(), "dim");
  EXPECT_EQ(NamesOf("SELECT default.t._metadata.row_id FROM t"), Strings{"row_id"});
}

TEST_F(AnalyzerTest, TracksNullability) {
  const Schema schema = Analyze("SELECT a.id, b.id FROM t a LEFT JOIN t b USING (name)").schema;
  EXPECT_FALSE(schema[0].nullable);
  EXPECT_TRUE(schema[1].nullable);
}

TEST_F(AnalyzerTest, MakesAFieldNullableOnlyIfAValueOfItIs) {
  const auto is_nullable = [&](const std::string& query) {
    return Analyze(query).schema[0].type.fields()[0].nullable;
  };
  EXPECT_FALSE(is_nullable("SELECT struct(id) FROM t"));
  EXPECT_FALSE(is_nullable("SELECT named_struct('a', id + 1) FROM t"));
  for (const char* query : {
           "SELECT struct(name) FROM t",
           "SELECT coalesce(struct(1), struct(int(NULL)))",
           "SELECT CAST(struct(1) AS STRUCT<col1: INT>)",
           "SELECT b FROM VALUES (1, struct(1)), (2, struct(int(NULL))) AS v(a, b)",
           "SELECT struct(1) UNION ALL SELECT struct(int(NULL))",
           "SELECT aggregate(array(1), struct(0), (s, x) -> struct(int(NULL)))",
           "SELECT lag(struct(1), 1, struct(int(NULL))) OVER (ORDER BY id) FROM t",
           "SELECT stack(2, struct(1), struct(int(NULL)))",
       }) {
    EXPECT_TRUE(is_nullable(query)) << query;
  }
}

TEST_F(AnalyzerTest, FindsNondeterminismAtAnyDepth) {
  AddView("lucky", "SELECT id FROM t WHERE rand() < 0.5");
  EXPECT_TRUE(Analyze("SELECT id, current_date FROM t").deterministic);
  EXPECT_FALSE(Analyze("SELECT count(*) FROM lucky").deterministic);
  EXPECT_FALSE(Analyze("WITH u AS (SELECT uuid()) SELECT 1 WHERE EXISTS (TABLE u)").deterministic);
  EXPECT_FALSE(InMerge("s.id IN (TABLE lucky)", Subqueries::kAllowed).term.deterministic);
}

TEST_F(AnalyzerTest, SuggestsTheNearestColumns) {
  try {
    Analyze("SELECT nmae FROM t");
    FAIL();
  } catch (const Error& error) {
    EXPECT_TRUE(
        error.message().starts_with("There is no column `nmae`. Did you mean one of [`name`,"))
        << error.message();
  }
}

TEST_F(AnalyzerTest, PassesTimeTravelAndOptionsToTheCatalog) {
  Analyze("SELECT 1 FROM t VERSION AS OF 3 WITH (Key = 'v') a, t@v4 b");
  EXPECT_EQ(catalog_.requests.at(0).as_of->value, 3);
  EXPECT_EQ(catalog_.requests.at(0).options.at("key"), "v");
  EXPECT_EQ(catalog_.requests.at(1).as_of->value, 4);
}

TEST_F(AnalyzerTest, ReportsWhatAnExpressionMentions) {
  const AnalyzedExpression analyzed =
      InMerge("x.id = s.id AND dim.inner.h > 0 AND EXISTS (SELECT 1 FROM t WHERE price = qty)",
              Subqueries::kAllowed);
  EXPECT_TRUE(analyzed.has_subquery);
  EXPECT_EQ(analyzed.mentions,
            (std::vector<Mention>{{0, {0}}, {0, {10, 1, 0}}, {1, {0}}, {1, {1}}}));
  EXPECT_EQ(ErrorClassOf([&] { InMerge("id", Subqueries::kAllowed); }), "AMBIGUOUS_REFERENCE");
}

TEST_F(AnalyzerTest, KeepsUntrustedExpressionsToTheirRow) {
  for (const char* text : {"EXISTS (TABLE t)", "qty IN (SELECT id FROM t)", "max(qty) > 0",
                           "rank() OVER (ORDER BY qty) = 1", "explode(tags) = ''",
                           "read_text('x') = ''", "target.c0 = 1", "qty = ?"}) {
    EXPECT_NE(ErrorClassOf([&] { InMerge(text, Subqueries::kForbidden); }), "no error") << text;
  }
  EXPECT_TRUE(catalog_.requests.empty());
}

TEST_F(AnalyzerTest, ResolvesAssignmentTargets) {
  EXPECT_EQ(ResolveAssignmentTarget({"x", "DIM", "inner", "h"}, target_), (Path{10, 1, 0}));
  EXPECT_EQ(ResolveAssignmentTarget({"name"}, target_), Path{1});
  EXPECT_FALSE(FindAssignmentTarget({"dim", "depth"}, target_));
  EXPECT_FALSE(FindAssignmentTarget({"_metadata"}, target_));
  EXPECT_EQ(ErrorClassOf([&] { ResolveAssignmentTarget({"dim", "depth"}, target_); }),
            "FIELD_NOT_FOUND");
}

TEST_F(AnalyzerTest, GivesTheCellsOfBareValuesTheirOwnTypes) {
  Analyzer analyzer(catalog_, context_);
  const ValueRows rows = *analyzer.AnalyzeValues(*ParseQuery("VALUES (1, DEFAULT), ('a', 2L)"));
  EXPECT_EQ(rows[1][0]->type, DataType(TypeId::kString));
  EXPECT_FALSE(rows[0][1]);
  EXPECT_FALSE(analyzer.AnalyzeValues(*ParseQuery("VALUES (1), (2) LIMIT 1")));
  EXPECT_FALSE(analyzer.AnalyzeValues(*ParseQuery("SELECT * FROM VALUES (1) WHERE false")));
}

TEST_F(AnalyzerTest, RefusesViewsThatNestOrMultiplyWithoutBound) {
  AddView("loop", "TABLE loop");
  EXPECT_EQ(ErrorOf("TABLE loop"), "RECURSIVE_VIEW");

  AddView("deep0", "SELECT 1");
  AddView("wide0", "SELECT 1");
  for (int i = 1; i <= 2000; ++i) {
    AddView(Format("deep{}", i), Format("TABLE deep{}", i - 1));
    AddView(Format("wide{}", i), Format("TABLE wide{0} UNION TABLE wide{0}", i - 1));
  }
  EXPECT_EQ(ErrorOf("TABLE deep500"), "no error");
  EXPECT_EQ(ErrorOf("TABLE deep2000"), "SQL_LIMIT_EXCEEDED");
  EXPECT_EQ(ErrorOf("TABLE wide50"), "SQL_LIMIT_EXCEEDED");
}

}  // namespace
}  // namespace bayou::sql
