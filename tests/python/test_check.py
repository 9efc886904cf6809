"""CHECK TABLE and `bayou check` find each kind of damage, and none in a sound table."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from table_files import commit, edit_adds, rows

import bayou
from bayou.sql import SparkSession


def checkpoint(table: Path) -> Path:
    return table / "_delta_log" / f"{2:020}.checkpoint.parquet"


def cut(path: Path) -> None:
    path.write_bytes(path.read_bytes()[:-10])


def flip(path: Path, position: int) -> None:
    content = bytearray(path.read_bytes())
    content[position] ^= 0xFF
    path.write_bytes(content)


def last_file(table: Path) -> Path:
    return table / json.loads(commit(table, 3).read_text().splitlines()[-1])["add"]["path"]


def start_from_a_doubled_checkpoint(table: Path) -> None:
    pq.write_table(pa.concat_tables([pq.read_table(checkpoint(table))] * 2), checkpoint(table))
    commit(table, 0).unlink()


@pytest.fixture
def table(spark: SparkSession, tmp_path: Path) -> Path:
    """Four versions, with a deletion vector and a checkpoint of version 2."""
    values = "id, IF(id % 5 = 0, NULL, string(id)) AS s, named_struct('x', id / 2) AS point"
    spark.sql(
        "CREATE TABLE t TBLPROPERTIES (delta.enableDeletionVectors = true, "
        f"delta.checkpointInterval = 2) AS SELECT {values} FROM range(10)"
    )
    spark.sql("DELETE FROM t WHERE id = 0")
    spark.sql(f"INSERT INTO t SELECT {values} FROM range(10, 20)")
    spark.sql(f"INSERT INTO t SELECT {values} FROM range(20, 30)")
    assert rows(spark, "CHECK TABLE t WITH STATISTICS") == []
    return tmp_path / "warehouse/main/default/t"


DAMAGE: dict[str, tuple[Callable[[Path], object], str]] = {
    "missing file": (lambda t: last_file(t).unlink(), "FAILED_READ_FILE.FILE_NOT_EXIST"),
    "short file": (lambda t: cut(last_file(t)), "DELTA_FILE_SIZE_MISMATCH"),
    "missing vector": (lambda t: next(t.glob("*.bin")).unlink(), "PATH_NOT_FOUND"),
    "flipped vector": (
        lambda t: flip(next(t.glob("*.bin")), -6),
        "DELTA_DELETION_VECTOR_CHECKSUM_MISMATCH",
    ),
    "file twice": (start_from_a_doubled_checkpoint, "DELTA_DUPLICATE_FILE"),
    "old gap": (lambda t: commit(t, 1).unlink(), "DELTA_VERSIONS_NOT_CONTIGUOUS"),
    "old torn commit": (lambda t: cut(commit(t, 1)), "DELTA_LOG_FILE_DAMAGED"),
    "last commit torn": (lambda t: cut(commit(t, 3)), "DELTA_LOG_FILE_DAMAGED"),
    "last commit lost": (
        lambda t: commit(t, 4).with_suffix(".crc").touch(),
        "DELTA_VERSIONS_NOT_CONTIGUOUS",
    ),
    "torn checkpoint": (lambda t: cut(checkpoint(t)), "FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER"),
    "other checkpoint": (
        lambda t: edit_adds(t, 2, lambda add: add.update(path="other")),
        "DELTA_CHECKPOINT_MISMATCH",
    ),
    "other checksum": (
        lambda t: commit(t, 3).with_suffix(".crc").write_text('{"numFiles":4}'),
        "DELTA_CHECKSUM_MISMATCH",
    ),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_damage_is_found(spark: SparkSession, table: Path, name: str) -> None:
    damage, error_class = DAMAGE[name]
    damage(table)
    assert {row[:2] for row in rows(spark, "CHECK TABLE t")} == {("error", error_class)}


@pytest.mark.parametrize(
    "wrong",
    [
        {"numRecords": 11},
        {"minValues": {"id": 21}},
        {"maxValues": {"id": 30}},
        {"maxValues": {"s": "28"}},
        {"maxValues": {"point": {"x": 14.0}}},
        {"nullCount": {"s": 1}},
    ],
)
def test_statistics_are_compared_on_request(
    spark: SparkSession, table: Path, wrong: dict[str, Any]
) -> None:
    edit_adds(table, 3, lambda add: add.update(stats=json.dumps(json.loads(add["stats"]) | wrong)))
    assert rows(spark, "CHECK TABLE t") == []
    ((_, error_class, path, _),) = rows(spark, "CHECK TABLE t WITH STATISTICS")
    assert (error_class, path) == ("DELTA_STATISTICS_MISMATCH", str(last_file(table)))


def test_a_cleaned_log_of_delta_rs_is_sound(spark: SparkSession, tmp_path: Path) -> None:
    data = pa.table({"p": ["a/b", None], "x": [1.5, float("nan")], "s": ["z" * 99, None]})
    for _ in range(3):
        write_deltalake(tmp_path / "t", data, mode="append", partition_by=["p"])
        DeltaTable(tmp_path / "t").create_checkpoint()
    commit(tmp_path / "t", 0).unlink()
    assert rows(spark, f"CHECK TABLE '{tmp_path}/t' WITH STATISTICS") == []

    with pytest.raises(bayou.Error, match="TABLE_OR_VIEW_NOT_FOUND"):
        spark.sql("CHECK TABLE absent")


def test_the_command_fails_for_errors_and_not_for_warnings(table: Path) -> None:
    def check(name: str | Path) -> tuple[int, str]:
        command = ["bayou", "check", "--statistics", "--warehouse", table.parents[2], name]
        done = subprocess.run(command, capture_output=True, text=True)
        return done.returncode, done.stdout

    assert check("default.t") == check(table) == (0, "No problems found.\n")

    (table / "_delta_log/_last_checkpoint").write_text("")
    checkpoint(table).with_suffix(f".{1:010}.{2:010}.parquet").write_text("a part")
    status, printed = check("t")
    assert status == 0 and printed.count("warning") == 2

    last_file(table).unlink()
    status, printed = check("t")
    assert status == 1 and last_file(table).name in printed
