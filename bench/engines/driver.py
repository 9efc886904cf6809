"""What the benchmark asks of an engine."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol

from bench.operations import Append, ApplyChanges, Delete, Load, Optimize, Update, Upsert

Write = Upsert | ApplyChanges | Delete | Update | Append | Load | Optimize


class Driver(Protocol):
    """Making one starts the engine, and must not look at the table."""

    def __init__(self, table: Path) -> None: ...

    def write(self, operation: Write) -> None: ...

    def commit_rows(self, rows: Any, keys: list[str] | None) -> None:
        """Upserts an Arrow table by `keys`, or appends it if there are none."""

    def read_changes(self, first_version: int) -> Any:
        """Returns an Arrow table."""

    def query(self, text: str) -> Iterable[Sequence[object]]: ...


def equal_keys(keys: Sequence[str]) -> str:
    return " AND ".join(f"t.{key} = s.{key}" for key in keys)


def latest_changes(operation: ApplyChanges, source: str) -> str:
    """Returns a query for the last change of each key."""
    window = f"PARTITION BY {', '.join(operation.keys)} ORDER BY seq DESC"
    ranked = f"SELECT *, row_number() OVER ({window}) AS newest FROM {source}"
    return f"SELECT {', '.join(operation.columns)}, op FROM ({ranked}) ranked WHERE newest = 1"
