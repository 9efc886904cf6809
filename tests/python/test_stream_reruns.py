"""Streams that are killed, rerun and raced leave each row once."""

from pathlib import Path

import pytest
import reruns

from bayou.sql import SparkSession

pytestmark = pytest.mark.concurrent

BATCHES = 12
ROWS = 3

ITERATOR = f"""
import pyarrow as pa
batches = (pa.table({{"id": range(n * {ROWS}, (n + 1) * {ROWS})}}) for n in range({BATCHES}))
rows = spark.readStream.option("maxBatchesPerTrigger", 1).arrow(batches)
rows.writeStream.option("txnAppId", "job").toTable("target").awaitTermination()
"""

FUNCTION = """
def write(rows, batch_id):
    rows.write.mode("append").options(txnAppId="f", txnVersion=batch_id).saveAsTable("target")
rows = spark.readStream.option("maxFilesPerTrigger", 1).json(sys.argv[1] + "/../landing")
writer = rows.writeStream.foreachBatch(write).trigger(availableNow=True)
writer.start(txnAppId="job").awaitTermination()
"""

# Run twice on one batch, it would delete those rows.
MERGE = """MERGE INTO target USING batch ON target.id = batch.id
           WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT *"""
CHANGES = "APPLY CHANGES INTO target FROM batch KEYS (id) SEQUENCE BY id STORED AS SCD TYPE 2"
FROM_START = "startingVersion=0"


def prepare(spark: SparkSession, tmp_path: Path, kind: str) -> reruns.Job:
    """Returns a job that should leave each id of the input once in `target`."""
    warehouse, landing = tmp_path / "warehouse", tmp_path / "landing"
    landing.mkdir()
    spark.sql("CREATE TABLE source (id BIGINT) TBLPROPERTIES (delta.enableChangeDataFeed = true)")
    for first in range(0, BATCHES * ROWS, ROWS):
        spark.sql(f"INSERT INTO source SELECT * FROM range({first}, {first + ROWS})")
        lines = (f'{{"id": {id}}}\n' for id in range(first, first + ROWS))
        (landing / f"{first}.json").write_text("".join(lines))

    if kind in ("iterator", "function"):
        return reruns.python_job(warehouse, ITERATOR if kind == "iterator" else FUNCTION)
    if kind == "merge":
        spark.sql("CREATE TABLE target (id BIGINT)")
    named, table = "--txn-app-id=job", ["--from=source", "--into=target"]
    arguments = {
        "snapshot": [f"--checkpoint={tmp_path}/checkpoint", *table],
        "feed": [named, *table, "--read-option=readChangeFeed=true", "--read-option", FROM_START],
        "files": [named, f"--from={landing}", "--from-format=json", "--into=target"],
        "numbered": [named, "--txn-version=1", *table],
        "merge": [named, "--from=source", f"--each={MERGE}"],
        "changes": [named, "--from=source", f"--each={CHANGES}"],
    }
    limit = "--read-option=maxFilesPerTrigger=1"
    return reruns.cli_job(warehouse, limit, *arguments[kind], command="stream")


def check(spark: SparkSession) -> None:
    assert sorted(row.id for row in spark.table("target").collect()) == list(range(BATCHES * ROWS))


KINDS = ["snapshot", "feed", "files", "numbered", "merge", "changes", "iterator", "function"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_stream_that_is_killed_and_rerun_writes_each_row_once(spark, tmp_path, kind):
    job = prepare(spark, tmp_path, kind)
    seed, kills = KINDS.index(kind), 4 if kind in ("iterator", "function") else 8
    assert reruns.kill_and_rerun(job, tmp_path, seed, kills, files=4 if kind == "numbered" else 9)
    check(spark)


@pytest.mark.parametrize("kind", KINDS)
def test_a_stream_that_races_itself_writes_each_row_once(spark, tmp_path, kind):
    reruns.race(prepare(spark, tmp_path, kind))
    check(spark)
