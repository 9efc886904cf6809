"""Runs jobs on bayou and its peers, checks that they agree, and prints Markdown tables.

Each run gets a new process and a new copy of the table, with the page cache warm and nothing
waiting to be written. Progress goes to standard error. The status is 1 if bayou fails or if the
engines leave different rows.
"""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from bench import arguments, chart, contest, processes, report
from bench.data import Dataset
from bench.jobs import JOBS
from bench.processes import ENGINES
from bench.shapes import SHAPES

USUAL_ENGINES = ["bayou", "delta-rs", "deltalite", "sail"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    arguments.add_list(parser, "jobs", JOBS)
    arguments.add_list(parser, "engines", ENGINES, USUAL_ENGINES)
    arguments.add_table(parser, rows="10M")
    arguments.add_repeats(parser)
    arguments.add_no_check(parser)
    parser.add_argument("--chart", type=Path, help="also draw the ratios into this SVG file")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    dataset = Dataset(SHAPES[options.shape], options.rows)
    engines = [ENGINES[name] for name in options.engines]
    modes = [arguments.MODES[mode] for mode in options.modes]
    results = [contest.hold(JOBS[name], dataset, engines, modes, options) for name in options.jobs]

    cores = len(os.sched_getaffinity(0))
    title = f"{dataset.shape.name}: {dataset.rows:,} rows, {cores} cores"
    cli_seconds = processes.process_seconds("bayou", "sql", "SELECT 1")
    print(f"## {title}\n\n{report.markdown(results, cli_seconds)}")
    if options.chart:
        options.chart.write_text(chart.svg(results, title))
    return report.verdict([result.job.name for result in results if not result.is_well])


if __name__ == "__main__":
    sys.exit(main())
