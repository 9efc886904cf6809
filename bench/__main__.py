"""Runs jobs on bayou and its peers, checks that they agree, and prints Markdown tables.

Each run gets a new process and a new copy of the table, with the page cache warm and nothing
waiting to be written. Progress goes to standard error. The status is 1 if bayou fails or if the
engines leave different rows.
"""

from __future__ import annotations

import argparse
import contextlib
import itertools
import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

from bench import arguments, chart, report
from bench.checksum import Checksums
from bench.data import Dataset
from bench.jobs import JOBS, Job
from bench.processes import ENGINES, EngineFailure
from bench.report import JobResult
from bench.runs import run_once
from bench.shapes import SHAPES

USUAL_ENGINES = ["bayou", "delta-rs", "deltalite", "sail"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    arguments.add_list(parser, "jobs", JOBS)
    arguments.add_list(parser, "engines", ENGINES, USUAL_ENGINES)
    arguments.add_table(parser, rows="10M")
    parser.add_argument("--repeats", type=int, default=1, help="report the best of this many runs")
    parser.add_argument("--no-check", action="store_true", help="do not compare the rows left")
    parser.add_argument("--chart", type=Path, help="also draw the ratios into this SVG file")
    return parser.parse_args()


def run_job(job: Job, dataset: Dataset, options: argparse.Namespace) -> tuple[JobResult, bool]:
    """Returns the runs, and whether all is well."""
    operation = job.operation(dataset)
    checksums = None if options.no_check else Checksums(job.table(dataset, False))
    runs, well = [], True
    for mode, name in itertools.product(options.modes, options.engines):
        engine, vectors = ENGINES[name], arguments.MODES[mode]
        vectors_apply = engine.writes_vectors and job.target_with_vectors is not None
        if not engine.can_run(operation) or (vectors and not vectors_apply):
            continue
        try:
            table = job.table(dataset, vectors)
            checks = [checksums, *[None] * (options.repeats - 1)]
            tries = [run_once(name, vectors, table, operation, check) for check in checks]
        except EngineFailure as failure:
            print(f"{job.name} {mode} {name}: FAILED with {failure}")
            well = well and engine.is_peer
            continue
        best = min(tries, key=lambda run: run.measurement.seconds)
        runs.append(replace(best, outcome=tries[0].outcome))
        print(f"{job.name} {mode} {name}: {report.seconds(best.measurement.seconds)} s")

    if any(run.outcome != runs[0].outcome for run in runs):
        print(f"{job.name}: THE ENGINES DISAGREE")
        for run in runs:
            print(f"  {run.engine}{' with vectors' if run.vectors else ''}: {run.outcome}")
        well = False
    return JobResult(job, runs), well


def cli_startup_seconds() -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run(["bayou", "sql", "SELECT 1"], check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> int:
    options = parse_arguments()
    dataset = Dataset(SHAPES[options.shape], options.rows)
    with contextlib.redirect_stdout(sys.stderr):
        outcomes = [run_job(JOBS[name], dataset, options) for name in options.jobs]

    cores = len(os.sched_getaffinity(0))
    title = f"{dataset.shape.name}: {dataset.rows:,} rows, {cores} cores"
    results = [result for result, _ in outcomes]
    print(f"## {title}\n\n{report.markdown(results, cli_startup_seconds())}")
    if options.chart:
        options.chart.write_text(chart.svg(results, title))
    if troubled := [result.job.name for result, well in outcomes if not well]:
        print(f"**Failed, or not the same rows: {', '.join(troubled)}.**")
    return 1 if troubled else 0


if __name__ == "__main__":
    sys.exit(main())
