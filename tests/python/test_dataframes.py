"""What DataFrames do beyond PySpark, or what a comparison with it would not show."""

from __future__ import annotations

import datetime
import decimal
import random
import time
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any

import pytest

import bayou
from bayou.sql import DataFrame, SparkSession, Window
from bayou.sql import functions as F
from bayou.tables import DeltaTable
from bayou.testing import assertDataFrameEqual


def rows_of(frame: DataFrame) -> list[tuple[Any, ...]]:
    return sorted(map(tuple, frame.collect()))


@pytest.fixture
def staff(spark: SparkSession, tmp_path: Path) -> DataFrame:
    rows = [("Alice", "Sales", 3000), ("Bob", "Engineering", 4000), ("Charlie", "Marketing", 5000)]
    spark.createDataFrame(rows, ["name", "dept", "salary"]).write.save(tmp_path / "t", "delta")
    return spark.read.format("delta").load(tmp_path / "t")


def test_the_short_merge_commits_and_returns_the_table(staff: DataFrame) -> None:
    offers = [("Alice", 3500), ("Bob", 3900), ("David", 6000)]
    pay = staff.sparkSession.createDataFrame(offers, ["name", "salary"])
    higher = F.when(staff.salary < pay.salary, pay.salary).otherwise(staff.salary)
    merge = staff.merge(pay, "name").whenMatchedUpdate(set={"salary": higher})
    new = {"name": pay.name, "dept": "Sales", "salary": pay.salary}

    assert rows_of(merge.whenNotMatchedInsert(values=new).execute()) == rows_of(staff)
    assert rows_of(staff) == [
        ("Alice", "Sales", 3500),
        ("Bob", "Engineering", 4000),
        ("Charlie", "Marketing", 5000),
        ("David", "Sales", 6000),
    ]


@pytest.mark.parametrize(
    ("value", "stored"),
    [("team", "Ops"), ("s.team", "Ops"), ("R.D. `x", "R.D. `x"), ("s.nope", "s.nope"), ("", "")],
)
def test_in_the_short_merge_a_string_is_a_column_or_else_a_literal(
    staff: DataFrame, value: str, stored: str
) -> None:
    moves = staff.sparkSession.createDataFrame([("Bob", 4000, "Ops")], ["name", "salary", "team"])
    merge = staff.merge(moves.alias("s"), ["name", "salary"])
    result = merge.whenMatchedUpdate(set={"dept": value, "salary": 1}).execute()
    assert ("Bob", stored, 1) in rows_of(result)


def test_a_merge_tells_the_table_from_a_source_made_of_it(staff: DataFrame) -> None:
    raised = staff.where("salary > 3500").withColumn("salary", staff.salary + 1)
    merge = staff.merge(raised, "name").whenMatchedUpdate(set={"salary": raised.salary})
    assert [row[2] for row in rows_of(merge.execute())] == [3000, 4001, 5001]


def test_only_a_whole_table_takes_the_short_merge(staff: DataFrame) -> None:
    with pytest.raises(bayou.Error, match="straight from a Delta table"):
        staff.where("salary > 0").merge(staff, "name")


@pytest.mark.parametrize("name", ["it's", "a`b", "back\\slash", 'x"; --', "a.b", "{0}"])
def test_an_odd_name_stays_a_name(spark: SparkSession, tmp_path: Path, name: str) -> None:
    quoted = "`" + name.replace("`", "``") + "`"
    frame = spark.createDataFrame([(name, 1)], ["key", "n"]).withColumnRenamed("key", name)
    frame = frame.alias(name).join(frame.select(quoted), name).dropDuplicates([name]).fillna("")
    assert frame.groupBy(quoted).count().columns == [name, "count"]

    path = tmp_path / name
    frame.write.option("delta.columnMapping.mode", "name").save(path, "delta")
    table = DeltaTable.forPath(spark, path)
    table.update(F.col(quoted) == name, {quoted: F.concat(quoted, F.lit(name))})
    assert [row.asDict() for row in table.toDF().collect()] == [{name: name * 2, "n": 1}]


def test_a_long_chain_of_steps_works(spark: SparkSession) -> None:
    frame = spark.range(2)
    for _ in range(500):
        frame = frame.withColumn("id", F.col("id") + 1)
    for index in range(500):
        frame = frame.withColumn(f"c{index}", frame.id + index)
    assert rows_of(frame.select("id", "c499")) == [(500, 999), (501, 1000)]


