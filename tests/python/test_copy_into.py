"""COPY INTO: which files it loads, where their columns go, and that a rerun is safe."""

import json
import os
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import reruns

from bayou.errors import PySparkException
from bayou.sql import Row, SparkSession


@pytest.fixture
def inbox(spark: SparkSession, tmp_path: Path) -> Path:
    """An empty folder, and an empty table `t`."""
    spark.sql("CREATE TABLE t (id INT, name STRING)")
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def save(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def copy(spark: SparkSession, folder: Path, rest: str = "CSV", into: str = "t") -> Row:
    return spark.sql(f"COPY INTO {into} FROM '{folder}' FILEFORMAT = {rest}").collect()[0]


def rows(spark: SparkSession, table: str = "t") -> list[tuple[Any, ...]]:
    return [tuple(row) for row in spark.sql(f"SELECT * FROM {table} ORDER BY 1").collect()]


def ids(spark: SparkSession) -> list[int]:
    return [row[0] for row in rows(spark)]


def version(spark: SparkSession) -> int:
    return int(spark.sql("DESCRIBE HISTORY t").collect()[0].version)


def folder_of(spark: SparkSession) -> Path:
    return Path(spark.sql("DESCRIBE DETAIL t").collect()[0].location.removeprefix("file:"))


def test_each_file_loads_once(spark: SparkSession, inbox: Path) -> None:
    from deltalake import DeltaTable  # Not at the top, since it crashes under TSan.

    assert copy(spark, inbox).num_inserted_rows == 0
    save(inbox, {"a.csv": "id,name\n1,a\n", "_SUCCESS": "x", ".b.csv": "x", "late.csv": ""})
    assert tuple(copy(spark, inbox)) == (1, 1, 0, 1, 0, None, [])
    assert tuple(copy(spark, inbox)) == (0, 0, 0, 0, 0, None, [])
    assert version(spark) == 1

    save(inbox, {"late.csv": "NAME,ID\nb,2\n", "header.csv": "id,name\n", "blank.csv": "\n\n"})
    assert copy(spark, inbox).num_loaded_files == 3
    assert rows(spark) == [(1, "a"), (2, "b")]
    assert DeltaTable(folder_of(spark)).to_pyarrow_table(engine="datafusion").num_rows == 2


def test_links_in_a_folder_are_followed(spark: SparkSession, inbox: Path) -> None:
    store = inbox.with_name("store")
    save(store, {"a": "id\n1\n", "day/b.csv": "id\n2\n"})
    (inbox / "a.csv").symlink_to(store / "a")
    (inbox / "day").symlink_to(store / "day")
    (inbox / "broken.csv").symlink_to(store / "gone")
    assert copy(spark, inbox).num_loaded_files == 1
    assert spark.sql(f"SELECT max(_metadata.file_size) FROM csv.`{inbox}`").collect()[0][0] == 5

    save(store, {"a": "id\n1\n3\n"})
    report = copy(spark, inbox, "CSV FORMAT_OPTIONS ('recursiveFileLookup' = 'true')")
    assert (report.changed_files, ids(spark)) == ([str(inbox / "a.csv")], [1, 2])


def test_another_way_to_a_file_does_not_load_it_again(spark: SparkSession, inbox: Path) -> None:
    save(inbox, {"a.csv": "id,name\n1,a\n"})
    link = inbox.with_name("link")
    link.symlink_to(inbox)
    for path in [inbox, link, inbox / "a.csv", inbox / "*.csv", inbox / ".." / "inbox"]:
        copy(spark, path)
    assert ids(spark) == [1]


def test_a_changed_file_is_reported_and_loads_only_by_force(
    spark: SparkSession, inbox: Path
) -> None:
    save(inbox, {"a.csv": "id,name\n1,a\n", "b.csv": "id,name\n2,b\n"})
    copy(spark, inbox)
    save(inbox, {"a.csv": "id,name\n3,c\n"})
    os.utime(inbox / "a.csv", (0, 0))
    assert copy(spark, inbox).changed_files == [str(inbox / "a.csv")]
    assert ids(spark) == [1, 2]

    copy(spark, inbox, "CSV FILES = ('a.csv') COPY_OPTIONS ('force' = 'true')")
    assert copy(spark, inbox).changed_files == []
    assert ids(spark) == [1, 2, 3]


def test_a_transaction_id_holds_even_against_force(spark: SparkSession, inbox: Path) -> None:
    save(inbox, {"a.csv": "id\n1\n"})
    statement = f"COPY INTO t FROM '{inbox}' FILEFORMAT = CSV COPY_OPTIONS (force = true"
    for _ in range(2):
        spark.sqlScript(f"{statement}); {statement})", txnAppId="script", txnVersion=1)
        spark.sql(f"{statement}, txnAppId = 'alone', txnVersion = 1)")
    assert ids(spark) == [1, 1, 1]


def test_files_and_pattern_choose(spark: SparkSession, inbox: Path) -> None:
    names = ["a1.csv", "a2.csv", "b3.csv", "old/4.csv", "new/5.csv", "c6.txt"]
    save(inbox, {name: f"id\n{number}\n" for number, name in enumerate(names, 1)})
    for choice, expected in [
        ("FILES = ('a1.csv', 'old/4.csv')", [1, 4]),
        ("PATTERN = '{a,x}[1-9].csv'", [1, 2, 4]),
        ("PATTERN = '*.csv'", [1, 2, 3, 4]),
        ("", [1, 2, 3, 4, 6]),
        ("PATTERN = 'new'", [1, 2, 3, 4, 5, 6]),
    ]:
        copy(spark, inbox, f"CSV {choice}")
        assert ids(spark) == expected


def test_partition_folders_give_columns(spark: SparkSession, inbox: Path) -> None:
    save(inbox, {"name=007/a.csv": "id\n1\n", "name=a%2Fb/a.csv": "id\n2\n"})
    copy(spark, inbox)
    assert rows(spark) == [(1, "007"), (2, "a/b")]


def test_by_position_passes_over_computed_columns(spark: SparkSession, inbox: Path) -> None:
    spark.sql(
        "CREATE TABLE g (n INT, twice INT GENERATED ALWAYS AS (2 * n), "
        "k BIGINT GENERATED ALWAYS AS IDENTITY, s STRING)"
    )
    save(inbox, {"a.csv": "4;x,y\n5;z\n"})
    copy(spark, inbox, into="g BY POSITION")
    assert rows(spark, "g") == [(4, 8, 1, "x,y"), (5, 10, 2, "z")]

    save(inbox, {"a.csv": "label,number\nx,4\n"})
    copy(spark, inbox, "CSV FORMAT_OPTIONS (header = true)", into="t (name, id)")
    assert rows(spark) == [(4, "x")]


def test_a_select_list_transforms(spark: SparkSession, inbox: Path) -> None:
    spark.sql("CREATE TABLE s (id INT, raw STRING, day DATE, file STRING)")
    save(inbox, {"a.csv": "Report\nkey,due,unused\n007,4 July 2024,x\n", "b.txt": "8,y\n"})
    items = "key AS id, key AS raw, due AS day, _metadata.file_name AS file"
    spark.sql(f"COPY INTO s FROM (SELECT {items} FROM '{inbox}/a.csv') FILEFORMAT = CSV")
    items = "_c0::int + 1 id, upper(_c1) raw"
    spark.sql(f"COPY INTO s FROM (SELECT {items} FROM '{inbox}/b.txt') FILEFORMAT = CSV")
    assert rows(spark, "s") == [(7, "007", date(2024, 7, 4), "a.csv"), (9, "Y", None, None)]

    items = "* EXCEPT (key, due, unused), length(key) AS id"
    save(inbox, {"a.csv": "key,due,unused,name\nabc,,,n\n"})
    spark.sql(f"COPY INTO t FROM (SELECT {items} FROM '{inbox}/a.csv') FILEFORMAT = CSV")
    assert rows(spark) == [(3, "n")]


def write_rows(path: Path, columns: dict[str, list[Any]]) -> None:
    table = pa.table(columns)
    if path.suffix == ".parquet":
        pq.write_table(table, path)
    elif path.suffix == ".json":
        path.write_text("".join(json.dumps(row) + "\n" for row in table.to_pylist()))
    else:
        lines = [table.column_names, *(row.values() for row in table.to_pylist())]
        path.write_text("".join(",".join(map(str, line)) + "\n" for line in lines))


@pytest.mark.parametrize("kind", ["csv", "json", "parquet"])
def test_a_new_column_needs_merge_schema(spark: SparkSession, inbox: Path, kind: str) -> None:
    write_rows(inbox / f"a.{kind}", {"ID": [1], "name": ["a"]})
    write_rows(inbox / f"b.{kind}", {"id": [2], "city": ["Oslo"]})
    with pytest.raises(PySparkException, match=r"city.*mergeSchema"):
        copy(spark, inbox, kind)
    assert version(spark) == 0

    copy(spark, inbox, f"{kind} COPY_OPTIONS ('mergeSchema' = 'true')")
    assert rows(spark) == [(1, "a", None), (2, None, "Oslo")]


@pytest.mark.parametrize("kind", ["csv", "json", "parquet"])
def test_a_missing_column_gets_its_default(spark: SparkSession, inbox: Path, kind: str) -> None:
    feature = "TBLPROPERTIES ('delta.feature.allowColumnDefaults' = 'supported')"
    spark.sql(f"CREATE TABLE d (id INT, name STRING DEFAULT 'none') {feature}")
    write_rows(inbox / f"a.{kind}", {"id": [1]})
    copy(spark, inbox, kind, into="d")
    assert rows(spark, "d") == [(1, "none")]


def test_a_table_without_columns_gets_those_of_the_files(spark: SparkSession, inbox: Path) -> None:
    spark.sql("CREATE TABLE bare")
    with pytest.raises(PySparkException, match="DELTA_READ_TABLE_WITHOUT_COLUMNS"):
        rows(spark, "bare")
    for statement in ["DESCRIBE bare", "DELETE FROM bare", "OPTIMIZE bare", "VACUUM bare"]:
        spark.sql(statement).collect()
    with pytest.raises(PySparkException, match="DELTA_SCHEMA_NOT_PROVIDED"):
        spark.sql("CREATE OR REPLACE TABLE t")
    save(inbox, {"a.csv": "n;zip;day;odd\n1;00501;2024-01-02;1,5\n3000000000;10001;;2\n"})
    with pytest.raises(PySparkException, match="no columns yet"):
        copy(spark, inbox, into="bare")

    options = "FORMAT_OPTIONS (header = true, inferSchema = true, mergeSchema = true)"
    copy(spark, inbox, f"CSV {options} COPY_OPTIONS (mergeSchema = true)", into="bare")
    types = "struct<n:bigint,zip:string,day:date,odd:string>"
    assert spark.table("bare").schema.simpleString() == types
    assert rows(spark, "bare")[0] == (1, "00501", date(2024, 1, 2), "1,5")


def test_a_record_is_never_taken_for_a_header(spark: SparkSession, inbox: Path) -> None:
    save(inbox, {"a.csv": "id,name\n1,a\n", "b.csv": "2,b\n3,c\n"})
    with pytest.raises(PySparkException, match=r"b.csv: Its header '2,b' names none"):
        copy(spark, inbox, "CSV COPY_OPTIONS (mergeSchema = true)")


def test_validate_checks_and_changes_nothing(spark: SparkSession, inbox: Path) -> None:
    spark.sql("ALTER TABLE t ADD CONSTRAINT small CHECK (id < 3)")
    before = sorted(folder_of(spark).rglob("*"))
    save(inbox, {"a.csv": "id,name\n1,a\n\n2,b\n3,c\nx,d\n"})
    statement = f"COPY INTO t FROM '{inbox}' FILEFORMAT = CSV VALIDATE"
    assert spark.sql(f"{statement} 2 ROWS").collect() == [(1, "a"), (2, "b")]
    for rest, message in [("3 ROWS", "small"), ("ALL", "line 6"), ("", "line 6")]:
        with pytest.raises(PySparkException, match=message):
            spark.sql(f"{statement} {rest}")

    save(inbox, {"a.csv": "id,name\n" + "1,a\n" * 99})
    assert spark.sql(statement).count() == 50
    assert sorted(folder_of(spark).rglob("*")) == before
    assert copy(spark, inbox).num_inserted_rows == 99


def test_a_bad_record_commits_nothing(spark: SparkSession, inbox: Path) -> None:
    save(inbox, {"a.csv": "id,name\n1,a\n", "b.csv": 'id,name\n2,"b\nb"\nx,c\n'})
    with pytest.raises(PySparkException, match=r"b.csv, line 4, column 1 \(id\): 'x' is not"):
        copy(spark, inbox)
    assert version(spark) == 0
    assert not list(folder_of(spark).rglob("*.parquet"))

    save(inbox, {"b.csv": "id,name\n2,b\n"})
    assert copy(spark, inbox).num_inserted_rows == 2


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("CSV", 'id,name\n1,a\nx,b\n3\n4,"d"d\n5,e\n'),
        ("JSON", '\n{"id":1}\n{"id":"x"}\n{"id":3\n{"id":4}{}\n{"id":5}'),
    ],
)
def test_bad_records_can_go_to_a_file(
    spark: SparkSession, inbox: Path, kind: str, text: str
) -> None:
    save(inbox, {"a": text})
    rest = f"{kind} FORMAT_OPTIONS (badRecordsPath = '{inbox}/bad', recursiveFileLookup = true)"
    result = copy(spark, inbox, rest)
    assert (ids(spark), result.num_rejected_rows) == ([1, 5], 3)
    rejects = [json.loads(line) for line in Path(result.rejects_file).read_text().splitlines()]
    expected = [(str(inbox / "a"), n, text.splitlines()[n - 1]) for n in (3, 4, 5)]
    assert [(it["path"], it["line"], it["record"]) for it in rejects] == expected

    assert copy(spark, inbox, rest).num_loaded_files == 0
    assert len(list((inbox / "bad").iterdir())) == 1


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("t FROM '{inbox}/none' FILEFORMAT = CSV", "PATH_NOT_FOUND"),
        ("t FROM '{inbox}' FILEFORMAT = CSV FILES = ('none')", "PATH_NOT_FOUND"),
        ("t FROM '{inbox}' FILEFORMAT = AVRO", "not AVRO"),
        ("t FROM '{inbox}' FILEFORMAT = CSV FORMAT_OPTIONS (locale = 'de')", "option locale"),
        ("t FROM '{inbox}' FILEFORMAT = CSV COPY_OPTIONS (purge = true)", "option purge"),
        ("t FROM '{inbox}' WITH (CREDENTIAL c) FILEFORMAT = CSV", "CREDENTIAL"),
        ("t FROM '{inbox}' FILEFORMAT = CSV FORMAT_OPTIONS (header = false)", "BY POSITION"),
        ("t BY POSITION FROM '{inbox}' FILEFORMAT = CSV", "option header"),
        ("t BY POSITION FROM '{inbox}' FILEFORMAT = JSON", "only for CSV"),
        ("t FROM '{inbox}/deep' FILEFORMAT = CSV", "recursiveFileLookup"),
        ("t FROM '{table}' FILEFORMAT = PARQUET", "DELTA_INVALID_FORMAT"),
        ("t FROM '{inbox}' FILEFORMAT = CSV COPY_OPTIONS (badRecordsPath = '{inbox}')", "source"),
        ("none FROM '{inbox}' FILEFORMAT = CSV", "TABLE_OR_VIEW_NOT_FOUND"),
    ],
)
def test_refusals(spark: SparkSession, inbox: Path, statement: str, message: str) -> None:
    save(inbox, {"a.csv": "id,name\n1,a\n", "deep/er/a.csv": "id\n2\n"})
    with pytest.raises(PySparkException, match=message):
        spark.sql("COPY INTO " + statement.format(inbox=inbox, table=folder_of(spark)))
    assert version(spark) == 0


