"""The benchmark's jobs and bayou's targets."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from bench import data
from bench.data import Dataset
from bench.operations import (
    Append,
    ApplyChanges,
    Delete,
    FromMemory,
    Load,
    Operation,
    Optimize,
    Query,
    Race,
    ReadChanges,
    Update,
    Upsert,
)
from bench.rows import Numbers, make_rows, revisions_move_rows, scramble

SMALL_TABLE_ROWS = 10_000
SMALL_COMMITS = 100
SMALL_COMMIT_ROWS = 10
RACING_WRITERS = 4
ROWS_PER_LOGGED_FILE = 50


@dataclass(frozen=True)
class Job:
    name: str
    # How many times as fast as the fastest peer bayou should be, without deletion vectors and with
    # them. None if the job makes no sense with them.
    target: float
    target_with_vectors: float | None
    operation: Callable[[Dataset], Operation]
    table: Callable[[Dataset, bool], Path] = Dataset.table


def _random_rows(dataset: Dataset, share: float) -> Numbers:
    chosen = (
        numbers[scramble(numbers, "chosen") % 100_000 < share * 100_000]
        for numbers in data.chunks(np.arange(dataset.rows))
    )
    return np.concatenate(list(chosen))


def _new_rows(dataset: Dataset, share: float) -> Numbers:
    return np.arange(dataset.rows, dataset.rows + max(1, round(dataset.rows * share)))


def _shuffled(numbers: Numbers) -> Numbers:
    return numbers[np.argsort(scramble(numbers, "order"))]


def _upsert(
    dataset: Dataset, name: str, old: Callable[[], Numbers], new_share: float, thorough: bool
) -> Upsert:
    def tables() -> Iterator[Any]:
        numbers = _shuffled(np.concatenate([old(), _new_rows(dataset, new_share)]))
        return (make_rows(dataset.shape, chunk, 1, thorough) for chunk in data.chunks(numbers))

    shape = dataset.shape
    return Upsert(dataset.source(name, tables), shape.key_columns, revisions_move_rows(shape))


def upsert_scattered(dataset: Dataset) -> Upsert:
    return _upsert(dataset, "scattered", lambda: _random_rows(dataset, 0.009), 0.001, False)


def _upsert_all_columns(dataset: Dataset) -> Operation:
    return _upsert(dataset, "all-columns", lambda: _random_rows(dataset, 0.009), 0.001, True)


def _upsert_recent(dataset: Dataset) -> Operation:
    first = round(dataset.rows * 0.991)
    return _upsert(dataset, "recent", lambda: np.arange(first, dataset.rows), 0.001, False)


def _merge_half(dataset: Dataset) -> Operation:
    return _upsert(dataset, "half", lambda: _random_rows(dataset, 0.45), 0.05, False)


def cdc(dataset: Dataset) -> ApplyChanges:
    def tables() -> Iterator[Any]:
        keys = _shuffled(np.concatenate([_random_rows(dataset, 0.009), _new_rows(dataset, 0.001)]))
        for seq, numbers in enumerate([keys[::2], keys], start=1):
            deleted = scramble(numbers, f"deleted {seq}") % 10 == 0
            rows = make_rows(dataset.shape, numbers, revision=seq)
            rows = rows.append_column("seq", pa.array(np.full(len(numbers), seq)))
            yield rows.append_column("op", pa.array(np.where(deleted, "D", "U")))

    return ApplyChanges(dataset.source("cdc", tables), dataset.shape.key_columns, dataset.columns)


def _delete(_: Dataset) -> Operation:
    return Delete("order_status = 'test_data'")


def one_key(dataset: Dataset) -> str:
    """Returns a condition that one row meets."""
    (row,) = make_rows(dataset.shape, np.array([dataset.rows // 3])).to_pylist()
    return " AND ".join(f"{key} = {row[key]!r}" for key in dataset.shape.key_columns)


def _update_point(dataset: Dataset) -> Operation:
    return Update({"order_status": "'returned'"}, one_key(dataset))


def _update_column(_: Dataset) -> Operation:
    return Update({"qty": "qty + 1"}, "customer_id % 10 = 0")


def appended_rows(dataset: Dataset) -> Path:
    def tables() -> Iterator[Any]:
        return (make_rows(dataset.shape, chunk) for chunk in data.chunks(_new_rows(dataset, 0.5)))

    return dataset.source("append", tables)


def _load(dataset: Dataset, suffix: str, share: float) -> Operation:
    """CSV has no room for nested columns, so those stay NULL."""
    columns = dataset.flat_columns

    def tables() -> Iterator[Any]:
        for chunk in data.chunks(_new_rows(dataset, share)):
            yield make_rows(dataset.shape, chunk).select(columns)

    return Load(dataset.text_source(suffix, tables), columns)


def scan(_: Dataset) -> Query:
    return Query(
        "SELECT region, count(*) AS orders, sum(amount) AS total FROM {table} "
        "WHERE order_status = 'shipped' GROUP BY region"
    )


def _small(dataset: Dataset) -> Dataset:
    return Dataset(dataset.shape, SMALL_TABLE_ROWS)


def _small_table(dataset: Dataset, vectors: bool) -> Path:
    return _small(dataset).table(vectors)


def _small_append(dataset: Dataset) -> Operation:
    numbers = SMALL_TABLE_ROWS + np.arange(SMALL_COMMITS * SMALL_COMMIT_ROWS)
    source = _small(dataset).source("small-append", lambda: [make_rows(dataset.shape, numbers)])
    return FromMemory(source, SMALL_COMMITS)


def _small_upsert(dataset: Dataset) -> FromMemory:
    one_in_ten_new = np.arange(SMALL_TABLE_ROWS * 10 // 9)
    numbers = _shuffled(one_in_ten_new)[: SMALL_COMMITS * SMALL_COMMIT_ROWS]
    source = _small(dataset).source("small-upsert", lambda: [make_rows(dataset.shape, numbers, 1)])
    shape = dataset.shape
    return FromMemory(source, SMALL_COMMITS, shape.key_columns, revisions_move_rows(shape))


def _racing_upserts(dataset: Dataset) -> Operation:
    """No key is in the source twice, so the writers' keys are disjoint. Their files are not."""
    source = _small_upsert(dataset).source
    return Race(source, SMALL_COMMITS, dataset.shape.key_columns, RACING_WRITERS)