def test_steps_that_share_a_select_give_what_separate_steps_give(spark: SparkSession) -> None:
    forms = ["{} + {}", "t.key * {}", "hash(*) % 9", "explode(array({}, 1))", "count(1) OVER ()"]
    chance = random.Random(1)
    for _ in range(15):
        shared = separate = spark.range(1, 4).selectExpr("id AS key", "7 AS a").alias("t")
        for _ in range(6):
            value = F.expr(chance.choice(forms).format(*chance.choices(shared.columns, k=2)))
            name = chance.choice("aAbc")
            shared = shared.withColumn(name, value)
            separate = separate.withColumn(name, value).where("true")
        assert (shared.columns, rows_of(shared)) == (separate.columns, rows_of(separate))


def test_repeating_an_expression_in_a_long_chain_changes_nothing(spark: SparkSession) -> None:
    forms = [
        lambda a, b: (F.col(a) + F.col(b)) % 97,
        lambda a, b: F.lit(3),
        lambda a, b: F.col(a),
        lambda a, b: (F.col(a) * F.lit(decimal.Decimal("1.5"))) % 89,
        lambda a, b: F.expr(f"{a} % 7") + F.col(b) % 5,
        lambda a, b: F.struct(a).withField("x", F.col(b)).x,
        lambda a, b: F.aggregate(F.array(a), F.lit(0.0), lambda total, x: total + x),
        lambda a, b: F.max(a).over(Window.orderBy("id")),
    ]
    chance = random.Random(2)
    for _ in range(2):
        shared = separate = spark.range(1, 4)
        for _ in range(80):
            value = chance.choice(forms[:1] * 3 + forms)(*chance.choices(shared.columns, k=2))
            name = chance.choice("abc")
            shared = shared.withColumn(name, value)
            separate = separate.withColumn(name, value).where("true")
        assert (shared.dtypes, rows_of(shared)) == (separate.dtypes, rows_of(separate))

    random_once = shared.withColumn("a", F.rand()).withColumn("b", F.col("a") + 0)
    assert random_once.where("a != b").isEmpty()


def test_a_long_chain_of_conditions_works(spark: SparkSession) -> None:
    even = reduce(or_, (F.col("id") == 2 * index for index in range(1500)))
    assert spark.range(10).where(even).count() == 5


def test_a_frame_used_twice_at_each_step_does_not_double_the_statement(spark: SparkSession) -> None:
    frame = spark.range(3)
    for _ in range(20):
        frame = frame.union(frame).distinct()
    assert frame.count() == 3


def test_a_column_of_both_sides_is_ambiguous(spark: SparkSession) -> None:
    frame = spark.range(2)
    with pytest.raises(bayou.Error, match="AMBIGUOUS_COLUMN_REFERENCE"):
        frame.join(frame, frame.id < frame.id)
    with pytest.raises(bayou.Error, match="AMBIGUOUS_REFERENCE"):
        frame.crossJoin(frame).select("id")


def test_a_column_that_was_left_out_is_not_taken_for_its_twin(spark: SparkSession) -> None:
    numbers = spark.range(3)
    low, high = numbers.alias("low"), numbers.alias("high")
    lows = low.join(high, low.id < high.id).select(low.id)
    assert rows_of(lows.where(high.id == 2)) == [(0,), (1,)]


def test_qualified_names_inside_strings_are_left_alone(spark: SparkSession) -> None:
    pairs = spark.range(1).alias("a").crossJoin(spark.range(5, 6).alias("b"))
    assert rows_of(pairs.selectExpr("concat('a.id', a.id, \"b.id\", b.id) -- b.id")) == [
        ("a.id0b.id5",)
    ]


def test_cache_fixes_random_rows_and_follows_tables(staff: DataFrame, tmp_path: Path) -> None:
    tagged, plain = staff.withColumn("tag", F.expr("uuid()")).cache(), staff.cache()
    assert rows_of(tagged) == rows_of(tagged.select(tagged.name, "dept", "salary", "tag"))

    staff.sparkSession.sql("CREATE TEMPORARY VIEW lots AS SELECT uuid() AS tag")
    drawn = staff.sparkSession.table("lots").cache()
    assert rows_of(drawn) == rows_of(drawn)

    stamped = staff.select(F.current_timestamp()).cache()
    before = rows_of(stamped)
    time.sleep(0.002)
    assert rows_of(stamped) == before

    fixed = staff.localCheckpoint()
    DeltaTable.forPath(staff.sparkSession, tmp_path / "t").delete()
    assert (plain.count(), fixed.count()) == (0, 3)


