"""Times the driver's planning of an UPDATE of every file in a long log. No task runs."""

from __future__ import annotations

import argparse
import multiprocessing
import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

import bayou
from bayou import _native
from bench import arguments, data, report
from bench.memory import peak_bytes

SLOTS = 400


class Stopwatch:
    """A scheduler that looks at its job, and gives up."""

    def __init__(self, files: int) -> None:
        self.files = files
        self.row: report.Row = []
        self.idle_bytes = peak_bytes(os.getpid())
        self.start, self.cpu_start = time.perf_counter(), time.process_time()

    def count_slots(self) -> int:
        return SLOTS

    def run(
        self, plan: bytes, stages: Sequence[Sequence[bytes]], cancelled: Callable[[], bool]
    ) -> list[bytes]:
        times = time.perf_counter() - self.start, time.process_time() - self.cpu_start
        memory = peak_bytes(os.getpid()) - self.idle_bytes
        sent = len(plan) + sum(len(task) for tasks in stages for task in tasks)
        self.row = [f"{self.files:,}", *map(report.seconds, times)]
        self.row += [str(size // self.files) for size in (memory, sent)]
        raise bayou.Error("OPERATION_CANCELED", "Only the plan was wanted.")


def plan(table: Path, files: int) -> report.Row:
    session = bayou.connect(settings={"cluster_min_bytes": "1"})
    stopwatch = Stopwatch(files)
    _native.use_cluster(session._engine.native(), stopwatch)
    with suppress(bayou.Error):
        session.sql(f"UPDATE delta.`{table}` SET value = value + 1")
    assert stopwatch.row, "the statement never reached the cluster"
    return stopwatch.row


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.cluster_planning", description=__doc__)
    parser.add_argument("--files", type=arguments.row_count, default="1M", help="by default 1M")
    files = parser.parse_args().files
    table = data.long_log_table(files, key=0)
    # In a new process, whose peak memory is the driver's alone.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        row = pool.submit(plan, table, files).result()
    header = ["files", "seconds", "CPU seconds", "peak bytes a file", "bytes sent a file"]
    print(report.table("Reading the log and planning", header, [row]))


if __name__ == "__main__":
    main()
