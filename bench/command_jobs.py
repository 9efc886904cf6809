"""A job for each kind of statement and each subcommand of the CLI."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from bench import data, jobs
from bench import operations as op
from bench.data import Dataset
from bench.jobs import Job
from bench.rows import make_rows

TARGET = 2
REGION = "region_07"
UPDATE = "UPDATE {table} SET qty = qty + 1 WHERE customer_id % 100 = 0"


def _next_version(dataset: Dataset) -> int:
    return dataset.version + 1


def _no_table(_: Dataset, __: bool) -> Path:
    return data.empty_folder()


def _with_dead_rows(dataset: Dataset, _: bool) -> Path:
    return dataset.table_after(True, "dead-rows", ["DELETE FROM {table} WHERE qty % 10 = 0"])


_UPDATED = jobs.table_with("deletedFileRetentionDuration", "interval 0 hours", UPDATE)
_WITH_CHANGES = jobs.table_with("enableChangeDataFeed", "true", UPDATE)


def _point(dataset: Dataset) -> op.Query:
    return op.Query(f"SELECT customer_id, region FROM {{table}} WHERE {jobs.one_key(dataset)}")


def _export(format: str) -> Callable[[Dataset], op.Export]:
    def export(dataset: Dataset) -> op.Export:
        columns = dataset.flat_columns if format == "csv" else dataset.columns
        return op.Export(format, columns, "order_status = 'shipped'")

    return export


def _replace_where(dataset: Dataset) -> op.Overwrite:
    def tables() -> Iterator[Any]:
        for numbers in data.chunks(np.arange(dataset.rows)):
            yield make_rows(dataset.shape, numbers, 1).filter(pc.field("region") == REGION)

    return op.Overwrite(dataset.source("region", tables), f"region = '{REGION}'")


def _insert_absent(dataset: Dataset) -> op.InsertAbsent:
    upsert = jobs.upsert_scattered(dataset)
    return op.InsertAbsent(upsert.source, upsert.keys)


def _job(
    name: str,
    operation: Callable[[Dataset], op.Operation],
    table: Callable[[Dataset, bool], Path] = Dataset.table,
) -> Job:
    return Job(name, TARGET, None, operation, table)


def _like(name: str, job: str) -> Job:
    return _job(name, jobs.JOBS[job].operation)


COMMANDS = {
    job.name: job
    for job in [
        _job("select-point", _point),
        _like("select-group", "scan"),
        _job("select-arrow", lambda _: op.ReadAll()),
        _job("select-csv", _export("csv")),
        _job("select-json", _export("json")),
        _job("time-travel", lambda d: replace(jobs.scan(d), version=d.version), _UPDATED),
        _job("change-feed", lambda d: op.ReadChanges(_next_version(d)), _WITH_CHANGES),
        _job("create-as", lambda d: op.CreateAs(jobs.appended_rows(d)), _no_table),
        _like("insert", "append-parquet"),
        _job("overwrite", lambda d: op.Overwrite(jobs.appended_rows(d))),
        _job("replace-where", _replace_where),
        _job("insert-absent", _insert_absent),
        _like("merge", "upsert-scattered"),
        _like("update", "update-column"),
        _like("delete", "delete"),
        _job("truncate", lambda _: op.Truncate()),
        _job("apply-changes", lambda d: replace(jobs.cdc(d), as_merge=False)),
        _like("copy-csv", "copy-csv"),
        _like("copy-json", "copy-json"),
        _job("stream", lambda d: op.Stream(d.table(False)), _no_table),
        _like("optimize", "optimize"),
        _like("zorder", "zorder"),
        _job("purge", lambda _: op.Purge(), _with_dead_rows),
        _job("vacuum", lambda _: op.Vacuum(), _UPDATED),
        _job("restore", lambda d: op.Restore(_next_version(d)), _UPDATED),
        _job("add-column", lambda _: op.AddColumn("remark")),
        _job("add-constraint", lambda _: op.AddConstraint("known", "customer_id % 7 >= 0")),
        _job("convert", lambda d: op.Convert(d.shape.partition_by), lambda d, _: d.plain_files()),
        _job("shallow-clone", lambda d: op.Clone(d.table(False), deep=False), _no_table),
        _job("deep-clone", lambda d: op.Clone(d.table(False), deep=True), _no_table),
        _job("history", lambda _: op.History()),
        _job("describe", lambda _: op.Describe()),
        _job("diff", lambda d: op.Diff(d.version), _UPDATED),
        _job("dry-run", lambda d: op.DryRun(jobs.upsert_scattered(d))),
        _job("check", lambda _: op.Check()),
    ]
}
