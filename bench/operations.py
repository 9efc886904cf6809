"""What an engine is asked to do. These cross into each engine's process, so they stay plain."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar


class Write:
    """Changes the table, whose rows are then compared."""


@dataclass(frozen=True)
class Statement(Write):
    """`text` names the table as {table}."""

    text: str


@dataclass(frozen=True)
class Upsert(Write):
    source: Path
    keys: list[str]
    # Into other partitions.
    moves_rows: bool = False


@dataclass(frozen=True)
class InsertAbsent(Write):
    source: Path
    keys: list[str]


@dataclass(frozen=True)
class ApplyChanges(Write):
    """The source has `columns`, `seq` and `op`. The last change of a key counts; op 'D' deletes."""

    source: Path
    keys: list[str]
    columns: list[str]
    # Otherwise bayou runs APPLY CHANGES, which also stores each key's last `seq`.
    as_merge: bool = True


@dataclass(frozen=True)
class Delete(Write):
    condition: str


@dataclass(frozen=True)
class Truncate(Write):
    pass


@dataclass(frozen=True)
class Update(Write):
    assignments: dict[str, str]
    condition: str


@dataclass(frozen=True)
class CreateAs(Write):
    source: Path


@dataclass(frozen=True)
class Append(Write):
    source: Path


@dataclass(frozen=True)
class Overwrite(Write):
    source: Path
    replace_where: str | None = None


@dataclass(frozen=True)
class Load(Write):
    """Appends a .csv file with a header, or a .json file with a record on each line."""

    source: Path
    columns: list[str]

    @property
    def format(self) -> str:
        return self.source.suffix[1:]


@dataclass(frozen=True)
class Stream(Write):
    """Creates the table from what the Delta table `source` holds now, and notes how far it got."""

    source: Path


@dataclass(frozen=True)
class Optimize(Write):
    """Compacts into files of 1 GiB, in Z-order if there are columns."""

    zorder_by: list[str]


@dataclass(frozen=True)
class Purge(Write):
    """Rewrites the files that have deletion vectors."""


@dataclass(frozen=True)
class Vacuum(Write):
    pass


@dataclass(frozen=True)
class Restore(Write):
    version: int


@dataclass(frozen=True)
class AddColumn(Write):
    """Of type STRING."""

    name: str


@dataclass(frozen=True)
class AddConstraint(Write):
    name: str
    condition: str


@dataclass(frozen=True)
class Convert(Write):
    """Makes a table of a folder of Parquet files. The partition columns are strings."""

    partition_by: tuple[str, ...]


@dataclass(frozen=True)
class Clone(Write):
    source: Path
    deep: bool


class Read:
    """Gives rows, in Arrow memory or else in a file. Their count and some sums are compared."""

    summed: ClassVar[tuple[str, ...]] = ("customer_id", "qty")


@dataclass(frozen=True)
class ReadAll(Read):
    pass


@dataclass(frozen=True)
class Export(Read):
    format: str
    columns: list[str]
    condition: str


@dataclass(frozen=True)
class ReadChanges(Read):
    first_version: int


@dataclass(frozen=True)
class Diff(Read):
    """Between `version` and the latest, without a change feed."""

    version: int


@dataclass(frozen=True)
class History(Read):
    summed = ("version",)


@dataclass(frozen=True)
class Describe(Read):
    summed = ("num_rows", "num_files", "size_in_bytes")


@dataclass(frozen=True)
class Check(Read):
    """Also reads every row, to check the statistics."""

    summed = ()


@dataclass(frozen=True)
class DryRun(Read):
    write: Write
    summed = ("num_inserted_rows", "num_updated_rows", "num_deleted_rows")


@dataclass(frozen=True)
class Query:
    """`text` names the table as {table}. Its few rows are compared as text."""

    text: str
    version: int | None = None


@dataclass(frozen=True)
class FromMemory:
    """Commits `source` in equal slices, from Arrow memory: upserts if there are keys, else appends.

    Loading the source is not timed, and the time is that of one commit.
    """

    source: Path
    commits: int
    keys: list[str] | None = None
    moves_rows: bool = False
    # Leaves the later slices out.
    stop_after: int | None = None

    @property
    def commits_made(self) -> int:
        return min(self.commits, self.stop_after or self.commits)


@dataclass(frozen=True)
class Race:
    """Upserts `source` in equal slices, which several processes share out and commit at once.

    The time is the whole race's, divided by its commits.
    """

    source: Path
    commits: int
    keys: list[str]
    writers: int


Operation = Write | Read | Query | FromMemory | Race


@dataclass(frozen=True)
class Measurement:
    seconds: float
    startup_seconds: float
    peak_bytes: int
    # What the process held before it loaded the engine: Python, pyarrow, and a source in memory.
    idle_bytes: int
    # A query's rows as sorted text, or the totals of a read.
    answer: list[str] | None

    @property
    def engine_bytes(self) -> int:
        return self.peak_bytes - self.idle_bytes
