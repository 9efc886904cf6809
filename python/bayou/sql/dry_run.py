"""What a write would have done."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from bayou.errors import unsupported

if TYPE_CHECKING:
    from bayou import _native
    from bayou.sql.dataframe import DataFrame
    from bayou.sql.session import SparkSession


class DryRun:
    """The numbers of rows that one statement would change, and a few of each kind."""

    def __init__(self, report: DataFrame) -> None:
        (row,) = report.select(report.columns[:6]).collect()
        self.target: str = row.target
        # None if the statement would be skipped, as one whose transaction id is known.
        self.operation: str | None = row.operation
        self.inserted: int = row.num_inserted_rows
        self.updated: int = row.num_updated_rows
        self.deleted: int = row.num_deleted_rows
        self.inserted_samples = report.selectExpr("inline(inserted_samples)")
        self.updated_samples = report.selectExpr("inline(updated_samples)")
        self.deleted_samples = report.selectExpr("inline(deleted_samples)")

    def __repr__(self) -> str:
        if self.operation is None:
            return "Dry run: the statement would be skipped."
        return (
            f"Dry run: {self.operation} on {self.target} would insert {self.inserted}, "
            f"update {self.updated} and delete {self.deleted} rows."
        )

    def show(self) -> None:
        print(self)
        for samples in (self.inserted_samples, self.updated_samples, self.deleted_samples):
            if not samples.isEmpty():
                samples.show()


@contextmanager
def rehearse(session: SparkSession) -> Iterator[list[DryRun]]:
    if session.streams.active:
        # Their batches would count as done, though nothing of them was written.
        raise unsupported("a dry run while streams are running", "Use newSession().")
    engine = session._engine
    reports: list[DryRun] = []

    def take(result: _native.Result) -> None:
        reports.append(DryRun(session._frame_of(result)))

    engine.dry_runs.append(take)
    try:
        yield reports
    finally:
        engine.dry_runs.remove(take)
