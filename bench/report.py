"""Prints the benchmark's results as Markdown tables."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from bench.jobs import Job
from bench.processes import ALL_ENGINES, ENGINES
from bench.runs import Run

Row = list[str]

MAX_MEMORY_SHARE = 0.5
MAX_SIZE_SHARE = 1.1


@dataclass(frozen=True)
class JobResult:
    job: Job
    # The fastest run of each engine in each mode.
    runs: list[Run]
    # bayou has not failed, and the engines agree.
    is_well: bool

    def fastest_peer(self, vectors: bool) -> Run | None:
        """With deletion vectors, bayou must also beat the peers that run without them."""
        peers = [run for run in self.runs if ALL_ENGINES[run.engine].is_peer]
        peers = [run for run in peers if vectors or not run.vectors]
        return min(peers, key=lambda run: run.measurement.seconds, default=None)

    def ratio(self, vectors: bool) -> float | None:
        """How many times as fast as the fastest peer bayou is."""
        peer = self.fastest_peer(vectors)
        ours = next((r for r in self.runs if r.engine == "bayou" and r.vectors == vectors), None)
        return peer.measurement.seconds / ours.measurement.seconds if peer and ours else None


def seconds(value: float) -> str:
    return f"{value:.2f}" if value >= 0.1 else f"{value:.4f}"


def judged(figure: str, meets_target: bool) -> str:
    return f"{figure} {'met' if meets_target else 'MISSED'}"


def log(progress: str) -> None:
    print(progress, file=sys.stderr)


def verdict(troubled: Sequence[str]) -> int:
    """Returns the exit status."""
    if troubled:
        print(f"**Failed, or not the same results: {', '.join(troubled)}.**")
    return 1 if troubled else 0


def mode_name(vectors: bool) -> str:
    return "with deletion vectors" if vectors else "rewriting files"


def _megabytes(size: int) -> str:
    return f"{size / 1e6:.0f}" if size >= 1e7 else f"{size / 1e6:.2f}"


def table(title: str, header: Row, rows: Sequence[Row]) -> str:
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]

    def line(row: Row) -> str:
        return f"| {' | '.join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])} |"

    return "\n".join([f"### {title}", "", *map(line, [header, rule, *rows]), ""])


def _ratio(result: JobResult, vectors: bool) -> Row:
    peer, ratio = result.fastest_peer(vectors), result.ratio(vectors)
    target = result.job.target_with_vectors if vectors else result.job.target
    if peer is None or ratio is None or target is None:
        return ["", "", ""]
    fastest = peer.engine + (", rewriting" if vectors and not peer.vectors else "")
    return [fastest, f"{ratio:.1f}x", judged(f"{target:g}x", ratio >= target)]


def _shares(result: JobResult, ours: Run | None) -> Row:
    """bayou's memory and bytes written, as shares of those of delta-rs."""
    theirs = next((run for run in result.runs if run.engine == "delta-rs"), None)
    if ours is None or theirs is None or theirs.bytes_written == 0:
        return ["", ""]
    memory = ours.measurement.engine_bytes / theirs.measurement.engine_bytes
    size = ours.bytes_written / theirs.bytes_written
    return [
        judged(f"{memory:.0%}", memory <= MAX_MEMORY_SHARE),
        judged(f"{size:.0%}", size <= MAX_SIZE_SHARE),
    ]


def _mode_tables(results: Sequence[JobResult], vectors: bool) -> Iterator[str]:
    by_job = [(r, {run.engine: run for run in r.runs if run.vectors == vectors}) for r in results]
    by_job = [(result, runs) for result, runs in by_job if runs]
    engines = [name for name in ENGINES if any(name in runs for _, runs in by_job)]
    if not engines:
        return

    times, sizes = [], []
    for result, runs in by_job:
        found = [runs.get(engine) for engine in engines]
        cells = [seconds(run.measurement.seconds) if run else "" for run in found]
        times.append([result.job.name, *cells, *_ratio(result, vectors)])
        cells = [_sizes(run) if run else "" for run in found]
        sizes.append([result.job.name, *cells, *_shares(result, runs.get("bayou"))])

    mode = mode_name(vectors)
    yield table(f"Seconds, {mode}", ["job", *engines, "fastest peer", "ratio", "target"], times)
    header = ["job", *engines, "memory to delta-rs", "bytes to delta-rs"]
    yield table(f"Memory / bytes written in MB, {mode}", header, sizes)


def _sizes(run: Run) -> str:
    return f"{_megabytes(run.measurement.engine_bytes)} / {_megabytes(run.bytes_written)}"


def _startup_table(results: Sequence[JobResult], cli_seconds: float) -> str:
    rows = [['`bayou sql "SELECT 1"`, the whole process', seconds(cli_seconds)]]
    runs = [run for result in results for run in result.runs]
    for engine in ENGINES:
        if times := [run.measurement.startup_seconds for run in runs if run.engine == engine]:
            rows.append([f"{engine}: import, connect, first query", seconds(median(times))])
    return table("Start-up", ["what", "seconds"], rows)


def markdown(results: Sequence[JobResult], cli_seconds: float) -> str:
    tables = [*_mode_tables(results, vectors=False), *_mode_tables(results, vectors=True)]
    return "\n".join([*tables, _startup_table(results, cli_seconds)])
