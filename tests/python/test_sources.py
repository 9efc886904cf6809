"""Arrow data and plain Parquet files as sources."""

import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import bayou

NOON = datetime.datetime(2024, 2, 29, 12)
PAIR = pa.struct([("a", pa.int8()), ("b", pa.string())])
WORDS = ["skipped", None, "", "longer than twelve bytes"]
LISTS = [[0, 0], None, [1, None], [3, 4]]

# Values, the type that they come in, and the type that they come back in.
ARRAYS = [
    ([True, None, False, True], pa.bool_(), pa.bool_()),
    ([0, None, 255], pa.uint8(), pa.int16()),
    ([0, None, 2**32 - 1], pa.uint32(), pa.int64()),
    ([0, None, 2**64 - 1], pa.uint64(), pa.decimal128(20, 0)),
    ([0, None, Decimal("-1.5")], pa.decimal32(3, 1), pa.decimal128(3, 1)),
    ([0, None, Decimal("-1.5")], pa.decimal128(9, 1), pa.decimal128(9, 1)),
    ([0, None, Decimal("-1.5")], pa.decimal64(12, 1), pa.decimal128(12, 1)),
    ([0, None, Decimal("-1.5")], pa.decimal256(30, 1), pa.decimal128(30, 1)),
    (WORDS, pa.large_string(), pa.string()),
    (WORDS, pa.string_view(), pa.string()),
    (WORDS, pa.dictionary(pa.int8(), pa.string()), pa.string()),
    ([b"ab", None, b"cd"], pa.binary(2), pa.binary()),
    ([None, NOON.date(), None], pa.date64(), pa.date32()),
    ([None, NOON, None], pa.timestamp("s"), pa.timestamp("us")),
    ([None, NOON, None], pa.timestamp("ns", "Asia/Tokyo"), pa.timestamp("us", "UTC")),
    ([None, datetime.timedelta(seconds=-5)], pa.duration("ms"), pa.duration("us")),
    (LISTS, pa.large_list(pa.int32()), pa.list_(pa.int32())),
    (LISTS, pa.list_(pa.int32(), 2), pa.list_(pa.int32())),
    ([{"a": 0}, None, {"a": 1, "b": "x"}, {}], PAIR, PAIR),
    (
        [[(0, None)], None, [], [(1, {"a": 1})]],
        pa.map_(pa.int64(), PAIR),
        pa.map_(pa.int64(), PAIR),
    ),
    ([None, None], pa.null(), pa.null()),
]


@pytest.mark.parametrize(
    ("values", "given", "returned"), ARRAYS, ids=[str(each[1]) for each in ARRAYS]
)
def test_a_sliced_arrow_array_keeps_its_values(spark, values, given, returned):
    values = values * 1500
    table = pa.table({"x": pa.array(values, given)}).slice(1)
    result = spark.createDataFrame(table).toArrow()["x"]
    assert result.type == returned
    result.validate(full=True)
    assert result.to_pylist() == pa.array(values[1:], returned).to_pylist()


def test_an_arrow_type_that_spark_lacks_is_refused_by_name(spark):
    with pytest.raises(bayou.Error, match=r"UNSUPPORTED_ARROWTYPE.*clock"):
        spark.createDataFrame(pa.table({"clock": pa.array([1], pa.time64("us"))}))


def test_an_arrow_date_beyond_spark_s_range_is_refused(spark):
    table = pa.table({"day": pa.array([86_400_000 << 32], pa.int64()).view(pa.date64())})
    with pytest.raises(bayou.Error, match=r"DATETIME_OVERFLOW.*day"):
        spark.createDataFrame(table).toArrow()


def test_an_arrow_stream_can_be_read_twice(spark):
    table = pa.table({"x": [1, 2, 3]})
    spark.createDataFrame(table.to_reader()).createOrReplaceTempView("v")
    assert spark.sql("SELECT count(*) AS n FROM v a, v b").toArrow().to_pylist() == [{"n": 9}]


