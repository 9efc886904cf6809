"""Times what only the DataFrame API does, on bayou and on PySpark.

./dev run python -m bench.frames [ROWS]
"""

from __future__ import annotations

import datetime
import importlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import spark

from bench import processes

STEPS = 500


def _jobs(session: Any, functions: Any, row_count: int) -> dict[str, Callable[[], object]]:
    day = datetime.date(2024, 1, 1)
    rows = [(n, f"customer {n % 9973}", n / 7, day, n % 3 == 0) for n in range(row_count)]
    names = ["id", "name", "amount", "day", "paid"]
    declared = "id BIGINT, name STRING, amount DOUBLE, day DATE, paid BOOLEAN"

    def chain(source: Callable[[int], str]) -> object:
        frame = session.range(1000).withColumn("c0", functions.col("id"))
        for step in range(1, STEPS + 1):
            frame = frame.withColumn(f"c{step}", functions.col(source(step)) + step)
        return frame.tail(1)

    return {
        "createDataFrame, names": lambda: session.createDataFrame(rows, names).count(),
        "createDataFrame, DDL": lambda: session.createDataFrame(rows, declared).count(),
        f"{STEPS} withColumn": lambda: chain(lambda _: "id"),
        f"{STEPS} withColumn, each on the last": lambda: chain(lambda step: f"c{step - 1}"),
    }


def _seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def _measure(package: str, row_count: int) -> None:
    """Prints each job's time, as a line of JSON."""
    with tempfile.TemporaryDirectory() as folder:
        is_spark = package == "pyspark"
        session = (
            spark.start(folder) if is_spark else importlib.import_module(package).connect(folder)
        )
        session.createDataFrame([(1,)]).count()  # Warms up.
        jobs = _jobs(session, importlib.import_module(f"{package}.sql.functions"), row_count)
        for name, job in jobs.items():
            print(json.dumps([name, _seconds(job)]), flush=True)


def _times(python: str | Path, package: str, row_count: str) -> dict[str, float]:
    """A job that fails, as on a stack overflow, ends the engine's list."""
    done = subprocess.run(
        [python, "-m", "bench.frames", row_count, package],
        env=processes.variables(),
        capture_output=True,
        text=True,
    )
    if done.returncode != 0:
        print(f"{package} failed: {done.stderr[-300:]}", file=sys.stderr)
    return dict(json.loads(line) for line in done.stdout.splitlines() if line.startswith('["'))


def main(row_count: str = "1000000", package: str | None = None) -> None:
    if package is not None:
        return _measure(package, int(row_count))
    ours = _times(sys.executable, "bayou", row_count)
    theirs = _times(spark.python(), "pyspark", row_count)
    print("| Job | bayou | PySpark | Ratio |\n|---|--:|--:|--:|")
    for job, seconds in ours.items():
        peer = (
            f"{theirs[job]:.2f} s | {theirs[job] / seconds:.1f}x" if job in theirs else "failed |"
        )
        print(f"| {job} | {seconds:.2f} s | {peer} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