def _long_log_table(dataset: Dataset, _: bool) -> Path:
    files = max(dataset.rows // ROWS_PER_LOGGED_FILE, 2 * data.COMMITS_AFTER_CHECKPOINT)
    return data.long_log_table(files, key=dataset.rows)


def _look_up(dataset: Dataset) -> Operation:
    return Query(f"SELECT id, value FROM {{table}} WHERE id = {dataset.rows}")


def table_with(name: str, value: str, *then: str) -> Callable[[Dataset, bool], Path]:
    statement = f"ALTER TABLE {{table}} SET TBLPROPERTIES ('delta.{name}' = '{value}')"
    return lambda dataset, vectors: dataset.table_after(vectors, name, [statement, *then])


def _read_changes(dataset: Dataset) -> Operation:
    return ReadChanges(dataset.version + 1)


_WITH_CHANGE_FEED = table_with("enableChangeDataFeed", "true")
_WITH_CHANGES = table_with(
    "enableChangeDataFeed", "true", "UPDATE {table} SET qty = qty + 1 WHERE customer_id % 10 = 0"
)
_WITH_MAPPING = table_with("columnMapping.mode", "name")
_WITH_ROW_TRACKING = table_with("enableRowTracking", "true")

JOBS = {
    job.name: job
    for job in [
        Job("upsert-scattered", 4, 5, upsert_scattered),
        Job("upsert-all-columns", 2.5, 5, _upsert_all_columns),
        Job("upsert-recent", 2, 3, _upsert_recent),
        Job("merge-half", 3, 3, _merge_half),
        Job("cdc", 2.5, 5, cdc),
        Job("delete", 2, 2, _delete),
        Job("update-point", 3, 8, _update_point),
        Job("update-column", 4, 2, _update_column),
        Job("append-parquet", 2, 2, lambda dataset: Append(appended_rows(dataset))),
        Job("append-arrow", 2, 2, lambda dataset: FromMemory(appended_rows(dataset), commits=1)),
        # For ten million orders, each file is 1 GB.
        Job("copy-csv", 2, None, lambda dataset: _load(dataset, "csv", 0.6)),
        Job("copy-json", 2, None, lambda dataset: _load(dataset, "json", 0.33)),
        Job("scan", 1, 1, scan),
        Job("small-append", 2, None, _small_append, _small_table),
        Job("small-upsert", 4, 4, _small_upsert, _small_table),
        Job("racing-upserts", 4, 4, _racing_upserts, _small_table),
        Job("long-log", 2, None, _look_up, _long_log_table),
        Job("optimize", 2, None, lambda _: Optimize([])),
        Job("zorder", 2, None, lambda _: Optimize(["customer_id", "order_date"])),
        Job("read-changes", 2, None, _read_changes, _WITH_CHANGES),
        Job("upsert-change-feed", 2, 2, upsert_scattered, _WITH_CHANGE_FEED),
        Job("upsert-column-mapping", 2, 2, upsert_scattered, _WITH_MAPPING),
        Job("upsert-row-tracking", 2, 2, upsert_scattered, _WITH_ROW_TRACKING),
    ]
}
