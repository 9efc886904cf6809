"""Writers in several processes. BAYOU_SOAK=1 runs the full size.

delta-rs crashes when it is loaded under TSan, so only the test that needs it imports it.
"""

from __future__ import annotations

import multiprocessing
import os
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pytest
from table_files import read_with_delta_rs, rows

import bayou
from bayou.sql import SparkSession

pytestmark = pytest.mark.concurrent

WRITERS, TURNS = (8, 50) if os.environ.get("BAYOU_SOAK") else (4, 10)
KEYS = 12
TOTALS = "SELECT k, n FROM t WHERE n > 0 ORDER BY k"
SETTINGS = {"spark.databricks.delta.retentionDurationCheck.enabled": "false"}
both_modes = pytest.mark.parametrize("vectors", [False, True])


def create(spark: SparkSession, tmp_path: Path, vectors: bool) -> Path:
    """Half of the keys have no row yet."""
    spark.sql(
        f"CREATE TABLE t TBLPROPERTIES (delta.enableDeletionVectors = {vectors}, "
        f"delta.checkpointInterval = 10) AS SELECT id AS k, 0L AS n FROM range({KEYS // 2})"
    )
    return tmp_path / "warehouse/main/default/t"


def increment(session: SparkSession, keys: list[int]) -> None:
    source = ", ".join(f"({key}L)" for key in keys)
    session.sql(
        f"MERGE INTO t USING (VALUES {source}) s(k) ON t.k = s.k "
        "WHEN MATCHED THEN UPDATE SET n = n + 1 WHEN NOT MATCHED THEN INSERT (k, n) VALUES (s.k, 1)"
    )


def plan(writer: int) -> list[list[int]]:
    """Every statement changes one key of each half, so that half a write would show."""
    chance = random.Random(writer)
    return [[chance.randrange(KEYS // 2), chance.randrange(KEYS // 2, KEYS)] for _ in range(TURNS)]


def write_with_bayou(table: Path, writer: int) -> None:
    with bayou.connect(table.parents[2]) as session:
        for keys in plan(writer):
            increment(session, keys)


def write_with_delta_rs(table: Path, writer: int) -> None:
    from deltalake import DeltaTable
    from deltalake.exceptions import CommitFailedError

    for keys in plan(writer):
        while True:
            merge = DeltaTable(table).merge(pa.table({"k": keys}), "t.k = s.k", "s", "t")
            merge = merge.when_matched_update({"n": "t.n + 1"})
            try:
                merge.when_not_matched_insert({"k": "s.k", "n": "1"}).execute()
                break
            except CommitFailedError:
                pass


def check_that_it_is_whole(session: SparkSession) -> None:
    (found,) = rows(
        session, f"SELECT sum(IF(k < {KEYS // 2}, n, -n)), count(*) - count(DISTINCT k) FROM t"
    )
    assert found == (0, 0)


def repeat(warehouse: Path, step: str | Callable[[SparkSession], None], stop: Path) -> int:
    """Runs a step until the file `stop` exists, and returns how often."""
    with bayou.connect(warehouse, settings=SETTINGS) as session:
        count = 0
        while count == 0 or not stop.exists():
            session.sql(step) if isinstance(step, str) else step(session)
            count += 1
            stop.with_name("started").touch()
            time.sleep(0.005)
        return count


@contextmanager
def processes() -> Iterator[ProcessPoolExecutor]:
    context = multiprocessing.get_context("forkserver")
    # Not pyarrow, which starts threads: TSan cannot follow a fork after that.
    context.set_forkserver_preload(["bayou", "pytest"])
    with ProcessPoolExecutor(WRITERS + 3, context) as pool:
        yield pool


@contextmanager
def beside(pool: ProcessPoolExecutor, tmp_path: Path, *steps: Any) -> Iterator[None]:
    """Repeats each step in a process of its own. None may fail."""
    stop = tmp_path / "stop"
    loops = [pool.submit(repeat, tmp_path / "warehouse", step, stop) for step in steps]
    try:
        while not (tmp_path / "started").exists() and not any(loop.done() for loop in loops):
            time.sleep(0.01)
        yield
    finally:
        stop.touch()
    assert all(loop.result() > 0 for loop in loops)


def check_totals(spark: SparkSession) -> None:
    counts = Counter(key for writer in range(WRITERS) for keys in plan(writer) for key in keys)
    assert rows(spark, TOTALS) == sorted(counts.items())
    assert rows(spark, "CHECK TABLE t WITH STATISTICS") == []


@both_modes
def test_increments_are_exact_beside_a_reader_and_maintenance(
    spark: SparkSession, tmp_path: Path, vectors: bool
) -> None:
    table = create(spark, tmp_path, vectors)
    with (
        processes() as pool,
        beside(pool, tmp_path, check_that_it_is_whole, "OPTIMIZE t", "VACUUM t"),
    ):
        list(pool.map(write_with_bayou, [table] * WRITERS, range(WRITERS)))
    check_totals(spark)


@both_modes
def test_writers_outlive_a_vacuum_that_retains_nothing(
    spark: SparkSession, tmp_path: Path, vectors: bool
) -> None:
    table = create(spark, tmp_path, vectors)
    with processes() as pool, beside(pool, tmp_path, "OPTIMIZE t", "VACUUM t RETAIN 0 HOURS"):
        list(pool.map(write_with_bayou, [table] * WRITERS, range(WRITERS)))
    check_totals(spark)


@both_modes
@pytest.mark.unsanitized
def test_increments_are_exact_beside_delta_rs(
    spark: SparkSession, tmp_path: Path, vectors: bool
) -> None:
    table = create(spark, tmp_path, vectors)
    with processes() as pool:
        rival = pool.submit(write_with_delta_rs, table, 0)
        while len(list(table.glob("_delta_log/*.json"))) < 2 and not rival.done():
            time.sleep(0.01)
        list(pool.map(write_with_bayou, [table] * (WRITERS - 1), range(1, WRITERS)))
        rival.result()
    check_totals(spark)
    assert read_with_delta_rs(table, TOTALS) == rows(spark, TOTALS)


@both_modes
def test_racing_upserts_of_a_new_key_leave_one_row(
    spark: SparkSession, tmp_path: Path, vectors: bool
) -> None:
    create(spark, tmp_path, vectors)
    keys = range(100, 100 + TURNS)
    with ThreadPoolExecutor(WRITERS) as threads:
        for key in keys:
            list(threads.map(increment, [spark] * WRITERS, [[key]] * WRITERS))
    assert rows(spark, "SELECT * FROM t WHERE n > 0 ORDER BY k") == [(k, WRITERS) for k in keys]


@both_modes
@pytest.mark.parametrize(
    "short", ["UPDATE t SET n = n + 1 WHERE k = 0", "INSERT INTO t VALUES (0, 0)"]
)
def test_a_stream_of_short_statements_does_not_starve_a_long_one(
    spark: SparkSession, tmp_path: Path, vectors: bool, short: str
) -> None:
    create(spark, tmp_path, vectors)
    spark.sql("SET max_attempts = 5")
    with processes() as pool, beside(pool, tmp_path, short):
        spark.sql("UPDATE t SET n = n + (SELECT sum(abs(hash(id)) * 0) + 1 FROM range(3000000))")
    assert rows(spark, "SELECT n FROM t WHERE k = 1") == [(1,)]
