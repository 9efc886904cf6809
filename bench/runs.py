"""Runs a job on fresh copies of its table."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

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

    @property
    def label(self) -> str:
        return self.engine + (" with vectors" if self.vectors else "")


def _files(path: Path) -> Iterator[Path]:
    return (file for file in [path, *path.rglob("*")] if file.is_file())


def warm(path: Path) -> None:
    """Reads every byte. In a virtual machine, even a cached page is slow when first touched."""
    buffer = bytearray(1 << 20)
    for file in _files(path):
        with file.open("rb", buffering=0) as source:
            while source.readinto(buffer):
                pass


def evict(path: Path) -> None:
    """Takes files out of the page cache."""
    for file in _files(path):
        with file.open("rb") as source:
            os.posix_fadvise(source.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _bytes_added(table: Path, pristine: Path) -> int:
    added = (file for file in _files(table) if not (pristine / file.relative_to(table)).exists())
    return sum(file.stat().st_size for file in added)


def _count_deleted(table: Path, pristine: Path) -> int:
    return sum(not (table / file.relative_to(pristine)).exists() for file in _files(pristine))


def run_once(
    engine: str,
    vectors: bool,
    pristine: Path,
    operation: Operation,
    checksums: Checksums | None,
    prepare: Callable[[Path], None] = warm,
) -> Run:
    with data.copy_of(pristine) as table:
        os.sync()
        prepare(table)
        if source := getattr(operation, "source", None):
            prepare(source)

        measurement = processes.measure(engine, table, operation)
        outcome: object = None
        if checksums is not None:
            outcome = measurement.answer
            if outcome is None:
                outcome = checksums.of(table), _count_deleted(table, pristine)
        return Run(engine, vectors, measurement, _bytes_added(table, pristine), outcome)
