"""`bayou history`, `diff` and `describe`, and the table functions behind them."""

import json
import random
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

import deltalake
import pyarrow as pa
import pytest
from table_files import rows

from bayou import Error
from bayou.sql import SparkSession


def cli(folder: Path, *arguments: str) -> str:
    return subprocess.check_output(["bayou", *arguments], cwd=folder, text=True)


def records(folder: Path, *arguments: str) -> list[Any]:
    return [json.loads(line) for line in cli(folder, *arguments, "--format=json").splitlines()]


@pytest.mark.parametrize("vectors", [False, True])
def test_a_diff_is_the_difference_of_two_versions_as_bags(
    spark: SparkSession, vectors: bool
) -> None:
    spark.sql(f"""CREATE TABLE t (id INT, n INT, part INT) PARTITIONED BY (part)
                  TBLPROPERTIES (delta.enableDeletionVectors = {vectors})""")
    choices = random.Random(5)
    for _ in range(14):
        k = choices.randrange(1, 6)
        statements = [
            f"INSERT INTO t SELECT id % 9, nullif(id % {k}, 1), id % 3 FROM range(30)",
            f"INSERT INTO t SELECT * FROM t WHERE id = {k}",
            f"UPDATE t SET n = {k} WHERE id > {k}",
            f"UPDATE t SET part = part + 1 WHERE id = {k}",
            f"DELETE FROM t WHERE n = {k - 1}",
            "OPTIMIZE t",
        ]
        spark.sql(choices.choice(statements[:1] * 2 + statements))
    spark.sql("RESTORE t TO VERSION AS OF 4")

    last = rows(spark, "DESCRIBE HISTORY t")[0][0]
    versions = [Counter(rows(spark, f"SELECT * FROM t VERSION AS OF {v}")) for v in range(last + 1)]
    for _ in range(40):
        old, new = choices.randint(0, last), choices.randint(0, last)
        expected = {("delete", *row): n for row, n in (versions[old] - versions[new]).items()}
        expected |= {("insert", *row): n for row, n in (versions[new] - versions[old]).items()}
        assert Counter(rows(spark, f"SELECT * FROM table_diff('t', {old}, {new})")) == expected


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE t SET tags = array(NULL) WHERE id % 97 = 5",
        "UPDATE t SET tags = NULL",
        "DELETE FROM t WHERE id % 2048 = 2047 OR id % 13 = 5",
        "DELETE FROM t WHERE id % 5000 BETWEEN 1000 AND 1100",
        "INSERT OVERWRITE t SELECT * FROM t WHERE id < 5000 ORDER BY id DESC",
    ],
)
def test_a_diff_of_rewritten_files_holds_however_their_rows_moved(
    spark: SparkSession, change: str
) -> None:
    spark.sql("""CREATE TABLE t (id BIGINT, name STRING, tags ARRAY<STRING>)
                 TBLPROPERTIES (delta.enableDeletionVectors = false)""")
    for first in (0, 5000):
        spark.sql(f"""INSERT INTO t SELECT id, nullif('n' || id % 7, 'n3'), array('t' || id % 3)
                      FROM range({first}, {first + 5000})""")
    spark.sql(change)

    scan = "SELECT id, name, to_json(tags) FROM t VERSION AS OF"
    for old, new in [(2, 3), (3, 2)]:
        before, after = (Counter(rows(spark, f"{scan} {version}")) for version in (old, new))
        expected = Counter({("delete", *row): n for row, n in (before - after).items()})
        expected.update({("insert", *row): n for row, n in (after - before).items()})
        diff = f"SELECT _change_type, id, name, to_json(tags) FROM table_diff('t', {old}, {new})"
        assert Counter(rows(spark, diff)) == expected


def test_a_diff_reads_only_the_files_that_differ(spark: SparkSession, tmp_path: Path) -> None:
    spark.sql("CREATE TABLE t AS SELECT 1 AS id, map('k', array(1.5)) AS value")
    (shared,) = tmp_path.glob("warehouse/main/default/t/*.parquet")
    spark.sql("INSERT INTO t VALUES (2, NULL), (3, map('k', array(2.5))), (4, map('k', NULL))")
    spark.sql("MERGE INTO t USING (SELECT 3 id) s ON t.id = s.id WHEN MATCHED THEN DELETE")
    spark.sql("UPDATE t SET value = map('new', array()) WHERE id = 4")
    shared.unlink()

    assert records(tmp_path, "diff", "t", "1", "--key", "ID") == [
        {"_change_type": "delete", "id": 3, "value": {"k": [2.5]}},
        {"_change_type": "update_preimage", "id": 4, "value": {"k": None}},
        {"_change_type": "update_postimage", "id": 4, "value": {"new": []}},
    ]
    assert [row["id"] for row in records(tmp_path, "diff", "t", "2", "1")] == [3]


