"""readStream and writeStream. tests/pyspark holds the cases whose answers are Spark's."""

import json
import queue
import shutil
import subprocess
import threading
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import pyarrow as pa
import pytest
import reruns
from deltalake import DeltaTable

import bayou
from bayou.errors import StreamingQueryException
from bayou.sql import DataFrame, SparkSession
from bayou.sql import functions as F
from bayou.sql.streaming import StreamingQuery


def ids(spark: SparkSession, table: str = "target") -> list[int]:
    return sorted(row.id for row in spark.table(table).collect())


def batches(*groups: list[int]) -> Iterator[Any]:
    return (pa.record_batch({"id": pa.array(group, pa.int64())}) for group in groups)


def catch_up(rows: DataFrame, function: Any = None, **options: Any) -> StreamingQuery:
    writer = rows.writeStream.trigger(availableNow=True).options(**options or {"txnAppId": "job"})
    query = writer.foreachBatch(function).start() if function else writer.toTable("target")
    query.awaitTermination()
    return query


def failure_of(rows: DataFrame, **options: Any) -> str:
    with pytest.raises(bayou.Error) as failure:
        catch_up(rows, **options)
    cause = failure.value.__cause__
    return (cause if isinstance(cause, bayou.Error) else failure.value).error_class


def write_numbered(stream_df: DataFrame, batch_id: int) -> StreamingQuery:
    return (
        stream_df.writeStream.format("delta")
        .option("txnAppId", "orders_ingest_job")
        .option("txnVersion", batch_id)
        .outputMode("append")
        .table("main.default.orders")
    )


@pytest.fixture
def source(spark: SparkSession) -> Any:
    """Makes the table `source` with the ids 0 and 1, and gives a function that streams it."""
    spark.sql("CREATE TABLE source AS SELECT id FROM range(2)")
    return lambda **options: spark.readStream.options(**options).table("source")


def folder_of(tmp_path: Path, table: str) -> Path:
    return tmp_path / "warehouse/main/default" / table


def test_a_numbered_batch_takes_all_input_and_its_replay_takes_none(spark, source, tmp_path):
    spark.sql("INSERT INTO source VALUES (2)")
    stream_df = source(maxFilesPerTrigger=1)
    first = write_numbered(stream_df, 7)
    assert not first.isActive and ids(spark, "orders") == [0, 1, 2]
    assert (first.lastProgress.numInputRows, first.lastProgress.skipped) == (3, False)

    spark.sql("INSERT INTO source VALUES (3)")
    assert [write_numbered(stream_df, n).lastProgress.skipped for n in [7, 6]] == [True, True]
    assert ids(spark, "orders") == [0, 1, 2]
    for batch_id in [8, 9]:
        write_numbered(stream_df, batch_id)
        assert ids(spark, "orders") == [0, 1, 2, 3]
    assert DeltaTable(folder_of(tmp_path, "orders")).transaction_version("orders_ingest_job") == 9


@pytest.mark.parametrize("ending", [".option('txnVersion', 0)", ".trigger(availableNow=True)"])
def test_a_script_that_ends_right_after_the_call_loses_no_batch(spark, tmp_path, ending):
    code = f"""
import time, pyarrow as pa
def slowly():
    for n in range(3):
        yield pa.table({{"id": [n]}})
        time.sleep(0.05)
spark.readStream.arrow(slowly()).writeStream.option("txnAppId", "job"){ending}.table("target")
"""
    for _ in range(2):
        reruns.run(reruns.python_job(tmp_path / "warehouse", code))
        assert ids(spark) == [0, 1, 2]


def test_a_script_ends_even_though_its_iterator_never_does(tmp_path):
    code = """
import threading, pyarrow as pa
def endless():
    yield pa.table({"id": [1]})
    threading.Event().wait()
query = spark.readStream.arrow(endless()).writeStream.foreachBatch(print).start()
while not query.lastProgress:
    query.awaitTermination(0.01)
"""
    assert reruns.run(reruns.python_job(tmp_path, code)) == "DataFrame[id: bigint] 0\n"


