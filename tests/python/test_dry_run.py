"""A dry run counts what the statement then does, and leaves every file as it is."""

import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

import pytest

from bayou import Error
from bayou.sql import SparkSession
from bayou.tables import DeltaTable

SOURCE = (
    "(SELECT CAST(id AS INT) AS id, 'new' AS name, CAST(id % 2 AS INT) AS part FROM range(15, 24))"
)
# With the numbers of inserted, updated and deleted rows.
WRITES = {
    f"INSERT INTO t {SOURCE}": (9, 0, 0),
    f"INSERT OVERWRITE t {SOURCE}": (9, 0, 19),
    f"INSERT INTO t REPLACE WHERE id >= 15 {SOURCE}": (9, 0, 5),
    f"INSERT INTO t IF NOT EXISTS (id) {SOURCE}": (4, 0, 0),
    "INSERT OVERWRITE t WITH (partitionOverwriteMode = 'dynamic') SELECT * FROM other": (1, 0, 9),
    "INSERT INTO t SELECT * FROM t": (19, 0, 0),
    "UPDATE t SET name = 'new', part = 5 WHERE id > 10": (0, 9, 0),
    "DELETE FROM t WHERE id % 3 = 0": (0, 0, 6),
    "DELETE FROM t WHERE part = 1": (0, 0, 10),
    "DELETE FROM t WHERE id > 99": (0, 0, 0),
    "TRUNCATE TABLE t": (0, 0, 19),
    f"""MERGE INTO t USING {SOURCE} s ON t.id = s.id
        WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *""": (4, 5, 0),
    f"""MERGE INTO t USING {SOURCE} s ON t.id = s.id WHEN MATCHED AND s.id = 15 THEN DELETE
        WHEN NOT MATCHED BY SOURCE AND t.id < 3 THEN UPDATE SET name = 'new'""": (0, 2, 1),
    f"""APPLY CHANGES INTO t FROM {SOURCE} KEYS (id)
        APPLY AS DELETE WHEN id = 16 SEQUENCE BY part""": (4, 4, 1),
    "COPY INTO t FROM '{folder}/in' FILEFORMAT = JSON": (1, 0, 0),
    f"CREATE OR REPLACE TABLE t AS {SOURCE}": (9, 0, 19),
    "CREATE OR REPLACE TABLE t DEEP CLONE other": (1, 0, 19),
    "RESTORE t TO VERSION AS OF 0": (1, 0, 0),
}
OTHERS = {
    f"CREATE TABLE fresh LOCATION '{{folder}}/fresh' AS {SOURCE}": ("CREATE TABLE AS SELECT", 9, 0),
    "CREATE TABLE twin LOCATION '{folder}/warehouse/main/default/t'": ("CREATE TABLE", 0, 0),
    "CREATE TABLE IF NOT EXISTS t (id INT)": (None, 0, 0),
    "CREATE TABLE copy SHALLOW CLONE t": ("CLONE", 19, 0),
    "CONVERT TO DELTA parquet.`{folder}/plain`": ("CONVERT", 0, 0),
    "ALTER TABLE t ADD COLUMN extra INT": ("ADD COLUMNS", 0, 0),
    "ALTER TABLE t RENAME TO u": ("RENAME TABLE", 0, 0),
    "ALTER TABLE t DROP FEATURE deletionVectors": ("DROP FEATURE", 0, 0),
    "OPTIMIZE t": ("OPTIMIZE", 0, 0),
    "REORG TABLE t APPLY (PURGE)": ("REORG", 0, 0),
    "VACUUM t": ("VACUUM of 0 files", 0, 0),
    "DROP TABLE t": ("DROP TABLE", 0, 19),
    "CREATE SCHEMA more": ("CREATE SCHEMA", 0, 0),
    "DROP SCHEMA old CASCADE": ("DROP SCHEMA", 0, 3),
}


def create(spark: SparkSession, folder: Path, properties: str) -> None:
    (folder / "in").mkdir()
    (folder / "in/a.json").write_text('{"id": 50, "name": "new", "part": 0}')
    spark.sqlScript(f"""
        CREATE TABLE t PARTITIONED BY (part) TBLPROPERTIES ({properties}) AS
          SELECT CAST(id AS INT) AS id, 'old' AS name, CAST(id % 2 AS INT) AS part FROM range(20);
        DELETE FROM t WHERE id = 0;
        CREATE TABLE other AS SELECT 99 AS id, 'new' AS name, 0 AS part""")


