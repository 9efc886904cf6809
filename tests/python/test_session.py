"""Sessions: data in and out, errors, threads, processes and Ctrl-C."""

from __future__ import annotations

import datetime
import decimal
import gc
import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import pyarrow as pa
import pytest

import bayou
from bayou.errors import AnalysisException, ArithmeticException
from bayou.sql import Row, SparkSession
from bayou.sql.functions import lit

ENDLESS = "SELECT sum(hash(id)) FROM range(1000000000000)"


def test_importing_bayou_loads_no_heavy_library() -> None:
    script = "import sys, bayou.tables; print({'pyarrow', 'pandas', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_a_command_runs_at_once_and_only_once(spark: SparkSession) -> None:
    spark.sql("CREATE TABLE t AS SELECT 1 AS n")
    result = spark.sql("UPDATE t SET n = n + 1")
    assert result.collect() == result.select("*").collect() == [Row(num_affected_rows=1)]
    assert spark.table("t").collect() == [Row(n=2)]


def test_a_command_without_a_result_is_an_empty_frame(spark: SparkSession) -> None:
    result = spark.sql("CREATE TABLE t (n INT)")
    assert (result.columns, result.collect(), result.count(), result.first()) == ([], [], 0, None)


def test_an_error_has_its_class_also_after_pickling(spark: SparkSession) -> None:
    with pytest.raises(bayou.Error) as caught:
        spark.sql("SELECT * FROM absent")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), copy.error_class) == (AnalysisException, "TABLE_OR_VIEW_NOT_FOUND")
    assert str(copy).startswith("[TABLE_OR_VIEW_NOT_FOUND] ")


def test_an_error_in_a_stream_keeps_its_class(spark: SparkSession) -> None:
    with pytest.raises(ArithmeticException, match="DIVIDE_BY_ZERO"):
        list(spark.sql("SELECT 1 / (id - 300000) FROM range(400000)").toArrowBatches())


def test_an_endless_result_streams(spark: SparkSession) -> None:
    endless = spark.range(10**12)
    assert next(endless.toLocalIterator()) == Row(id=0)
    assert len(pa.RecordBatchReader.from_stream(endless).read_next_batch()) > 0


def test_a_one_time_stream_can_be_read_again_and_again(spark: SparkSession) -> None:
    batches = pa.table({"n": [1, 2, 3]}).to_reader(max_chunksize=1)
    spark.createDataFrame(batches).createOrReplaceTempView("v")
    gc.collect()
    assert spark.sql("SELECT count(*) FROM v, v AS w").first() == Row(9)


def test_arrow_data_is_freed_with_its_last_frame(spark: SparkSession) -> None:
    before = pa.total_allocated_bytes()
    frame = spark.createDataFrame(pa.table({"n": pa.repeat(1, 1_000_000)})).filter("n > 0")
    assert frame.count() == 1_000_000
    assert pa.total_allocated_bytes() - before >= 8_000_000
    del frame
    gc.collect()
    assert pa.total_allocated_bytes() - before < 8_000_000


def test_polars_goes_in_and_out(spark: SparkSession) -> None:
    import polars  # Not at the top, since it crashes under TSan.

    given = polars.DataFrame({"n": [1, None], "text": ["a" * 20, None], "list": [[1.5], []]})
    assert spark.createDataFrame(given).toPolars().equals(given)


@pytest.mark.parametrize(
    "value",
    [
        -(2**63),
        -0.1,
        float("inf"),
        decimal.Decimal("-0.000001"),
        "' \" ` \\ \\n \\u0041 ${x} :a ? -- \0 \n é",
        b"\0\xff",
        datetime.date(1, 1, 1),
        datetime.datetime(2024, 3, 4, 5, 6, 7, 8),
        -datetime.timedelta(days=1, microseconds=1),
        [["a"], None],
        {"k'": 1},
    ],
    ids=repr,
)
def test_a_value_survives_as_a_literal_a_parameter_and_data(
    spark: SparkSession, value: Any
) -> None:
    assert spark.range(1).select(lit(value)).collect() == [(value,)]
    assert spark.sql("SELECT :v", {"v": value}).collect() == [(value,)]
    assert spark.createDataFrame([(value,), (None,)]).collect() == [(value,), (None,)]


