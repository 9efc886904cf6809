"""Writers that race on the rows of one file, in a table with deletion vectors."""

from __future__ import annotations

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import bayou
from bayou.sql import SparkSession

pytestmark = pytest.mark.concurrent

WRITERS = 4
TURNS = 12
ROWS = 5000


def increment(warehouse: Path, keys: list[int]) -> None:
    with bayou.connect(warehouse) as session:
        for turn, key in enumerate(keys):
            if turn % 2 == 0 and key < ROWS:
                session.sql(f"UPDATE t SET n = n + 1 WHERE id = {key}")
            else:
                session.sql(
                    f"MERGE INTO t USING (SELECT {key}L AS id) s ON t.id = s.id "
                    "WHEN MATCHED THEN UPDATE SET n = n + 1 "
                    "WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, 1)"
                )


def test_totals_row_ids_and_the_change_feed_stay_exact(spark: SparkSession, tmp_path: Path) -> None:
    spark.sql(
        "CREATE TABLE t USING DELTA TBLPROPERTIES (delta.enableDeletionVectors = true, "
        "delta.enableChangeDataFeed = true, delta.enableRowTracking = true) "
        f"AS SELECT id, 0 AS n FROM range({ROWS})"
    )
    chooser = random.Random(8)
    choices = [*range(0, ROWS, ROWS // 20), ROWS + 1, ROWS + 2]
    plans = [chooser.choices(choices, k=TURNS) for _ in range(WRITERS)]
    with ThreadPoolExecutor(WRITERS) as pool:
        list(pool.map(increment, [tmp_path / "warehouse"] * WRITERS, plans))

    def by_key(query: str) -> list[tuple[int, int]]:
        return [(row[0], row[1]) for row in spark.sql(query + " ORDER BY id").collect()]

    expected = sorted(Counter(key for plan in plans for key in plan).items())
    assert by_key("SELECT id, n FROM t WHERE n > 0") == expected
    feed = "SELECT id, sum(IF(_change_type = 'update_preimage', -n, n)) FROM table_changes('t', 1)"
    assert by_key(feed + " GROUP BY id") == expected
    assert by_key(f"SELECT id, _metadata.row_id FROM t WHERE id < {ROWS}") == [
        (key, key) for key in range(ROWS)
    ]
