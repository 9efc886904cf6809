"""What an engine is asked to do. These cross into each engine's process, so they stay plain."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Upsert:
    source: Path
    keys: list[str]


@dataclass(frozen=True)
class ApplyChanges:
    """The source has `columns`, `seq` and `op`. The last change of a key counts; op 'D' deletes."""

    source: Path
    keys: list[str]
    columns: list[str]


@dataclass(frozen=True)
class Delete:
    condition: str


@dataclass(frozen=True)
class Update:
    assignments: dict[str, str]
    condition: str


@dataclass(frozen=True)
class Append:
    source: Path


@dataclass(frozen=True)
class Load:
    """Appends a .csv file with a header, or a .json file with a record on each line."""

    source: Path
    columns: list[str]

    @property
    def format(self) -> str:
        return self.source.suffix[1:]


@dataclass(frozen=True)
class Optimize:
    """Compacts into files of 1 GiB, in Z-order if there are columns."""

    zorder_by: list[str]


@dataclass(frozen=True)
class ReadChanges:
    """Reads the change feed into Arrow memory."""

    first_version: int


@dataclass(frozen=True)
class Query:
    """`text` names the table as {table}."""

    text: str


@dataclass(frozen=True)
class FromMemory:
    """Commits `source` in equal slices, from Arrow memory: upserts if there are keys, else appends.

    Loading the source is not timed, and the time is that of one commit.
    """

    source: Path
    commits: int
    keys: list[str] | None = None


@dataclass(frozen=True)
class Race:
    """Upserts `source` in equal slices, which several processes share out and commit at once.

    The time is the whole race's, divided by its commits.
    """

    source: Path
    commits: int
    keys: list[str]
    writers: int


Operation = (
    Upsert
    | ApplyChanges
    | Delete
    | Update
    | Append
    | Load
    | Optimize
    | ReadChanges
    | Query
    | FromMemory
    | Race
)


@dataclass(frozen=True)
class Measurement:
    seconds: float
    startup_seconds: float
    peak_bytes: int
    # What the process held before it loaded the engine: Python, pyarrow, and a source in memory.
    idle_bytes: int
    # A query's rows as sorted text.
    answer: list[str] | None

    @property
    def engine_bytes(self) -> int:
        return self.peak_bytes - self.idle_bytes