def test_each_numbered_iterator_is_a_batch_of_its_own(spark):
    for batch_id in [0, 0, 1]:
        write_numbered(spark.readStream.arrow(batches([1], [2])), batch_id)
    assert ids(spark, "orders") == [1, 1, 2, 2]


@pytest.mark.parametrize(("again", "expected"), [([1, 2, 3], [1, 2, 3]), ([4, 5], [1, 2, 4, 5])])
def test_an_iterator_whose_batch_was_skipped_keeps_only_unwritten_rows(spark, again, expected):
    write_numbered(spark.readStream.arrow(batches([1, 2])), 0)
    stream_df = spark.readStream.arrow(batches(again))
    write_numbered(stream_df, 0)
    write_numbered(stream_df, 1)
    assert ids(spark, "orders") == expected


def test_an_iterator_keeps_the_rows_of_a_write_that_failed(spark):
    spark.sql("CREATE TABLE orders (id BIGINT, CONSTRAINT small CHECK (id < 2))")
    stream_df = spark.readStream.arrow(batches([1], [2]))
    with pytest.raises(StreamingQueryException, match="small"):
        write_numbered(stream_df, 0)
    spark.sql("ALTER TABLE orders DROP CONSTRAINT small")
    write_numbered(stream_df, 0)
    assert ids(spark, "orders") == [1, 2]


def test_an_iterator_that_raised_does_not_pass_for_one_that_ended(spark):
    def broken() -> Iterator[Any]:
        yield from batches([1])
        raise OSError("the line dropped")

    stream_df = spark.readStream.arrow(broken())
    for _ in range(2):
        with pytest.raises(StreamingQueryException, match="the line dropped"):
            write_numbered(stream_df, 0)
    assert ids(spark, "orders") == []


def test_a_rerun_passes_over_an_iterators_rows_however_they_are_cut(spark):
    def rows(*cuts: int, last: str = "e") -> DataFrame:
        nested = [{"id": n, "tags": [{"s": s}, None] * n} for n, s in enumerate("abcd" + last)]
        table = pa.Table.from_pylist(nested)
        return spark.readStream.arrow([table[a:b] for a, b in pairwise(cuts)])

    catch_up(rows(0, 1, 3))
    catch_up(rows(0, 2, 5))
    assert ids(spark) == [0, 1, 2, 3, 4]
    assert failure_of(rows(0, 5, last="f")) == failure_of(rows(0, 4)) == "STREAM_INPUT_CHANGED"


def test_an_iterator_cannot_feed_two_streams(spark):
    rows = spark.readStream.arrow(batches([1]))
    catch_up(rows)
    assert failure_of(rows, txnAppId="other") == "STREAM_INPUT_USED"


def test_a_waiting_iterator_is_committed_as_it_comes_and_ends_its_query(spark):
    arriving: queue.Queue[Any] = queue.Queue()
    rows = spark.readStream.schema("id BIGINT").arrow(iter(arriving.get, None))
    query = rows.writeStream.option("txnAppId", "job").toTable("target")
    arriving.put(pa.table({"id": pa.array([1], pa.int8())}))
    while not query.lastProgress:
        assert not query.awaitTermination(0.01)
    query.stop()
    assert ids(spark) == [1] and query.exception() is None

    query = rows.writeStream.option("txnAppId", "job").toTable("target")
    for item in [*batches([2]), None]:
        arriving.put(item)
    assert spark.streams.awaitAnyTermination(60) and query.awaitTermination(60)
    assert ids(spark) == [1, 2]


def test_a_deleted_or_moved_checkpoint_folder_doubles_nothing(spark, source, tmp_path):
    catch_up(source(), checkpointLocation=tmp_path / "a")
    shutil.rmtree(tmp_path / "a")
    spark.sql("INSERT INTO source VALUES (2)")
    catch_up(source(), checkpointLocation=tmp_path / "a")
    catch_up(source(), checkpointLocation=(tmp_path / "a").rename(tmp_path / "b"))
    assert ids(spark) == [0, 1, 2]


