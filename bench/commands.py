"""Times every command through the CLI, Python and C++, beside the fastest peer that has it.

Python and C++ stand beside the peer's call. The CLI's time is that of its whole process, so it
stands beside the peer's call plus a Python process that only imports the peer, and pyarrow if the
call reads a source file. The status is 1 if bayou fails, or if any results differ.
"""

from __future__ import annotations

import argparse
import functools
import os
import sys

from bench import arguments, contest, processes, report
from bench.command_jobs import COMMANDS, TARGET
from bench.data import Dataset
from bench.processes import COMMAND_ENGINES
from bench.runs import Run
from bench.shapes import SHAPES

INTERFACES = {"bayou-cli": "CLI", "bayou": "Python", "bayou-cpp": "C++"}
PEER_MODULES = {"delta-rs": "deltalake", "deltalite": "deltalite", "polars": "polars, deltalake"}
HEADER = ["command", "fastest peer", "its call", "its process", *INTERFACES.values()]


@functools.cache
def _import_seconds(peer: str, reads_source: bool) -> float:
    modules = PEER_MODULES[peer] + (", pyarrow.parquet" if reads_source else "")
    return processes.process_seconds(COMMAND_ENGINES[peer].python(), "-c", f"import {modules}")


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.0f}" if seconds >= 0.01 else f"{seconds * 1000:.1f}"


def _cell(run: Run | None, peer_seconds: float | None) -> str:
    if run is None:
        return ""
    time = _milliseconds(run.measurement.seconds)
    if peer_seconds is None:
        return time
    ratio = peer_seconds / run.measurement.seconds
    return f"{time}, {ratio:.1f}x" if ratio >= TARGET else f"**{time}, {ratio:.1f}x**"


def _row(result: report.JobResult, dataset: Dataset) -> report.Row:
    ours = {run.engine: run for run in result.runs}
    peer = result.fastest_peer(vectors=False)
    if peer is None:
        return [result.job.name, "", "", "", *(_cell(ours.get(name), None) for name in INTERFACES)]

    source = getattr(result.job.operation(dataset), "source", None)
    reads_source = source is not None and source.is_file()
    call = peer.measurement.seconds
    process = min(
        run.measurement.seconds + _import_seconds(run.engine, reads_source)
        for run in result.runs
        if run.engine in PEER_MODULES
    )
    cells = [_cell(ours.get(name), process if name == "bayou-cli" else call) for name in INTERFACES]
    return [result.job.name, peer.engine, _milliseconds(call), _milliseconds(process), *cells]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.commands", description=__doc__)
    arguments.add_list(parser, "jobs", COMMANDS)
    arguments.add_list(parser, "engines", COMMAND_ENGINES)
    parser.add_argument("--shape", choices=SHAPES, default="shipments")
    parser.add_argument(
        "--rows", type=arguments.row_counts, default="10k,2M", help="by default 10k,2M"
    )
    arguments.add_repeats(parser)
    arguments.add_no_check(parser)
    options = parser.parse_args()

    engines = [COMMAND_ENGINES[name] for name in options.engines]
    tables, troubled = [], []
    for dataset in (Dataset(SHAPES[options.shape], rows) for rows in options.rows):
        jobs = (COMMANDS[name] for name in options.jobs)
        results = [contest.hold(job, dataset, engines, [False], options) for job in jobs]
        cores = len(os.sched_getaffinity(0))
        title = f"Milliseconds for {dataset.rows:,} {dataset.shape.name}, on {cores} cores"
        tables.append(report.table(title, HEADER, [_row(result, dataset) for result in results]))
        troubled += [result.job.name for result in results if not result.is_well]

    print(*tables, f"What is under {TARGET}x is in bold.", sep="\n")
    return report.verdict(troubled)


if __name__ == "__main__":
    sys.exit(main())
