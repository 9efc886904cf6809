"""Times several writers on one table, each in a process of its own."""

from __future__ import annotations

import importlib
import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from threading import Barrier

import pyarrow.parquet as pq

from bench.engines.driver import Driver
from bench.memory import peak_bytes
from bench.operations import Measurement, Race

_START_TIMEOUT_SECONDS = 120


def _write(module: str, table: Path, race: Race, writer: int, start: Barrier) -> Measurement:
    rows = pq.ParquetFile(race.source).read()
    size = len(rows) // race.commits
    idle_bytes = peak_bytes(os.getpid())

    began = time.perf_counter()
    driver: Driver = importlib.import_module(module).Driver(table)
    startup = time.perf_counter() - began

    start.wait(_START_TIMEOUT_SECONDS)
    began = time.perf_counter()
    for commit in range(writer, race.commits, race.writers):
        driver.commit_rows(rows.slice(commit * size, size), race.keys)
    seconds = time.perf_counter() - began
    return Measurement(seconds, startup, peak_bytes(os.getpid()), idle_bytes, None)


def measure_race(module: str, table: Path, race: Race) -> Measurement:
    """The writers start together, so the race lasts as long as the slowest."""
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(race.writers, context) as pool:
        start = manager.Barrier(race.writers)
        futures = [pool.submit(_write, module, table, race, i, start) for i in range(race.writers)]
        runs = [future.result() for future in futures]
    return Measurement(
        seconds=max(run.seconds for run in runs) / race.commits,
        startup_seconds=min(run.startup_seconds for run in runs),
        peak_bytes=sum(run.peak_bytes for run in runs),
        idle_bytes=sum(run.idle_bytes for run in runs),
        answer=None,
    )