@pytest.mark.parametrize("entry", ["metadata", "offsets/0"])
def test_a_checkpoint_folder_of_sparks_is_refused(source, tmp_path, entry):
    path = tmp_path / "theirs" / entry
    path.parent.mkdir(parents=True)
    path.write_text('{"id":"3b1c5f0e-7d52-4c4e-9a57-0c8f6f1d2a11"}')
    assert failure_of(source(), checkpointLocation=tmp_path / "theirs") == (
        "STREAM_CHECKPOINT_FOREIGN"
    )


def test_a_stream_must_stay_what_it_was(spark, source, tmp_path):
    named = {"checkpointLocation": tmp_path / "checkpoint"}
    assert failure_of(source(), queryName="x") == "STREAMING_CHECKPOINT_MISSING"
    assert failure_of(source(), txnVersion=1) == "DELTA_INVALID_IDEMPOTENT_WRITES_OPTIONS"
    catch_up(source(), **named)
    assert failure_of(source(), function=print, **named) == "STREAM_SINK_CHANGED"
    assert failure_of(source(readChangeFeed=True), **named) == "STREAM_INPUT_CHANGED"
    assert failure_of(spark.readStream.arrow(batches([1])), **named) == "STREAM_INPUT_CHANGED"
    spark.sqlScript("DROP TABLE source; CREATE TABLE source AS SELECT id FROM range(5)")
    assert failure_of(source(), **named) == "DIFFERENT_DELTA_TABLE_READ_BY_STREAMING_SOURCE"


@pytest.mark.parametrize("undo", ["RESTORE target VERSION AS OF 1", "TRUNCATE TABLE target"])
def test_offsets_go_back_with_the_target(spark, source, undo):
    catch_up(source())
    spark.sql("INSERT INTO source VALUES (2)")
    catch_up(source())
    spark.sql(undo)
    catch_up(source())
    assert ids(spark) == [0, 1, 2]


def test_offsets_outlast_the_maintenance_of_both_tables(spark, source, tmp_path):
    catch_up(source(maxFilesPerTrigger=1))
    reruns.age_and_maintain(spark, "target", folder_of(tmp_path, "target"))
    reruns.age_and_maintain(spark, "source", folder_of(tmp_path, "source"))
    spark.sql("INSERT INTO source VALUES (2)")
    catch_up(source())
    assert ids(spark) == [0, 1, 2]


def test_a_source_whose_unread_commits_are_gone_is_an_error(spark, source, tmp_path):
    catch_up(source())
    spark.sql("INSERT INTO source VALUES (2)")
    reruns.age_and_maintain(spark, "source", folder_of(tmp_path, "source"))
    spark.sql("INSERT INTO source VALUES (3)")
    assert failure_of(source()) == "DELTA_MISSING_FILES_UNEXPECTED_VERSION"
    catch_up(source(failOnDataLoss=False))
    assert ids(spark) == [0, 1, 3]


def test_starting_at_the_latest_version_is_fixed_by_the_first_run(spark, source):
    catch_up(source(startingVersion="latest"))
    spark.sql("INSERT INTO source VALUES (2)")
    catch_up(source(startingVersion="latest"))
    assert ids(spark) == [2]


def test_a_new_column_stops_the_stream_until_it_is_restarted(spark, source):
    query = source().writeStream.option("txnAppId", "job").toTable("target")
    query.processAllAvailable()
    spark.sqlScript("ALTER TABLE source ADD COLUMN n INT; INSERT INTO source VALUES (2, 7)")
    with pytest.raises(StreamingQueryException, match="DELTA_SCHEMA_CHANGED_WITH_VERSION"):
        query.processAllAvailable()
    catch_up(source(), txnAppId="job", mergeSchema=True)
    assert sorted(map(tuple, spark.table("target").collect())) == [(0, None), (1, None), (2, 7)]


