"""What VACUUM, CONVERT TO DELTA and checkpoints do to the files of a table."""

from __future__ import annotations

import json
import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from table_files import age_table, read_with_delta_rs, rows, stray, vacuum_now

import bayou
from bayou.sql import SparkSession


@pytest.fixture
def table(spark: SparkSession, tmp_path: Path) -> Path:
    """Ten rows, with deletion vectors and a change feed."""
    path = tmp_path / "table"
    spark.sql(
        f"CREATE TABLE delta.`{path}` USING DELTA TBLPROPERTIES ("
        "delta.enableDeletionVectors = true, delta.enableChangeDataFeed = true) "
        "AS SELECT id FROM range(10)"
    )
    return path


def test_vacuum_keeps_what_the_retained_versions_need(spark: SparkSession, table: Path) -> None:
    spark.sql(f"UPDATE delta.`{table}` SET id = 100 WHERE id = 0")
    expired_changes = set(table.glob("_change_data/*"))
    expired_vectors = set(table.glob("*.bin"))
    spark.sql(f"DELETE FROM delta.`{table}` WHERE id = 1")
    expired_changes |= set(table.glob("_change_data/*"))
    age_table(table, days=8)
    spark.sql(f"UPDATE delta.`{table}` SET id = 200 WHERE id = 2")
    spark.sql(f"DELETE FROM delta.`{table}`")
    before = set(table.rglob("*"))

    listed = rows(spark, f"VACUUM delta.`{table}` DRY RUN")
    assert set(table.rglob("*")) == before
    spark.sql(f"VACUUM delta.`{table}`")

    deleted = before - set(table.rglob("*"))
    assert deleted == expired_changes | expired_vectors
    assert {(f"file:{path}",) for path in deleted} == set(listed)
    assert rows(spark, f"SELECT sum(id) FROM delta.`{table}` VERSION AS OF 2") == [(144,)]
    assert rows(spark, f"SELECT count(*) FROM table_changes_by_path('{table}', 3)") == [(11,)]


def test_vacuum_spares_what_a_running_write_may_own(spark: SparkSession, table: Path) -> None:
    young = stray(table / "young.parquet", days=0.9)
    old = stray(table / "p=1" / "old.parquet", days=1.1)
    torn_commit = stray(table / "_delta_log" / ".killed.tmp", days=1.1)
    unfinished = [stray(table / name, days=0) for name in ["a.bin", "a.parquet#1", "a.tmp"]]
    note = stray(table / "note.txt", days=0)
    spark.sql(f"VACUUM delta.`{table}`")
    assert note.exists()
    spark.sql(f"DELETE FROM delta.`{table}`")

    vacuum_now(spark, table, "LITE")
    assert set(table.rglob("*.parquet")) == {young, old} and note.exists()
    vacuum_now(spark, table)
    assert set(table.rglob("*.parquet")) == {young}
    assert not torn_commit.exists() and not note.exists()
    assert all(path.exists() for path in unfinished)


@pytest.mark.parametrize("name", ["notes.txt", "part-00000-c000.parquet", "day=1/a/orders.csv"])
def test_a_table_is_not_made_over_files_that_vacuum_would_delete(
    spark: SparkSession, tmp_path: Path, name: str
) -> None:
    folder = tmp_path / "data"
    stray(folder / "p=1" / f"part-{uuid.uuid4()}.parquet", days=0)  # Of a CREATE that was killed.
    precious = stray(folder / name, days=30)
    create = f"CREATE TABLE t (id INT) LOCATION '{folder}'"
    with pytest.raises(bayou.Error, match=f"NON_EMPTY_LOCATION.* holds {name},"):
        spark.sql(create)
    precious.unlink()
    spark.sql(create)


def test_vacuum_stays_inside_its_table(spark: SparkSession, table: Path, tmp_path: Path) -> None:
    spark.sql(f"CREATE TABLE delta.`{table}/inner` USING DELTA AS SELECT 1 AS id")
    hidden = stray(table / "_checkpoints" / "offsets", days=30)
    outside = stray(tmp_path / "outside" / "precious", days=30)
    (table / "link").symlink_to(outside.parent)
    removal = {"path": str(outside), "deletionTimestamp": 0, "dataChange": True}
    (table / "_delta_log" / f"{1:020}.json").write_text(json.dumps({"remove": removal}))
    age_table(table, days=30)

    vacuum_now(spark, table)
    assert hidden.exists()
    assert outside.exists()
    assert rows(spark, f"SELECT * FROM delta.`{table}/inner`") == [(1,)]