def test_partition_folders_become_columns(spark, tmp_path):
    rows = [
        {"v": 1, "year": 2024, "day": datetime.date(2024, 1, 2), "city": "S/F"},
        {"v": 2, "year": None, "day": datetime.date(1999, 1, 2), "city": "007x"},
    ]
    pq.write_to_dataset(pa.Table.from_pylist(rows), tmp_path / "data", ["year", "day", "city"])
    (tmp_path / "data" / "_SUCCESS").touch()
    select = f"SELECT * FROM parquet.`{tmp_path}/data`"
    assert spark.sql(f"{select} ORDER BY v").toArrow().to_pylist() == rows
    assert spark.sql(f"{select} WHERE year = 2024").toArrow().to_pylist() == rows[:1]


def test_a_pattern_picks_files_and_merge_schema_joins_their_columns(spark, tmp_path):
    pq.write_table(pa.table({"a": [1]}), tmp_path / "one.parquet")
    pq.write_table(pa.table({"A": [2], "b": ["x"]}), tmp_path / "two.parquet")
    (tmp_path / "notes.txt").write_text("not data")
    select = f"SELECT * FROM parquet.`{tmp_path}/*.parquet` WITH (mergeSchema = 'true') ORDER BY a"
    assert spark.sql(select).toArrow().to_pylist() == [{"a": 1, "b": None}, {"a": 2, "b": "x"}]


def test_a_delta_table_is_not_read_as_plain_files(spark, tmp_path):
    spark.sql(f"CREATE TABLE delta.`{tmp_path}/t` AS SELECT 1 AS id")
    with pytest.raises(bayou.Error, match="DELTA_INVALID_FORMAT"):
        spark.sql(f"SELECT * FROM parquet.`{tmp_path}/t`")


def test_a_change_feed_that_is_copied_as_it_is_keeps_its_inserts(spark):
    spark.sql("CREATE TABLE t (id INT) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')")
    spark.sql("INSERT INTO t VALUES (1), (2)")
    spark.sql("DELETE FROM t WHERE id = 1")
    feed = spark.read.option("readChangeFeed", True).option("startingVersion", 0).table("t")
    feed.write.saveAsTable("audit")
    changes = spark.sql("SELECT id, _change_type FROM audit").collect()
    assert sorted(changes) == [(1, "delete"), (1, "insert"), (2, "insert")]


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("SELECT b, a FROM (SELECT a AS b, b AS a FROM t)", [(1, 10), (2, 20)]),
        ("SELECT a, a AS b FROM t", [(1, 1), (2, 2)]),
        ("SELECT * FROM (SELECT * FROM t LIMIT 1)", [(1, 10)]),
        ("SELECT * FROM (SELECT * FROM t OFFSET 1)", [(2, 20)]),
        ("SELECT * FROM (SELECT * FROM t WHERE a > 1)", [(2, 20)]),
        ("SELECT a, b FROM t QUALIFY row_number() OVER (ORDER BY a) = 2", [(2, 20)]),
        ("SELECT t.a, t.b FROM t SEMI JOIN range(2) r ON a = id", [(1, 10)]),
        ("SELECT a, b FROM t LATERAL VIEW explode(array()) AS e", []),
        ("WITH u AS (SELECT b, a FROM t) SELECT * FROM u", [(10, 1), (20, 2)]),
        (
            "WITH RECURSIVE u AS (SELECT * FROM t UNION ALL SELECT 3, b FROM u WHERE a = 2) "
            "SELECT * FROM u",
            [(1, 10), (2, 20), (3, 20)],
        ),
    ],
)
def test_only_a_query_that_just_picks_columns_is_read_without_running_it(spark, query, rows):
    spark.sql("CREATE TABLE t AS SELECT * FROM VALUES (1, 10), (2, 20) AS v(a, b)")
    spark.sql("CREATE TABLE copied (a INT, b INT)")
    spark.sql(f"INSERT INTO copied {query}")
    assert sorted(spark.sql(query).collect()) == rows
    assert sorted(spark.table("copied").collect()) == rows