def test_a_frame_outlives_a_new_column_in_its_table(staff: DataFrame, tmp_path: Path) -> None:
    table = DeltaTable.forPath(staff.sparkSession, tmp_path / "t")
    staff.withColumn("age", F.lit(1)).write.save(
        tmp_path / "t", "delta", "append", mergeSchema=True
    )
    assert [len(row) for row in staff.collect()] == [3] * 6
    assert table.toDF().columns == ["name", "dept", "salary", "age"]


def test_html_escapes_values_and_names(spark: SparkSession) -> None:
    html = spark.createDataFrame([("<script>",)], ["<b>"])._repr_html_()
    assert "<th>&lt;b&gt;</th>" in html and "<td>&lt;script&gt;</td>" in html


def test_what_bayou_lacks_is_refused_by_name(staff: DataFrame) -> None:
    for attempt, name in [
        (lambda: staff.rdd, "RDDs"),
        (lambda: F.udf(len), "UDFs"),
        (lambda: staff.sparkSession.sparkContext.parallelize([1]), "RDDs"),
        (lambda: staff.sparkSession.read.format("jdbc").load("x"), "jdbc"),
        (lambda: staff.write.orc("x"), "DataFrameWriter.orc"),
        (lambda: staff.sparkSession.sparkContext._jvm, "JVM"),
        (lambda: staff.sparkSession.tvf, "SparkSession has no attribute 'tvf'"),
        (lambda: staff.groupBy().applyInPandas, "UDFs"),
        (lambda: staff.name.isin(staff), "subqueries"),
    ]:
        with pytest.raises(NotImplementedError, match=name):
            attempt()
    assert not hasattr(staff, "rdd")


def test_a_failed_export_leaves_the_folder_as_it_was(spark: SparkSession, tmp_path: Path) -> None:
    folder = tmp_path / "out" / "files"
    spark.range(2).write.parquet(folder)
    with pytest.raises(bayou.Error, match="DIVIDE_BY_ZERO"):
        spark.range(2).selectExpr("1 / id").write.parquet(folder, mode="overwrite")
    assert list(folder.parent.iterdir()) == [folder]

    spark.read.parquet(folder).selectExpr("id + 1 AS id").write.parquet(folder, mode="overwrite")
    spark.range(1).write.parquet(folder, mode="append")
    assert rows_of(spark.read.parquet(folder)) == [(0,), (1,), (2,)]


def test_plain_files_never_replace_a_table(staff: DataFrame, tmp_path: Path) -> None:
    for folder in [tmp_path / "t", tmp_path / "t" / "inside", tmp_path]:
        with pytest.raises(bayou.Error, match="Delta table"):
            staff.write.mode("overwrite").save(folder)
    assert staff.count() == 3


def test_keys_may_be_positions(staff: DataFrame) -> None:
    assert [row.name for row in staff.orderBy(-3).take(2)] == ["Charlie", "Bob"]
    assert staff.groupBy(2).count().columns == ["dept", "count"]


def test_a_table_s_metadata_column_outlasts_later_steps(staff: DataFrame) -> None:
    files = staff.where("salary > 0").withColumn("file", F.input_file_name())
    assert files.columns == ["name", "dept", "salary", "file"]
    assert all(row.file.endswith(".parquet") for row in files.collect())


def test_a_save_names_the_table_that_is_at_its_path(staff: DataFrame, tmp_path: Path) -> None:
    staff.limit(1).write.saveAsTable("named", mode="append", path=tmp_path / "t")
    assert staff.sparkSession.table("named").count() == staff.count() == 4
    with pytest.raises(bayou.Error, match="DELTA_TABLE_LOCATION_MISMATCH"):
        staff.write.saveAsTable("named", mode="overwrite", path=tmp_path / "elsewhere")


def test_replace_where_holds_for_a_new_table_too(staff: DataFrame) -> None:
    with pytest.raises(bayou.Error, match="DELTA_REPLACE_WHERE_MISMATCH"):
        staff.write.saveAsTable("new", mode="overwrite", replaceWhere="dept = 'Sales'")
    assert not staff.sparkSession.catalog.tableExists("new")


