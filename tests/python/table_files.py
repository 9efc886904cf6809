"""Looks at tables and their files, and tampers with them."""

import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa

from bayou.sql import SparkSession

DAY = 86_400


def rows(spark: SparkSession, query: str) -> list[tuple[Any, ...]]:
    return [tuple(row) for row in spark.sql(query).collect()]


def read_with_delta_rs(
    table: Path | str, query: str, storage_options: dict[str, str] | None = None
) -> list[tuple[Any, ...]]:
    """Runs a query in which the table is called t."""
    from deltalake import DeltaTable, QueryBuilder  # Not at the top, since it crashes under TSan.

    tables = QueryBuilder().register("t", DeltaTable(table, storage_options=storage_options))
    # Unlike the answer's own read_all(), pyarrow lets go of the GIL, which a proxy's thread needs.
    return [tuple(row.values()) for row in pa.table(tables.execute(query)).to_pylist()]


def files_in(folder: Path) -> set[Path]:
    return {path for path in folder.rglob("*") if path.is_file()}


def commit(table: Path, version: int) -> Path:
    return table / "_delta_log" / f"{version:020}.json"


def edit_adds(table: Path, version: int, edit: Callable[[dict[str, Any]], object]) -> None:
    actions = [json.loads(line) for line in commit(table, version).read_text().splitlines()]
    for action in actions:
        if "add" in action:
            edit(action["add"])
    commit(table, version).write_text("".join(json.dumps(action) + "\n" for action in actions))


def age(path: Path, days: float) -> None:
    then = time.time() - days * DAY
    os.utime(path, (then, then), follow_symlinks=False)


def stray(path: Path, days: float) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("not of the table")
    age(path, days)
    return path


def age_table(table: Path, days: float) -> None:
    """Moves all that has happened to a table into the past."""
    for commit in (table / "_delta_log").glob("*.json"):
        actions = [json.loads(line) for line in commit.read_text().splitlines()]
        for action in actions:
            if "remove" in action:
                action["remove"]["deletionTimestamp"] -= int(days * DAY * 1000)
        commit.write_text("".join(json.dumps(action) + "\n" for action in actions))
    for path in table.rglob("*"):
        age(path, days)


def vacuum_now(spark: SparkSession, table: Path, mode: str = "") -> None:
    spark.sql("SET spark.databricks.delta.retentionDurationCheck.enabled = false")
    spark.sql(f"VACUUM delta.`{table}` {mode} RETAIN 0 HOURS")
