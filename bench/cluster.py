"""Runs MERGE jobs with bayou and with Delta Spark, on one Spark cluster of two executors.

The status is 1 if they leave different rows.
"""

from __future__ import annotations

import argparse
import os
import site
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import spark

import bayou
from bench import arguments, data, report, runs
from bench.checksum import Checksums
from bench.data import Dataset
from bench.engines.spark_sql import SparkSqlDriver
from bench.jobs import JOBS
from bench.operations import ApplyChanges, Upsert
from bench.shapes import SHAPES

MERGE_JOBS = ["upsert-scattered", "cdc", "merge-half"]
TARGET = 3
EXECUTOR_MEGABYTES = 4096
SETTINGS = {"spark.driver.memory": "2g", "spark.executor.memoryOverhead": "2g"}
HEADER = ["job", "mode", "bayou", "Spark", "ratio", "MB shuffled by bayou", "by Spark"]


@dataclass(frozen=True, order=True)
class Run:
    seconds: float
    shuffled_bytes: int


def start_cluster(folder: str) -> Any:
    """In this process, so that both engines use the same executors."""
    ask = [str(spark.python()), "-c", "import site; print(site.getsitepackages()[0])"]
    site.addsitedir(subprocess.check_output(ask, text=True).strip())
    return spark.start_cluster(folder, SETTINGS, EXECUTOR_MEGABYTES)


def shuffled_so_far(cluster: Any) -> int:
    context = cluster.sparkContext._jsc.sc()
    context.listenerBus().waitUntilEmpty()
    executors = context.statusStore().executorList(False)
    return sum(executors.apply(i).totalShuffleWrite() for i in range(executors.size()))


def run_once(
    session: Any, cluster: Any, pristine: Path, merge: Upsert | ApplyChanges, checksums: Checksums
) -> tuple[Run, object]:
    with data.copy_of(pristine) as table:
        os.sync()
        runs.warm(table)
        driver = SparkSqlDriver(session, table)

        shuffled, start = shuffled_so_far(cluster), time.perf_counter()
        driver.write(merge)
        run = Run(time.perf_counter() - start, shuffled_so_far(cluster) - shuffled)
        return run, checksums.of(table)


def compare(
    sessions: list[Any], name: str, vectors: bool, dataset: Dataset, repeats: int
) -> tuple[report.Row, bool]:
    """`sessions` are bayou's and Spark's. Also returns whether they leave the same rows."""
    pristine, merge = JOBS[name].table(dataset, vectors), JOBS[name].operation(dataset)
    assert isinstance(merge, Upsert | ApplyChanges)
    checksums = Checksums(pristine)
    best, outcomes = [], set()
    for session in sessions:
        tries = [run_once(session, sessions[1], pristine, merge, checksums) for _ in range(repeats)]
        best.append(min(run for run, _ in tries))
        outcomes |= {str(outcome) for _, outcome in tries}

    ratio = best[1].seconds / best[0].seconds
    row = [name, report.mode_name(vectors), *(report.seconds(run.seconds) for run in best)]
    row.append(report.judged(f"{ratio:.1f}x", ratio >= TARGET))
    row += [f"{run.shuffled_bytes / 1e6:.2f}" for run in best]
    report.log(" ".join(row))
    return row, len(outcomes) == 1


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.cluster", description=__doc__)
    arguments.add_list(parser, "jobs", MERGE_JOBS)
    arguments.add_table(parser, rows="10M")
    arguments.add_repeats(parser, default=2)
    parser.add_argument("--broadcast-bytes", help="the setting cluster_broadcast_bytes")
    options = parser.parse_args()
    dataset = Dataset(SHAPES[options.shape], options.rows)
    # However small the table, no job may stay on the driver.
    settings = {"cluster_min_bytes": "1"}
    if options.broadcast_bytes:
        settings["cluster_broadcast_bytes"] = options.broadcast_bytes

    with tempfile.TemporaryDirectory() as folder, start_cluster(folder) as cluster:
        sessions = [bayou.connect(folder, spark=cluster, settings=settings), cluster]
        results = [
            compare(sessions, name, arguments.MODES[mode], dataset, options.repeats)
            for name in options.jobs
            for mode in options.modes
        ]

    title = f"Seconds for {dataset.rows:,} rows on two executors"
    print(report.table(title, HEADER, [row for row, _ in results]))
    return report.verdict([row[0] for row, agree in results if not agree])


if __name__ == "__main__":
    sys.exit(main())