def test_overwrite_schema_can_change_the_partitioning(staff: DataFrame, tmp_path: Path) -> None:
    staff.write.save(tmp_path / "t", "delta", "overwrite", "dept", overwriteSchema=True)
    detail = DeltaTable.forPath(staff.sparkSession, tmp_path / "t").detail().collect()[0]
    assert (detail.partitionColumns, detail.numFiles) == (["dept"], 3)


def test_text_exports_hold_their_values(spark: SparkSession, tmp_path: Path) -> None:
    rows = spark.createDataFrame([(1, "a,b", "é/y"), (2, None, None)], ["n", "text", "part"])
    rows.drop("part").write.csv(tmp_path / "csv", header=True)
    rows.write.partitionBy("part").json(tmp_path / "json")
    assert {file.parent.name: file.read_text() for file in tmp_path.rglob("part-*")} == {
        "csv": 'n,text\n1,"a,b"\n2,\n',
        "part=é%2Fy": '{"n":1,"text":"a,b"}\n',
        "part=__HIVE_DEFAULT_PARTITION__": '{"n":2}\n',
    }


def test_a_table_s_schema_has_its_comments_and_can_make_another(spark: SparkSession) -> None:
    spark.sql("CREATE TABLE t (n INT NOT NULL COMMENT 'a count', text STRING)")
    copy = DeltaTable.create(spark).tableName("u").addColumns(spark.table("t").schema).execute()
    assert [field.metadata for field in copy.toDF().schema] == [{"comment": "a count"}, {}]
    assert copy.toDF().schema == spark.table("t").schema
    copy.toDF().createOrReplaceTempView("v")
    assert spark.table("v").dtypes == [("n", "int"), ("text", "string")]


def test_frames_are_compared_by_their_types_and_rows(spark: SparkSession) -> None:
    frame = spark.createDataFrame([(1, [0.5]), (2, None)], "n INT, x ARRAY<DOUBLE>")
    close = spark.createDataFrame([(None, 2), ([0.500001], 1)], "x ARRAY<DOUBLE>, n BIGINT")
    assertDataFrameEqual(frame.select("x"), close.select("x"))
    assertDataFrameEqual(frame, frame.collect()[::-1])
    assertDataFrameEqual(frame.select("n"), close.select("n"), ignoreColumnType=True)
    assertDataFrameEqual(frame, frame.select("x", "n"), ignoreColumnOrder=True)
    for other, options, error_class in [
        (close.select("n", "x"), {}, "DIFFERENT_SCHEMA"),
        (frame.toDF("m", "x"), {}, "DIFFERENT_SCHEMA"),
        (frame.limit(1), {}, "DIFFERENT_ROWS"),
        (frame.withColumn("x", F.array(F.lit(0.6))), {}, "DIFFERENT_ROWS"),
        (frame.orderBy(-1), {"checkRowOrder": True}, "DIFFERENT_ROWS"),
    ]:
        with pytest.raises(AssertionError, match=error_class):
            assertDataFrameEqual(frame, other, **options)


@pytest.mark.parametrize("zone", ["UTC0", "EST5", "JST-9"])
def test_the_first_and_last_datetime_survive_in_any_zone(spark: SparkSession, zone: str) -> None:
    row = datetime.datetime.min, datetime.datetime.max, datetime.datetime(9999, 12, 31)
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", zone)
            time.tzset()
            assert rows_of(spark.createDataFrame([row])) == [row]
            assert rows_of(spark.range(1).select(*map(F.lit, row))) == [row]
    finally:
        time.tzset()


def test_drop_duplicates_keeps_the_first_row_of_a_large_sort(spark: SparkSession) -> None:
    rows = spark.range(1_000_000).selectExpr("id % 2 AS key", "id").orderBy(F.desc("id"))
    assert rows_of(rows.where("id > 0").dropDuplicates(["key"])) == [(0, 999_998), (1, 999_999)]


def test_options_that_cannot_change_a_table_are_passed_over(staff: DataFrame) -> None:
    staff.write.saveAsTable("copy", header=True, maxRecordsPerFile=1, compression="SNAPPY")
    assert rows_of(staff.sparkSession.table("copy")) == rows_of(staff)
    for option in ["compression", "replaceWere"]:
        with pytest.raises(NotImplementedError, match=option.lower()):
            staff.write.option(option, "gzip").saveAsTable("copy", mode="overwrite")


def test_explain_prints_the_sql(staff: DataFrame, capsys: pytest.CaptureFixture[str]) -> None:
    staff.groupBy("dept").count().explain()
    assert "GROUP BY" in capsys.readouterr().out
