"""Runs streams of many small micro-batches, and compares a late batch with an early one.

Each figure is the mean of the ten batches around it, so that it holds one checkpoint of the log,
and the best of several runs.
"""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa

import bayou
from bayou.sql import DataFrame, SparkSession
from bayou.sql.streaming import DataStreamWriter
from bench import arguments, report

BATCH_ROWS = 10
EARLY = 10
MAX_RATIO = 2
UPSERT = """MERGE INTO target t USING (SELECT id % 100 AS id, note FROM batch) s ON t.id = s.id
            WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"""


def _rows(batch: int) -> pa.Table:
    ids = range(batch * BATCH_ROWS, (batch + 1) * BATCH_ROWS)
    return pa.table({"id": ids, "note": [f"note {id}" for id in ids]})


def _from_table(spark: SparkSession, _: Path, batches: int) -> DataFrame:
    for batch in range(batches):
        spark.createDataFrame(_rows(batch)).write.mode("append").saveAsTable("source")
    return spark.readStream.options(startingVersion=0, maxFilesPerTrigger=1).table("source")


def _from_files(spark: SparkSession, folder: Path, batches: int) -> DataFrame:
    (folder / "landing").mkdir()
    for batch in range(batches):
        lines = map(json.dumps, _rows(batch).to_pylist())
        (folder / "landing" / f"{batch}.json").write_text("\n".join(lines))
    reader = spark.readStream.schema("id BIGINT, note STRING").option("maxFilesPerTrigger", 1)
    return reader.json(folder / "landing")


def _from_iterator(spark: SparkSession, _: Path, batches: int) -> DataFrame:
    tables = [_rows(batch) for batch in range(batches)]
    return spark.readStream.option("maxBatchesPerTrigger", 1).arrow(tables)


def _append(rows: DataFrame, batch_id: int) -> None:
    rows.write.mode("append").options(txnAppId="f", txnVersion=batch_id).saveAsTable("target")


Source = Callable[[SparkSession, Path, int], DataFrame]
Sink = Callable[[DataStreamWriter], DataStreamWriter]

JOBS: dict[str, tuple[Source, Sink | None]] = {
    "table": (_from_table, None),
    "files": (_from_files, None),
    "iterator": (_from_iterator, None),
    "merge": (_from_table, lambda writer: writer.foreachBatchSql(UPSERT)),
    "foreach-batch": (_from_table, lambda writer: writer.foreachBatch(_append)),
}


def _costs(job: str, batches: int) -> dict[int, float]:
    """Returns the seconds of each batch."""
    source, sink = JOBS[job]
    with tempfile.TemporaryDirectory() as folder, bayou.connect(folder) as spark:
        spark.sql("CREATE TABLE target (id BIGINT, note STRING)")
        writer = source(spark, Path(folder), batches).writeStream
        writer.option("txnAppId", "bench").trigger(availableNow=True)
        query = sink(writer).start() if sink else writer.toTable("target")

        # A query remembers only its last hundred batches.
        costs: dict[int, float] = {}
        has_ended = False
        while not has_ended:
            has_ended = bool(query.awaitTermination(0.02))
            for batch in query._native.recent_progress():
                costs[batch.batch_id] = batch.duration.total_seconds()
        expected = min(batches * BATCH_ROWS, 100 if job == "merge" else sys.maxsize)
        if spark.table("target").count() != expected:
            sys.exit(f"{job} left the wrong rows")
        return costs


def _around(runs: list[dict[int, float]], batch: int) -> float:
    return min(sum(costs[n] for n in range(batch - 5, batch + 5)) / 10 for costs in runs)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.streams", description=__doc__)
    arguments.add_list(parser, "jobs", JOBS)
    parser.add_argument("--late", type=int, default=1000, help="the late batch")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    rows = []
    for job in options.jobs:
        runs = [_costs(job, options.late + 5) for _ in range(options.runs)]
        early, late = _around(runs, EARLY), _around(runs, options.late)
        ratio = report.judged(f"{late / early:.2f}x", late <= MAX_RATIO * early)
        rows.append([job, f"{early * 1000:.2f}", f"{late * 1000:.2f}", ratio])
    header = ["job", f"ms for batch {EARLY}", f"ms for batch {options.late}", "ratio"]
    print(report.table("Micro-batches", header, rows))


if __name__ == "__main__":
    main()