@pytest.mark.parametrize(
    ("rows", "schema", "error_class"),
    [
        ([], None, "CANNOT_INFER_EMPTY_SCHEMA"),
        ([(None,)], None, "CANNOT_DETERMINE_TYPE"),
        ([(1,), (1.5,)], None, "CANNOT_MERGE_TYPE"),
        ([1, 2], None, "CANNOT_INFER_SCHEMA_FOR_TYPE"),
        ([(1, 2), (3,)], None, "FIELD_STRUCT_LENGTH_MISMATCH"),
        ([(1,)], ["a", "b"], "AXIS_LENGTH_MISMATCH"),
        ([(1.5,)], "n int", "FIELD_DATA_TYPE_UNACCEPTABLE"),
        ([(2**31,)], "n int", "FIELD_DATA_TYPE_UNACCEPTABLE"),
        ([("ab",)], "l array<string>", "FIELD_DATA_TYPE_UNACCEPTABLE"),
        ([(decimal.Decimal(100),)], "d decimal(3,1)", "FIELD_DATA_TYPE_UNACCEPTABLE"),
        ([(None,)], "n int not null", "FIELD_NOT_NULLABLE"),
    ],
)
def test_rows_that_do_not_fit_are_refused(
    spark: SparkSession, rows: list[Any], schema: Any, error_class: str
) -> None:
    with pytest.raises(bayou.Error, match=error_class):
        spark.createDataFrame(rows, schema)


def test_a_row_works_by_position_and_by_name() -> None:
    row = pickle.loads(pickle.dumps(Row("id", "inner")(1, Row(a=[Row(b=2)]))))
    assert (row[0], row["id"], row.inner.a[0].b, "id" in row) == (1, 1, 2, True)
    assert row.asDict(recursive=True) == {"id": 1, "inner": {"a": [{"b": 2}]}}


def test_settings_are_kept_or_refused(spark: SparkSession) -> None:
    spark.conf.set("spark.sql.shuffle.partitions", 8)
    spark.conf.set("my.note", "a `b`; 'c'")
    assert spark.conf.get("spark.sql.shuffle.partitions") == "8"
    assert spark.conf.getAll["my.note"] == "a `b`; 'c'"
    spark.conf.unset("my.note")
    assert spark.conf.get("my.note", None) is None
    with pytest.raises(bayou.Error, match=r"spark\.sql\.ansi\.enabled"):
        spark.conf.set("spark.sql.ansi.enabled", False)


def test_reset_goes_back_to_the_settings_that_the_session_was_opened_with(tmp_path: Path) -> None:
    settings = {"spark.sql.session.timeZone": "Asia/Tokyo", "memory_limit": "200MB"}
    with bayou.connect(tmp_path, settings=settings) as session:
        session.sqlScript("SET TIME ZONE 'UTC'; SET threads = 1; RESET")
        assert session.conf.getAll == settings


def test_the_builder_shares_a_session_until_it_is_stopped(tmp_path: Path) -> None:
    with SparkSession.builder.config("spark.sql.warehouse.dir", tmp_path).getOrCreate() as first:
        assert SparkSession.builder.appName("again").getOrCreate() is first
        assert first.sparkContext.appName == "again"
    assert SparkSession.getActiveSession() is None
    with pytest.raises(bayou.Error, match="SESSION_CLOSED"):
        first.sql("SELECT 1")


@pytest.mark.concurrent
def test_threads_share_a_session(spark: SparkSession) -> None:
    def append(number: int) -> None:
        spark.range(number, number + 1).write.mode("append").saveAsTable("t")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(append, range(12)))
    assert sorted(row.id for row in spark.table("t").collect()) == list(range(12))


@pytest.mark.concurrent
def test_python_runs_during_a_statement_and_can_cancel_it(spark: SparkSession) -> None:
    with ThreadPoolExecutor(1) as pool:
        endless = pool.submit(spark.sql(ENDLESS).collect)
        while wait([endless], timeout=0.05).not_done:
            spark.interruptAll()
    with pytest.raises(bayou.Error, match="OPERATION_CANCELED"):
        endless.result()


def test_forked_workers_can_use_their_parent_s_session_and_frames(spark: SparkSession) -> None:
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    spark.sqlScript("CREATE SCHEMA work; USE work; CREATE TABLE t (n BIGINT, hour INT)")
    rows = spark.createDataFrame([(1,), (2,)], ["n"]).selectExpr("n", "hour(timestamp_seconds(0))")
    assert rows.count() == 2

    fork = multiprocessing.get_context("fork")
    workers = [fork.Process(target=rows.write.insertInto, args=["t"]) for _ in range(2)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join(timeout=60)
        worker.kill()
    assert sorted(spark.table("t").collect()) == [(1, 9), (1, 9), (2, 9), (2, 9)]
