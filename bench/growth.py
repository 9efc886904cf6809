"""Runs bayou's jobs on a table, on one of ten times the rows, and on that with a 1GB limit.

Every run reads from the disk, since the page cache may not hold the larger table. The status is 1
if the limit changes the rows that a job leaves.
"""

from __future__ import annotations

import argparse
import sys

from bench import arguments, report
from bench.checksum import Checksums
from bench.data import Dataset
from bench.engines.bayou_limited import MEMORY_LIMIT
from bench.jobs import JOBS, Job
from bench.runs import Run, evict, run_once
from bench.shapes import SHAPES

GROWTH = 10
MAX_SLOWDOWN = 12
MAX_PEAK = 1.25 * MEMORY_LIMIT
USUAL_JOBS = [
    *["upsert-scattered", "upsert-all-columns", "upsert-recent", "merge-half", "cdc", "delete"],
    *["update-point", "update-column", "append-parquet", "scan"],
]
HEADER = ["job", "seconds", "10x the rows", "growth", "with the limit", "peak in MiB"]


def _run(engine: str, job: Job, dataset: Dataset, vectors: bool, checks: Checksums | None) -> Run:
    table = job.table(dataset, vectors)
    run = run_once(engine, vectors, table, job.operation(dataset), checks, evict)
    took = report.seconds(run.measurement.seconds)
    report.log(f"{job.name} {dataset.rows:,} {engine}: {took} s")
    return run


def _row(job: Job, small: Run, large: Run, limited: Run) -> report.Row:
    growth = large.measurement.seconds / small.measurement.seconds
    peak = limited.measurement.peak_bytes
    return [
        job.name,
        report.seconds(small.measurement.seconds),
        report.seconds(large.measurement.seconds),
        report.judged(f"{growth:.1f}x", growth <= MAX_SLOWDOWN),
        report.seconds(limited.measurement.seconds),
        report.judged(f"{peak >> 20}", peak <= MAX_PEAK),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.growth", description=__doc__)
    arguments.add_list(parser, "jobs", JOBS, USUAL_JOBS)
    arguments.add_table(parser, rows="10M")
    arguments.add_no_check(parser)
    options = parser.parse_args()

    small = Dataset(SHAPES[options.shape], options.rows)
    large = Dataset(small.shape, small.rows * GROWTH)
    differing = []
    for mode in options.modes:
        vectors, rows = arguments.MODES[mode], []
        for job in (JOBS[name] for name in options.jobs):
            checks = None if options.no_check else Checksums(job.table(large, False))
            first = _run("bayou", job, small, vectors, None)
            grown = _run("bayou", job, large, vectors, checks)
            limited = _run("bayou-limited", job, large, vectors, checks)
            rows.append(_row(job, first, grown, limited))
            if grown.outcome != limited.outcome:
                differing.append(job.name)
        title = f"Growth from {small.rows:,} rows, {report.mode_name(vectors)}"
        print(report.table(title, HEADER, rows), flush=True)

    return report.verdict(differing)


if __name__ == "__main__":
    sys.exit(main())