def test_a_renamed_column_needs_consent(spark, source):
    spark.sql("ALTER TABLE source SET TBLPROPERTIES (delta.columnMapping.mode = 'name')")
    catch_up(source())
    spark.sqlScript("INSERT INTO source VALUES (2); ALTER TABLE source RENAME COLUMN id TO key")
    assert failure_of(source().toDF("id")).startswith("DELTA_STREAMING_INCOMPATIBLE_SCHEMA_CHANGE")
    catch_up(source(allowSourceColumnRename="always").toDF("id"))
    assert ids(spark) == [0, 1, 2]


def test_a_union_of_streams_keeps_an_offset_for_each(spark, source):
    def both() -> DataFrame:
        return source().union(spark.readStream.arrow(batches([5]))).union(source().where("id > 0"))

    catch_up(both())
    spark.sql("INSERT INTO source VALUES (2)")
    catch_up(both())
    assert ids(spark) == [0, 1, 1, 2, 2, 5]


@pytest.mark.parametrize(
    ("query", "step"),
    [
        ("SELECT count(*) FROM s", "aggregation"),
        ("WITH c AS (SELECT * FROM s) SELECT id FROM (SELECT * FROM c) GROUP BY id", "aggregation"),
        ("SELECT DISTINCT id FROM s", "DISTINCT"),
        ("SELECT 1 + row_number() OVER (ORDER BY id) FROM s", "window functions"),
        ("SELECT * FROM s ORDER BY id", "sorting"),
        ("SELECT * FROM s LIMIT 1", "LIMIT"),
        ("SELECT * FROM s JOIN s t USING (id)", "a join of two streams"),
        ("SELECT * FROM source LEFT JOIN s USING (id)", "keeps the rows of a table"),
        ("SELECT * FROM s FULL JOIN source USING (id)", "keeps the rows of a table"),
        ("SELECT * FROM source WHERE id IN (SELECT id FROM s)", "a subquery"),
        ("SELECT * FROM s UNION ALL SELECT 1", "rows that are no stream"),
        ("SELECT * FROM s EXCEPT SELECT 1", "EXCEPT"),
    ],
)
def test_a_stateful_step_is_refused_by_name(spark, source, query, step):
    source().createOrReplaceTempView("s")
    with pytest.raises(bayou.errors.UnsupportedOperationException, match=step):
        catch_up(spark.sql(query))


def test_the_static_side_of_a_join_may_do_anything(spark, source):
    highest = spark.table("source").distinct().agg(F.max("id").alias("id"))
    catch_up(source().join(highest, "id", "left_anti"))
    assert ids(spark) == [0]


def test_a_stream_is_no_batch_and_a_batch_is_no_stream(spark, source):
    assert failure_of(source().dropDuplicates(["id"])) == "UNSUPPORTED_FEATURE.STATEFUL_STREAM"
    assert failure_of(spark.range(1)) == "WRITE_STREAM_NOT_ALLOWED"
    for action in [source().count, lambda: source().write.saveAsTable("copy")]:
        with pytest.raises(bayou.errors.AnalysisException, match=r"writeStream\.start"):
            action()


@pytest.mark.parametrize("kind", ["table", "files", "iterator"])
def test_a_retried_function_sees_the_same_rows_under_the_same_id(spark, source, tmp_path, kind):
    arrived: list[int] = []
    landing = tmp_path / "landing/day=1"
    landing.mkdir(parents=True)
    spark.sql("TRUNCATE TABLE source")

    def arrive(id: int) -> DataFrame:
        arrived.append(id)
        spark.sql(f"INSERT INTO source VALUES ({id})")
        (landing / f"{id}.json").write_text(json.dumps({"id": id}))
        if kind == "files":
            return spark.readStream.json(landing.parent).where("day = 1")
        return source() if kind == "table" else spark.readStream.arrow(batches(arrived))

    seen = []

    def look(rows: DataFrame, batch_id: int) -> None:
        seen.append((batch_id, sorted(row.id for row in rows.collect())))
        if len(seen) == 2:
            raise KeyError("once")

    catch_up(arrive(1), look)
    with pytest.raises(StreamingQueryException) as failure:
        catch_up(arrive(2), look)
    assert isinstance(failure.value.__cause__, KeyError)
    catch_up(arrive(3), look)
    assert seen == [(0, [1]), (1, [2]), (1, [2]), (2, [3])]


