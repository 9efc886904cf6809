"""Runs one job on several engines, and checks that they agree."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from dataclasses import replace

from bench import report
from bench.checksum import Checksums
from bench.data import Dataset
from bench.jobs import Job
from bench.processes import Engine, EngineFailure
from bench.runs import run_once


def hold(
    job: Job,
    dataset: Dataset,
    engines: Sequence[Engine],
    modes: Sequence[bool],
    options: argparse.Namespace,
) -> report.JobResult:
    """`modes` say whether the table has deletion vectors. A peer's failure is only logged."""
    operation = job.operation(dataset)
    checksums = None if options.no_check else Checksums(job.table(dataset, False))
    runs, is_well = [], True
    for vectors in modes:
        for engine in engines:
            vectors_apply = engine.writes_vectors and job.target_with_vectors is not None
            if not engine.can_run(operation) or (vectors and not vectors_apply):
                continue
            try:
                table = job.table(dataset, vectors)
                checks = [checksums, *[None] * (options.repeats - 1)]
                tries = [run_once(engine.name, vectors, table, operation, c) for c in checks]
            except EngineFailure as failure:
                report.log(f"{job.name}: {engine.name} FAILED with {failure}")
                is_well = is_well and engine.is_peer
                continue
            best = min(tries, key=lambda run: run.measurement.seconds)
            runs.append(replace(best, outcome=tries[0].outcome))

    times = (f"{run.label} {report.seconds(run.measurement.seconds)}" for run in runs)
    report.log(f"{job.name}, {dataset.rows:,} rows: {', '.join(times)}")
    if any(run.outcome != runs[0].outcome for run in runs):
        report.log(f"{job.name}: THE ENGINES DISAGREE")
        for run in runs:
            report.log(f"  {run.label}: {run.outcome}")
        is_well = False
    return report.JobResult(job, runs, is_well)
