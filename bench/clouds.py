"""Runs jobs on bayou and delta-rs against MinIO, through a proxy that delays each request.

The server and the proxy share the machine's cores with the engine. The status is 1 if an engine
fails, or if the engines leave different rows.
"""

from __future__ import annotations

import argparse
import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import cloud_servers
from cloud_servers import OPEN_BUCKET, OpenBucket
from http_proxy import Proxy

from bench import arguments, data, processes, report
from bench.checksum import Checksums
from bench.data import Dataset
from bench.jobs import JOBS, Job
from bench.operations import FromMemory, Measurement, Operation
from bench.shapes import SHAPES

# How many times as fast as delta-rs bayou should be.
TARGETS = {"upsert-scattered": 2, "upsert-recent": 2, "cdc": 2}
TARGETS |= {"small-append": 1, "small-upsert": 1, "long-log": 1}
HEADER = ["job", "engine", "seconds", "requests", "MB down", "MB up", "memory in MB", "ratio"]
# Fewer than on a local table, because delta-rs takes up to seconds for each.
SMALL_COMMITS = 10
HINT = "_delta_log/_last_checkpoint"


@dataclass(frozen=True)
class Run:
    measurement: Measurement
    # For one commit, in a job that makes many.
    requests: float
    bytes_down: float
    bytes_up: float
    outcome: object


class RemoteTable:
    """A copy of a local table in the bucket."""

    def __init__(self, bucket: OpenBucket, pristine: Path) -> None:
        self.bucket, self.pristine, self.prefix = bucket, pristine, f"{uuid.uuid4().hex}/"
        files = (file for file in pristine.rglob("*") if file.is_file())
        self.names = {str(file.relative_to(pristine)) for file in files}
        for name in self.names:
            self._upload(name)

    def _upload(self, name: str) -> None:
        self.bucket.request("PUT", self.prefix + name, (self.pristine / name).read_bytes())

    def _stored(self) -> set[str]:
        return {key.removeprefix(self.prefix) for key in self.bucket.keys(self.prefix)}

    def _delete(self, names: set[str]) -> None:
        for name in names:
            self.bucket.request("DELETE", self.prefix + name)

    @contextmanager
    def download(self) -> Iterator[Path]:
        with data.copy_of(self.pristine) as table:
            for name in self._stored() - (self.names - {HINT}):
                (table / name).parent.mkdir(parents=True, exist_ok=True)
                (table / name).write_bytes(self.bucket.request("GET", self.prefix + name))
            yield table

    def restore(self) -> None:
        self._delete(self._stored() - self.names)
        if HINT in self.names:
            self._upload(HINT)

    def delete(self) -> None:
        self._delete(self._stored())


def run_once(
    engine: str, table: RemoteTable, operation: Operation, proxy: Proxy, checks: Checksums | None
) -> Run:
    os.sync()
    proxy.exchanges.clear()
    measurement = processes.measure(engine, f"s3://{OPEN_BUCKET}/{table.prefix}", operation)
    outcome: object = measurement.answer
    if checks is not None and outcome is None:
        with table.download() as copy:
            outcome = checks.of(copy)
    table.restore()

    commits = operation.commits_made if isinstance(operation, FromMemory) else 1
    down = sum(exchange.received for exchange in proxy.exchanges)
    up = sum(exchange.sent for exchange in proxy.exchanges)
    return Run(measurement, len(proxy.exchanges) / commits, down / commits, up / commits, outcome)


def run_job(
    job: Job, dataset: Dataset, proxy: Proxy, options: argparse.Namespace
) -> dict[str, Run]:
    """delta-rs writes no deletion vectors, so bayou's two modes are both held against its one."""
    operation, runs = job.operation(dataset), {}
    if isinstance(operation, FromMemory):
        operation = replace(operation, stop_after=SMALL_COMMITS)
    checks = None if options.no_check else Checksums(job.table(dataset, False))
    for vectors in (False, True):
        engines = {} if vectors or "delta-rs" not in options.engines else {"delta-rs": "delta-rs"}
        is_wanted = vectors in (arguments.MODES[mode] for mode in options.modes)
        if is_wanted and "bayou" in options.engines and (job.target_with_vectors or not vectors):
            engines[f"bayou, {report.mode_name(vectors)}"] = "bayou"
        if not engines:
            continue
        report.log(f"{job.name}: uploading the table")
        table = RemoteTable(OpenBucket(proxy.upstream_port), job.table(dataset, vectors))
        for label, engine in engines.items():
            report.log(f"{job.name} {label}: running")
            repeats = [checks, *[None] * (options.repeats - 1)]
            tries = [run_once(engine, table, operation, proxy, check) for check in repeats]
            best = min(tries, key=lambda run: run.measurement.seconds)
            runs[label] = replace(best, outcome=tries[0].outcome)
            report.log(f"{job.name} {label}: {report.seconds(best.measurement.seconds)} s")
        table.delete()
    return runs


def rows_of(job: Job, runs: dict[str, Run]) -> Iterator[report.Row]:
    for label, run in runs.items():
        ratio = ""
        if label != "delta-rs" and "delta-rs" in runs:
            times = runs["delta-rs"].measurement.seconds / run.measurement.seconds
            ratio = report.judged(f"{times:.1f}x", times >= TARGETS.get(job.name, 1))
        sizes = [f"{size / 1e6:.2f}" for size in (run.bytes_down, run.bytes_up)]
        seconds, memory = run.measurement.seconds, run.measurement.engine_bytes
        figures = [report.seconds(seconds), f"{run.requests:.4g}", *sizes, f"{memory / 1e6:.0f}"]
        yield [job.name, label, *figures, ratio]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.clouds", description=__doc__)
    arguments.add_list(parser, "jobs", JOBS, list(TARGETS))
    arguments.add_list(parser, "engines", ["bayou", "delta-rs"])
    arguments.add_table(parser, rows="10M")
    parser.add_argument("--delay", type=float, default=30, help="in milliseconds; by default 30")
    arguments.add_repeats(parser)
    arguments.add_no_check(parser)
    options = parser.parse_args()
    dataset = Dataset(SHAPES[options.shape], options.rows)

    rows: list[report.Row] = []
    differing = []
    with cloud_servers.minio() as server, Proxy(server.port, options.delay / 1000) as proxy:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            del os.environ[name]
        os.environ.update(server.behind(proxy).options, AWS_EC2_METADATA_DISABLED="true")
        for job in (JOBS[name] for name in options.jobs):
            runs = run_job(job, dataset, proxy, options)
            rows.extend(rows_of(job, runs))
            if len({str(run.outcome) for run in runs.values()}) > 1:
                differing.append(job.name)

    title = f"{dataset.rows:,} rows on MinIO, {options.delay:g} ms a request"
    print(report.table(title, HEADER, rows))
    return report.verdict(differing)


if __name__ == "__main__":
    sys.exit(main())