def test_a_vacuumed_version_is_an_error_that_names_the_file(
    spark: SparkSession, table: Path
) -> None:
    (name,) = (path.name for path in table.glob("*.parquet"))
    spark.sql(f"DELETE FROM delta.`{table}`")
    vacuum_now(spark, table)

    with pytest.raises(bayou.Error, match=name):
        spark.sql(f"RESTORE delta.`{table}` TO VERSION AS OF 0")
    with pytest.raises(bayou.Error, match=name):
        rows(spark, f"SELECT * FROM delta.`{table}` VERSION AS OF 0")


def test_convert_takes_a_partitioned_folder_as_it_is(spark: SparkSession, tmp_path: Path) -> None:
    folder = tmp_path / "events"
    data = pa.table({"id": [1, 2, 3], "city": ["a/b", "50%", None]})
    pq.write_to_dataset(data, folder, partition_cols=["city"])
    pq.write_table(pa.table({"id": [4], "extra": ["x"]}), folder / "city=a%2Fb" / "late.parquet")

    with pytest.raises(bayou.Error, match="DELTA_UNEXPECTED_NUM_PARTITION_COLUMNS"):
        spark.sql(f"CONVERT TO DELTA parquet.`{folder}`")
    for _ in range(2):
        spark.sql(f"CONVERT TO DELTA parquet.`{folder}` PARTITIONED BY (city STRING)")

    expected = [(1, None, "a/b"), (2, None, "50%"), (3, None, None), (4, "x", "a/b")]
    assert rows(spark, f"SELECT * FROM delta.`{folder}` ORDER BY id") == expected
    assert read_with_delta_rs(folder, "SELECT * FROM t ORDER BY id") == expected
    assert DeltaTable(folder).version() == 0


def test_convert_refuses_files_that_disagree(spark: SparkSession, tmp_path: Path) -> None:
    folder = tmp_path / "mixed"
    folder.mkdir()
    pq.write_table(pa.table({"id": [1]}), folder / "a.parquet")
    pq.write_table(pa.table({"id": ["one"]}), folder / "b.parquet")

    with pytest.raises(bayou.Error, match=r"b\.parquet"):
        spark.sql(f"CONVERT TO DELTA parquet.`{folder}`")
    assert not (folder / "_delta_log").exists()


@pytest.mark.parametrize(
    "properties",
    [
        "delta.checkpointPolicy = 'classic'",
        "delta.checkpointPolicy = 'v2'",
        "delta.checkpoint.writeStatsAsJson = false",
        "delta.enableDeletionVectors = true",
    ],
)
def test_delta_rs_reads_our_checkpoints(
    spark: SparkSession, tmp_path: Path, properties: str
) -> None:
    path = tmp_path / "table"
    spark.sql(
        f"CREATE TABLE delta.`{path}` USING DELTA PARTITIONED BY (p) "
        f"TBLPROPERTIES (delta.checkpointInterval = 2, {properties}) "
        "AS SELECT id, id % 2 AS p FROM range(20)"
    )
    spark.sql(f"DELETE FROM delta.`{path}` WHERE id = 3")
    spark.sql(f"INSERT INTO delta.`{path}` VALUES (30, NULL)")
    for version in (0, 1):
        (path / "_delta_log" / f"{version:020}.json").unlink()

    assert read_with_delta_rs(path, "SELECT sum(id) FROM t WHERE id > 1") == [(216,)]


def test_we_take_turns_with_delta_rs(spark: SparkSession, tmp_path: Path) -> None:
    path = tmp_path / "table"
    for turn in range(3):
        write_deltalake(path, pa.table({"id": [2 * turn]}), mode="append")
        DeltaTable(path).create_checkpoint()
        spark.sql(f"INSERT INTO delta.`{path}` VALUES ({2 * turn + 1})")

    assert read_with_delta_rs(path, "SELECT count(*), sum(id) FROM t") == [(6, 15)]
    with bayou.connect(tmp_path / "other") as fresh:
        assert rows(fresh, f"SELECT count(*) FROM delta.`{path}` WHERE id > 0") == [(5,)]
