"""Runs one operation on one engine: `python -m bench.worker REQUEST_FILE REPLY_FILE`."""

from __future__ import annotations

import importlib
import os
import pickle
import sys
import time
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from bench.engines.driver import Driver
from bench.memory import peak_bytes
from bench.operations import (
    ApplyChanges,
    FromMemory,
    Measurement,
    Operation,
    Query,
    Race,
    Read,
    Write,
)
from bench.race import measure_race


def load_source(operation: Operation) -> Any:
    """Returns the rows that the operation wants in memory, if any. The peak starts anew."""
    rows = pq.ParquetFile(operation.source).read() if isinstance(operation, FromMemory) else None
    pa.default_memory_pool().release_unused()
    Path("/proc/self/clear_refs").write_text("5")
    return rows


def time_operation(
    driver: Driver, operation: Operation, rows: Any
) -> tuple[float, list[str] | None]:
    """Returns the seconds that it took, and the answer of a query or a read."""
    if isinstance(operation, FromMemory):
        size = len(rows) // operation.commits
        start = time.perf_counter()
        for commit in range(operation.commits_made):
            driver.commit_rows(rows.slice(commit * size, size), operation.keys)
        return (time.perf_counter() - start) / operation.commits_made, None

    start = time.perf_counter()
    if isinstance(operation, Query):
        answer = sorted(" ".join(map(str, row)) for row in driver.query(operation))
        return time.perf_counter() - start, answer
    if isinstance(operation, Read):
        totals = driver.read(operation)
        seconds = time.perf_counter() - start
        return seconds, [str(total) for total in totals()]
    assert isinstance(operation, Write)
    driver.write(operation)
    return time.perf_counter() - start, None


def measure(module: str, table: Path, operation: Operation) -> Measurement:
    if isinstance(operation, Race):
        return measure_race(module, table, operation)

    if isinstance(operation, ApplyChanges):
        # delta-rs needs it to group the changes. Loading it brings in pandas, which is not timed.
        importlib.import_module("pyarrow.acero")
    rows = load_source(operation)
    idle_bytes = peak_bytes(os.getpid())

    start = time.perf_counter()
    driver: Driver = importlib.import_module(module).Driver(table)
    startup = time.perf_counter() - start

    seconds, answer = time_operation(driver, operation, rows)
    return Measurement(seconds, startup, peak_bytes(os.getpid()), idle_bytes, answer)


def main() -> None:
    request, reply = map(Path, sys.argv[1:])
    module, table, operation = pickle.loads(request.read_bytes())
    measurement = measure(f"bench.engines.{module}", table, operation)
    reply.write_bytes(pickle.dumps(measurement))
    # Spark Connect's client would retry for minutes to take leave of a server that has stopped.
    os._exit(0)


if __name__ == "__main__":
    main()