def test_a_statement_runs_only_on_input_and_may_create_its_table(spark, source):
    def run(statement: str, name: str) -> None:
        writer = source().writeStream.foreachBatchSql(statement).trigger(availableNow=True)
        writer.start(txnAppId=name).awaitTermination()

    spark.sql("CREATE TABLE latest (id BIGINT)")
    for change in ["INSERT INTO source VALUES (1), (2)", "OPTIMIZE source"]:
        spark.sql(change)
        run("APPLY CHANGES INTO target FROM batch KEYS (id) SEQUENCE BY id", "changes")
        run("INSERT OVERWRITE latest SELECT max(id) FROM batch", "latest")
        assert (ids(spark), ids(spark, "latest")) == ([0, 1, 2], [2])


def test_an_idle_stream_renews_its_offsets_on_a_busy_table(spark, source):
    query = source().writeStream.option("txnAppId", "job").toTable("target")
    query.processAllAvailable()
    for version in range(101):
        spark.sql(
            f"DELETE FROM target WITH (txnAppId = 'other', txnVersion = {version}) WHERE false"
        )
    query.processAllAvailable()
    query.stop()
    assert [batch.numInputRows for batch in query.recentProgress] == [2, 0]
    catch_up(source())
    assert ids(spark) == [0, 1]


def test_a_function_may_stop_its_own_query_and_is_not_run_again(spark, source):
    started, seen = threading.Event(), []

    def stop(rows: DataFrame, batch_id: int) -> None:
        started.wait()
        seen.append(batch_id)
        query.stop()

    query = source().writeStream.foreachBatch(stop).option("txnAppId", "job").start()
    started.set()
    query.awaitTermination()
    catch_up(source(), stop)
    assert seen == [0]


def test_a_stream_may_feed_its_own_source_and_come_to_rest(spark, source):
    rows = source().where("id < 4").selectExpr("id + 2 AS id")
    query = rows.writeStream.option("txnAppId", "job").toTable("source")
    query.processAllAvailable()
    spark.stop()
    assert not query.isActive and ids(spark.newSession(), "source") == list(range(6))


def test_the_command_line_reports_each_batch_and_stops_on_a_signal(spark, source, tmp_path):
    def job(*arguments: str) -> reruns.Job:
        return reruns.cli_job(tmp_path / "warehouse", "--from=source", *arguments, command="stream")

    numbered = ["--txn-app-id=job", "--txn-version=1", "--into=target", "--format=json"]
    reports = [json.loads(reruns.run(job(*numbered))) for _ in range(2)]
    assert [(r["input_rows"], r["skipped"]) for r in reports] == [(2, False), (0, True)]

    select = "--select=SELECT id * 10 AS id FROM source"
    follower = job("--txn-app-id=job", "--into=target", select, "--every=10 milliseconds")
    with subprocess.Popen(follower, stdout=subprocess.PIPE, text=True) as process:
        spark.sql("INSERT INTO source VALUES (2)")
        assert process.stdout and process.stdout.readline().startswith("batch 1: 1 row in ")
        process.terminate()
    assert process.returncode == 143 and ids(spark) == [0, 1, 20]


def test_the_command_line_ends_quietly_when_its_reader_has_gone(spark, source, tmp_path):
    arguments = "--from=source", "--into=target", "--txn-app-id=job", "--every=10 milliseconds"
    job = reruns.cli_job(tmp_path / "warehouse", *arguments, command="stream")
    with subprocess.Popen(job, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        spark.sql("INSERT INTO source VALUES (2)")
        assert (process.stderr.read(), process.wait()) == (b"", 141)