def test_the_list_of_files_follows_the_table(spark: SparkSession, inbox: Path) -> None:
    for number in (1, 2):
        save(inbox, {f"{number}.csv": f"id\n{number}\n"})
        copy(spark, inbox)
    for undo in ["RESTORE t VERSION AS OF 1", "TRUNCATE TABLE t"]:
        spark.sql(undo)
        copy(spark, inbox)
        assert ids(spark) == [1, 2]

    spark.sql("DELETE FROM t WHERE id = 1")
    copy(spark, inbox)
    assert ids(spark) == [2]


def test_the_list_survives_maintenance(spark: SparkSession, inbox: Path) -> None:
    for number in range(12):
        save(inbox, {f"{number}.csv": f"id\n{number}\n"})
        copy(spark, inbox)
    reruns.age_and_maintain(spark, "t", folder_of(spark))

    save(inbox, {"12.csv": "id\n12\n"})
    with spark.newSession() as session:
        assert copy(session, inbox).num_loaded_files == 1
    assert ids(spark) == list(range(13))


def loading_job(inbox: Path, files: int) -> tuple[reruns.Job, list[int]]:
    """A script of several COPY INTO, each of which takes more of the files, and their ids."""
    for file in range(files):
        lines = (f"{file * 1000 + n},name {n}\n" for n in range(1000))
        save(inbox, {f"{file}.csv": "id,name\n" + "".join(lines)})
    statement = "COPY INTO t FROM '{}' FILEFORMAT = CSV PATTERN = '[0-{}].csv';"
    script = "".join(statement.format(inbox, last) for last in range(1, files, 2))
    return reruns.cli_job(inbox.with_name("warehouse"), script), list(range(files * 1000))


@pytest.mark.parametrize("seed", range(3))
def test_killed_and_run_again(spark: SparkSession, inbox: Path, seed: int) -> None:
    job, expected = loading_job(inbox, 10)
    assert reruns.kill_and_rerun(job, folder_of(spark), seed) > 0
    assert ids(spark) == expected


@pytest.mark.concurrent
def test_two_at_once(spark: SparkSession, inbox: Path) -> None:
    job, expected = loading_job(inbox, 10)
    for _ in range(3):
        reruns.race(job, copies=3)
        assert ids(spark) == expected
        spark.sql("DROP TABLE t")
        spark.sql("CREATE TABLE t (id INT, name STRING)")
