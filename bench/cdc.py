"""Compares APPLY CHANGES and INSERT IF NOT EXISTS with the statements that they replace.

The status is 1 if the statements of one comparison leave different rows.
"""

from __future__ import annotations

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa

import bayou
from bench import arguments, jobs, report
from bench.checksum import Checksums
from bench.data import Dataset
from bench.engines import statements
from bench.engines.driver import equal_keys
from bench.operations import InsertAbsent, Operation, Statement, Upsert
from bench.runs import Run, run_once
from bench.shapes import SHAPES

MAX_SLOWDOWN = 1.5
MAX_BATCH_GROWTH = 2
BATCH_ROWS = 100
HEADER = ["statement", "seconds", "peak in MiB", "to the first"]


@dataclass(frozen=True)
class Contender:
    name: str
    table: Path
    operation: Operation


def _changes(dataset: Dataset, vectors: bool) -> Iterator[Contender]:
    keys, merge = ", ".join(dataset.shape.key_columns), jobs.cdc(dataset)
    apply = replace(merge, as_merge=False)
    # It changes no value, so the table keeps its files.
    remember = f"APPLY CHANGES INTO {{table}} FROM {{table}} KEYS ({keys}) SEQUENCE BY 0L"
    remembered = dataset.table_after(vectors, "remembered", [remember])

    yield Contender("the cdc job's MERGE", dataset.table(vectors), merge)
    yield Contender("APPLY CHANGES", dataset.table(vectors), apply)
    yield Contender("APPLY CHANGES, with state for every key", remembered, apply)


def _absent(dataset: Dataset, job: str) -> Iterator[Contender]:
    upsert = jobs.JOBS[job].operation(dataset)
    assert isinstance(upsert, Upsert)
    yield Contender("IF NOT EXISTS", dataset.table(False), InsertAbsent(upsert.source, upsert.keys))

    source, keys = statements.parquet(upsert.source), upsert.keys
    others = {
        "WHERE NOT EXISTS": (
            f"INSERT INTO {{table}} SELECT * FROM {source} s "
            f"WHERE NOT EXISTS (SELECT 1 FROM {{table}} t WHERE {equal_keys(keys)})"
        ),
        "MERGE": (
            f"MERGE INTO {{table}} t USING {source} s ON {equal_keys(keys)} "
            "WHEN NOT MATCHED THEN INSERT *"
        ),
    }
    for name, text in others.items():
        yield Contender(name, dataset.table(False), Statement(text))


def _compare(title: str, contenders: Iterator[Contender], options: argparse.Namespace) -> bool:
    """Prints a table, and returns whether all left the same rows."""
    rows: list[report.Row] = []
    best: list[Run] = []
    outcomes = []
    for contender in contenders:
        checksums = Checksums(contender.table)

        def run(checks: Checksums | None, it: Contender = contender) -> Run:
            return run_once("bayou", False, it.table, it.operation, checks)

        runs = [run(None) for _ in range(options.repeats)]
        best.append(min(runs, key=lambda run: run.measurement.seconds))
        if not options.no_check:
            outcomes.append(run(checksums).outcome)
        seconds, peak = best[-1].measurement.seconds, best[-1].measurement.peak_bytes
        ratio = seconds / best[0].measurement.seconds
        judged = report.judged(f"{ratio:.2f}x", ratio <= MAX_SLOWDOWN) if rows else ""
        rows.append([contender.name, report.seconds(seconds), f"{peak >> 20}", judged])
    print(report.table(title, HEADER, rows), flush=True)
    return all(outcome == outcomes[0] for outcome in outcomes)


def _time_batches(kind: str, count: int) -> report.Row:
    """Half of each batch updates keys of the one before, and half is new."""
    times = []
    with tempfile.TemporaryDirectory() as folder, bayou.connect(folder) as spark:
        for batch in range(count):
            ids = range(batch * BATCH_ROWS // 2, batch * BATCH_ROWS // 2 + BATCH_ROWS)
            events = pa.table({"id": ids, "v": [f"{batch}"] * len(ids), "seq": [batch] * len(ids)})
            spark.createDataFrame(events).createOrReplaceTempView("batch")
            start = time.perf_counter()
            spark.sql(f"APPLY CHANGES INTO t FROM batch KEYS (id) SEQUENCE BY seq STORED AS {kind}")
            times.append(time.perf_counter() - start)
    early, late = statistics.mean(times[5:25]), statistics.mean(times[-20:])
    growth = report.judged(f"{late / early:.1f}x", late / early <= MAX_BATCH_GROWTH)
    return [kind, report.seconds(early), report.seconds(late), growth]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.cdc", description=__doc__)
    arguments.add_list(parser, "parts", ["changes", "absent", "batches"])
    arguments.add_table(parser, rows="10M")
    parser.add_argument("--batches", type=int, default=1000)
    arguments.add_repeats(parser, default=3)
    arguments.add_no_check(parser)
    options = parser.parse_args()

    dataset = Dataset(SHAPES[options.shape], options.rows)
    comparisons = {}
    if "changes" in options.parts:
        for vectors in (arguments.MODES[mode] for mode in options.modes):
            comparisons[f"Changes, {report.mode_name(vectors)}"] = _changes(dataset, vectors)
    if "absent" in options.parts:
        for job in ["upsert-recent", "upsert-scattered", "merge-half"]:
            comparisons[f"The absent rows of {job}"] = _absent(dataset, job)
    differing = [title for title, each in comparisons.items() if not _compare(title, each, options)]

    if "batches" in options.parts:
        rows = [_time_batches(kind, options.batches) for kind in ("SCD TYPE 1", "SCD TYPE 2")]
        header = ["stored as", "seconds at first", f"after {options.batches}", "growth"]
        print(report.table(f"Batches of {BATCH_ROWS} changes", header, rows))
    return report.verdict(differing)


if __name__ == "__main__":
    sys.exit(main())