def test_a_diff_has_the_columns_of_the_later_version(spark: SparkSession) -> None:
    spark.sqlScript("""
        CREATE TABLE t (id INT, old STRING, gone INT) TBLPROPERTIES
          (delta.columnMapping.mode = 'name', delta.enableTypeWidening = true);
        INSERT INTO t VALUES (1, 'a', 0), (2, 'b', 0);
        ALTER TABLE t RENAME COLUMN old TO name; ALTER TABLE t DROP COLUMN gone;
        ALTER TABLE t ALTER COLUMN id TYPE BIGINT; ALTER TABLE t ADD COLUMN extra INT;
        UPDATE t SET extra = 7 WHERE id = 2;
        CREATE OR REPLACE TABLE t AS SELECT 'a' AS name, 1L AS id;
        CREATE OR REPLACE TABLE t AS SELECT DATE '2024-01-01' AS id""")
    changed = [("delete", 2, "b", None), ("insert", 2, "b", 7)]
    assert rows(spark, "SELECT * FROM table_diff('t', 1, 6)") == changed
    assert rows(spark, "SELECT * FROM table_diff('t', 6, 7)") == [("delete", "b", 2)]
    with pytest.raises(Error, match="column id changed from bigint to date"):
        spark.sql("SELECT * FROM table_diff('t', 7)")
    with pytest.raises(Error, match="Did you mean name"):
        spark.sql("SELECT * FROM table_diff('t', 1, 6, 'nmae')")


def test_history_takes_a_name_or_a_path_and_counts_rows(tmp_path: Path) -> None:
    deltalake.write_deltalake(tmp_path / "it's `here`", pa.table({"id": [1, 2, 3]}))
    name = f"delta.`{tmp_path}/it's ``here```"
    cli(tmp_path, "sql", f"DELETE FROM {name} WHERE id > 1")

    for table in (name, "it's `here`", f"{tmp_path}/it's `here`/"):
        lines = cli(tmp_path, "history", table).splitlines()[3:-1]
        cells = [[cell.strip() for cell in line.split("|")[3:7]] for line in lines]
        assert cells == [["DELETE", "", "", "2"], ["WRITE", "3", "", ""]]
    (newest,) = records(tmp_path, "history", name, "-n", "1")
    assert (newest["version"], newest["operationMetrics"]["numDeletedRows"]) == (1, "2")


def test_describe_advises_what_helps_until_it_is_done(spark: SparkSession, tmp_path: Path) -> None:
    spark.sql("""CREATE TABLE t (id BIGINT, `\x1b[2J` INT) TBLPROPERTIES
                 (delta.enableDeletionVectors = true, delta.columnMapping.mode = 'name',
                  delta.deletedFileRetentionDuration = 'interval 0 seconds')""")
    for _ in range(8):
        spark.sql("INSERT INTO t SELECT id, 0 FROM range(10)")
    spark.sql("DELETE FROM t WHERE id < 2")

    (health,) = records(tmp_path, "describe", "t")
    assert (health["num_rows"], health["num_dead_rows"], health["num_files"]) == (64, 16, 8)
    assert [bucket["num_files"] for bucket in health["file_sizes"]] == [8]
    assert health["size_in_bytes"] == sum(f.stat().st_size for f in tmp_path.rglob("part*.parquet"))
    assert "deletionVectors" in health["features"]
    report = cli(tmp_path, "describe", "t")
    assert "16 (20% of those stored)" in report and "\x1b" not in report

    done = []
    while advice := spark.sql("SELECT advice FROM table_health('t')").collect()[0].advice:
        done += [item.statement.split()[0] for item in advice]
        assert len(done) <= 3
        for item in advice:
            spark.sql(item.statement)
    assert done == ["OPTIMIZE", "REORG", "VACUUM"]
    assert "None is needed" in cli(tmp_path, "describe", "t")
