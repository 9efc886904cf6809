"""What the benchmark asks of an engine."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol

from bench.operations import Query, Read, Write

# Gives the number of rows that a read has fetched, and their sums. This is not timed.
Totals = Callable[[], Sequence[object]]


class Driver(Protocol):
    """Making one starts the engine, and must not look at the table.

    It is given only what its entry in bench/processes.py can run, and may write files of its own
    into the current folder.
    """

    def __init__(self, table: Path) -> None: ...

    def write(self, operation: Write) -> None: ...

    def commit_rows(self, rows: Any, keys: list[str] | None) -> None:
        """Upserts an Arrow table by `keys`, or appends it if there are none."""

    def read(self, operation: Read) -> Totals: ...

    def query(self, query: Query) -> Iterable[Sequence[object]]: ...


def equal_keys(keys: Sequence[str]) -> str:
    return " AND ".join(f"t.{key} = s.{key}" for key in keys)


def totals_in_memory(operation: Read, rows: Any) -> Totals:
    def totals() -> Sequence[object]:
        import pyarrow.compute as pc

        return [len(rows), *(pc.sum(rows[name]).as_py() for name in operation.summed)]

    return totals


def totals_in_files(operation: Read, files: str, format: str) -> Totals:
    def totals() -> Sequence[object]:
        import polars as pl

        if format == "csv":
            rows = pl.scan_csv(files, infer_schema=False)
        else:
            rows = pl.scan_ndjson(files, schema=dict.fromkeys(operation.summed, pl.Int64))
        sums = (pl.col(name).cast(pl.Int64).sum() for name in operation.summed)
        return rows.select(pl.len(), *sums).collect().row(0)

    return totals