def listing(folder: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def bag(frame: Any) -> Counter[tuple[Any, ...]]:
    return Counter(tuple(row) for row in frame.collect())


@pytest.mark.parametrize("properties", ["a = 1", "delta.enableDeletionVectors = true"])
@pytest.mark.parametrize("statement", WRITES, ids=lambda text: text.split()[0])
def test_counts_and_samples_are_those_of_the_real_write(
    spark: SparkSession, tmp_path: Path, statement: str, properties: str
) -> None:
    create(spark, tmp_path, properties + ", delta.enableChangeDataFeed = true")
    text = statement.format(folder=tmp_path)
    before, files = bag(spark.table("t")), listing(tmp_path)
    with spark.dry_run() as reports:
        spark.sql(text)
    (report,) = reports
    assert listing(tmp_path) == files
    assert (report.inserted, report.updated, report.deleted) == WRITES[statement]

    spark.sql(text)
    after = bag(spark.table("t"))
    assert after.total() - before.total() == report.inserted - report.deleted
    for samples, count in [
        (report.inserted_samples, min(report.inserted, 5)),
        (report.updated_samples, min(report.updated, 5) * 2),
        (report.deleted_samples, min(report.deleted, 5)),
    ]:
        rows = samples.collect()
        assert len(rows) == count
        for kind, *row in rows:
            assert tuple(row) in (before if kind in ("delete", "update_preimage") else after)
    updates = report.updated_samples.collect()
    assert [row.id for row in updates[::2]] == [row.id for row in updates[1::2]]


def test_no_other_statement_changes_anything(spark: SparkSession, tmp_path: Path) -> None:
    create(spark, tmp_path, "delta.enableDeletionVectors = true")
    spark.sqlScript("CREATE SCHEMA old; CREATE TABLE old.t AS SELECT * FROM range(3)")
    spark.range(3).write.parquet(tmp_path / "plain")
    files = listing(tmp_path)
    for statement, expected in OTHERS.items():
        (row,) = spark.sql(statement.format(folder=tmp_path), dry_run=True).collect()
        assert (row.operation, row.num_inserted_rows, row.num_deleted_rows) == expected
        assert listing(tmp_path) == files, statement


def test_a_dry_run_fails_where_the_write_would(spark: SparkSession, tmp_path: Path) -> None:
    create(spark, tmp_path, "delta.constraints.small = 'id < 22'")
    for statement, error in {
        f"INSERT INTO t {SOURCE}": "DELTA_VIOLATE_CONSTRAINT",
        "UPDATE t SET id = 1 DIV (id - 19)": "DIVIDE_BY_ZERO",
        "MERGE INTO t USING t s ON true WHEN MATCHED THEN UPDATE SET *": "MULTIPLE_SOURCE_ROW",
        "ALTER TABLE t ADD CONSTRAINT tiny CHECK (id < 2)": "CHECK_CONSTRAINT_VIOLATION",
    }.items():
        with pytest.raises(Error, match=error):
            spark.sql(statement, dry_run=True)


def test_every_way_to_write_from_python_is_covered(spark: SparkSession, tmp_path: Path) -> None:
    create(spark, tmp_path, "a = 1")
    rows, table = spark.sql(SOURCE), DeltaTable.forName(spark, "t")
    once = rows.write.mode("append").options(txnAppId="job", txnVersion=1)
    once.saveAsTable("other")
    files = listing(tmp_path)
    with spark.dry_run() as reports:
        table.delete("id < 5")
        table.alias("t").merge(rows.alias("s"), "t.id = s.id").whenMatchedUpdateAll().execute()
        rows.write.format("delta").mode("append").save(tmp_path / "new")
        rows.write.mode("append").saveAsTable("named", path=str(tmp_path / "named"))
        once.saveAsTable("other")
        with pytest.raises(Error, match="dry run"):
            rows.write.parquet(tmp_path / "plain")
    assert listing(tmp_path) == files
    counts = [(report.inserted, report.updated, report.deleted) for report in reports]
    assert counts == [(0, 0, 4), (0, 5, 0), (9, 0, 0), (9, 0, 0), (0, 0, 0)]
    assert reports[-1].operation is None
    assert table.delete("id < 5").collect()[0][0] == 4


def test_a_running_stream_cannot_lose_a_batch_to_a_dry_run(
    spark: SparkSession, tmp_path: Path
) -> None:
    create(spark, tmp_path, "a = 1")
    writer = spark.readStream.table("other").writeStream.foreachBatch(lambda batch, number: None)
    query = writer.option("checkpointLocation", tmp_path / "checkpoint").start()
    try:
        with pytest.raises(Error, match="while streams are running"), spark.dry_run():
            pass
    finally:
        query.stop()


def test_the_command_line(spark: SparkSession, tmp_path: Path) -> None:
    create(spark, tmp_path, "a = 1")
    files = listing(tmp_path)
    script = """CREATE TEMP VIEW few AS SELECT 3 AS id; RESET;
                UPDATE t SET name = 'new' WHERE id IN (SELECT id FROM few)"""
    command = ["bayou", "sql", "--dry-run", script]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert "UPDATE on main.default.t would insert 0, update 1 and delete 0 rows." in printed
    assert "| update_preimage  |  3 | old  |    1 |\n| update_postimage |  3 | new  |" in printed

    command[-1] = "DELETE FROM t WHERE id = 1"
    command += ["--format=json", "--txn-app-id=job", "--txn-version=1"]
    report = json.loads(subprocess.check_output(command, cwd=tmp_path))
    sample = {"_change_type": "delete", "id": 1, "name": "old", "part": 1}
    assert (report["num_deleted_rows"], report["deleted_samples"]) == (1, [sample])
    assert listing(tmp_path) == files
