"""Times several writers on one table, each in a process of its own."""

from __future__ import annotations

import importlib
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from threading import Barrier

import pyarrow.parquet as pq

from bench.engines.driver import Driver
from bench.operations import Race

_START_TIMEOUT_SECONDS = 120


def _write(
    module: str, table: Path, race: Race, writer: int, start: Barrier
) -> tuple[float, float, int]:
    """Returns when it began and ended, and its peak memory."""
    driver: Driver = importlib.import_module(module).Driver(table)
    rows = pq.ParquetFile(race.source).read()
    size = len(rows) // race.commits
    start.wait(_START_TIMEOUT_SECONDS)

    began = time.monotonic()
    for commit in range(writer, race.commits, race.writers):
        driver.commit_rows(rows.slice(commit * size, size), race.keys)
    return began, time.monotonic(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10


def time_race(module: str, table: Path, race: Race) -> tuple[float, int]:
    """Returns the seconds for each merge that the writers finish, and their memory together."""
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(race.writers, context) as pool:
        start = manager.Barrier(race.writers)
        runs = [pool.submit(_write, module, table, race, i, start) for i in range(race.writers)]
        began, ended, peaks = zip(*(run.result() for run in runs), strict=True)
    return (max(ended) - min(began)) / race.commits, sum(peaks)
