"""Lets bayou and delta-rs each change a table for twenty rounds, and compares what they leave.

A round is an upsert of 1% of the keys, a DELETE and an UPDATE. The report gives the size of the
live files, and the time that other engines take to scan them. The status is 1 if the rows differ.
"""

from __future__ import annotations

import argparse
import contextlib
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder

from bench import arguments, data, report
from bench.checksum import Checksums
from bench.data import Dataset
from bench.engines import bayou, delta_rs
from bench.engines.driver import Driver
from bench.operations import Delete, Update
from bench.rows import make_rows, scramble
from bench.shapes import SHAPES

ROUNDS = 20
MAX_GROWTH = 1.1
SCAN_REPEATS = 7


def _age(driver: Driver, dataset: Dataset) -> None:
    numbers = np.arange(dataset.rows + dataset.rows // 10)
    for number in range(1, ROUNDS + 1):
        chosen = numbers[scramble(numbers, f"round {number}") % 100 == 0]
        driver.commit_rows(make_rows(dataset.shape, chosen, number), dataset.shape.key_columns)
        driver.write(Delete(f"customer_id % 1000 = {number}"))
        driver.write(Update({"qty": "qty + 1"}, f"customer_id % 100 = {number}"))


def _live_bytes(table: Path) -> float:
    return float(sum(pa.table(DeltaTable(table).get_add_actions())["size_bytes"].to_pylist()))


def _query(table: Path, text: str) -> object:
    answer = QueryBuilder().register("t", DeltaTable(table)).execute(text)
    return pa.RecordBatchReader.from_stream(answer).read_all()


def _timed(scan: Callable[[Path], object]) -> Callable[[Path], float]:
    def once(table: Path) -> float:
        start = time.perf_counter()
        scan(table)
        return time.perf_counter() - start

    return lambda table: min(once(table) for _ in range(SCAN_REPEATS))


_GROUPED = "SELECT region, sum(amount) FROM t WHERE order_status = 'shipped' GROUP BY region"
MEASURES: dict[str, Callable[[Path], float]] = {
    "live files, MB": lambda table: _live_bytes(table) / 1e6,
    "delta-rs reads all, s": _timed(lambda table: _query(table, "SELECT * FROM t")),
    "delta-rs filters and groups, s": _timed(lambda table: _query(table, _GROUPED)),
    "Polars reads all, s": _timed(lambda table: pl.read_delta(str(table))),
}


def _row(name: str, ours: list[Path], theirs: Path) -> report.Row:
    reference = MEASURES[name](theirs)
    cells = [name, report.seconds(reference)]
    for value in map(MEASURES[name], ours):
        text = f"{report.seconds(value)}, {value / reference:.2f}x"
        cells.append(report.judged(text, value <= MAX_GROWTH * reference))
    return cells


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.aging", description=__doc__)
    arguments.add_table(parser, rows="2M")
    options = parser.parse_args()
    dataset = Dataset(SHAPES[options.shape], options.rows)
    checksums = Checksums(dataset.table(vectors=False))

    with contextlib.ExitStack() as copies:

        def aged(driver: Callable[[Path], Driver], vectors: bool) -> Path:
            table = copies.enter_context(data.copy_of(dataset.table(vectors)))
            _age(driver(table), dataset)
            return table

        theirs = aged(delta_rs.Driver, vectors=False)
        ours = [aged(bayou.Driver, arguments.MODES[mode]) for mode in options.modes]
        header = ["what", "by delta-rs", *(f"by bayou, {mode}" for mode in options.modes)]
        rows = [_row(name, ours, theirs) for name in MEASURES]
        print(report.table(f"{dataset.rows:,} rows after {ROUNDS} rounds", header, rows))
        expected = checksums.of(theirs)
        by_mode = zip(options.modes, ours, strict=True)
        return report.verdict([mode for mode, table in by_mode if checksums.of(table) != expected])


if __name__ == "__main__":
    sys.exit(main())
