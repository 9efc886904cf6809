"""Runs a job on fresh copies of its table."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import toolchain

from bench import data, processes
from bench.checksum import Checksums
from bench.operations import Measurement, Operation


@dataclass(frozen=True)
class Run:
    engine: str
    vectors: bool
    measurement: Measurement
    bytes_written: int
    # What the run left or answered, if that was checked. It is equal for engines that agree.
    outcome: object


def _files(path: Path) -> Iterator[Path]:
    return (file for file in [path, *path.rglob("*")] if file.is_file())


def warm(path: Path) -> None:
    """Brings files into the page cache."""
    with open(os.devnull, "wb") as sink:
        for file in _files(path):
            with file.open("rb") as source:
                while os.sendfile(sink.fileno(), source.fileno(), None, 1 << 30):
                    pass


def evict(path: Path) -> None:
    """Takes files out of the page cache."""
    for file in _files(path):
        with file.open("rb") as source:
            os.posix_fadvise(source.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _bytes_added(table: Path, pristine: Path) -> int:
    added = (file for file in _files(table) if not (pristine / file.relative_to(table)).exists())
    return sum(file.stat().st_size for file in added)


def run_once(
    engine: str,
    vectors: bool,
    pristine: Path,
    operation: Operation,
    checksums: Checksums | None,
    prepare: Callable[[Path], None] = warm,
) -> Run:
    # Hard links need the copy to be on the file system of the cache.
    with tempfile.TemporaryDirectory(prefix="run-", dir=toolchain.cache_root() / "bench") as folder:
        table = Path(folder).resolve() / "table"
        data.link_tree(pristine, table)
        os.sync()
        prepare(table)
        if source := getattr(operation, "source", None):
            prepare(source)

        measurement = processes.measure(engine, table, operation)
        outcome: object = None
        if checksums is not None:
            outcome = checksums.of(table) if measurement.answer is None else measurement.answer
        return Run(engine, vectors, measurement, _bytes_added(table, pristine), outcome)
