"""A table's log and folder cannot make bayou read, write or delete elsewhere, or hang."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

import pytest
from table_files import age_table, commit, edit_adds, rows, stray, vacuum_now

import bayou
from bayou.sql import SparkSession


@pytest.fixture
def table(tmp_path: Path) -> Path:
    """Made by another session, outside the warehouse."""
    with bayou.connect(tmp_path / "theirs") as other:
        for name in ("table", "secret"):
            other.sql(f"CREATE TABLE delta.`{tmp_path / name}` AS SELECT id FROM range(3)")
    return tmp_path / "table"


def append_commit(table: Path, *actions: dict[str, Any]) -> None:
    version = len(list(table.glob("_delta_log/*.json")))
    commit(table, version).write_text("".join(json.dumps(action) + "\n" for action in actions))


def first_action(table: Path, kind: str) -> Any:
    actions = map(json.loads, commit(table, 0).read_text().splitlines())
    return next(action[kind] for action in actions if kind in action)


def redefine(table: Path, column: dict[str, Any] | None = None, **changes: Any) -> None:
    metadata = first_action(table, "metaData")
    schema = json.loads(metadata["schemaString"])
    if column:
        schema["fields"].append({"type": "long", "nullable": True, "metadata": {}} | column)
    append_commit(
        table,
        {"protocol": {"minReaderVersion": 1, "minWriterVersion": 4}},
        {"metaData": metadata | {"schemaString": json.dumps(schema)} | changes},
    )


@pytest.mark.parametrize(
    "prefix", ["{}/secret/", "file://{}/secret/", "../secret/", "%2E%2E/secret/"]
)
def test_a_path_outside_is_read_only_while_it_is_allowed_and_never_deleted(
    spark: SparkSession, table: Path, tmp_path: Path, prefix: str
) -> None:
    (secret,) = (tmp_path / "secret").glob("*.parquet")
    edit_adds(table, 0, lambda add: add.update(path=prefix.format(tmp_path) + secret.name))
    query = f"SELECT sum(id) FROM delta.`{table}`"

    for elsewhere in (f"SET allowed_paths = {tmp_path}/secr", "RESET allowed_paths"):
        spark.sql(elsewhere)
        with pytest.raises(bayou.Error, match=r"DELTA_PATH_NOT_ALLOWED.*allowed_paths"):
            rows(spark, query)
        spark.sql(f"SET allowed_paths = {tmp_path}/other, {tmp_path}/secret")
        assert rows(spark, query) == [(3,)]

    spark.sql(f"DELETE FROM delta.`{table}`")
    age_table(table, days=30)
    vacuum_now(spark, table)
    assert secret.exists()


def test_a_deletion_vector_cannot_lie_outside(spark: SparkSession, table: Path) -> None:
    for storage, path in [("p", f"{table.parent}/secret/x.bin"), ("u", "../secret" + "0" * 20)]:
        vector = {
            "storageType": storage,
            "pathOrInlineDv": path,
            "sizeInBytes": 9,
            "cardinality": 1,
        }
        edit_adds(table, 0, lambda add, vector=vector: add.update(deletionVector=vector))
        with pytest.raises(bayou.Error, match="DELTA_PATH_NOT_ALLOWED"):
            rows(spark, f"SELECT * FROM delta.`{table}`")


@pytest.mark.parametrize(
    "link", ["p=1", "_change_data", "_bayou", "_bayou_turns", "_delta_log/_sidecars"]
)
def test_nothing_is_deleted_behind_a_link(
    spark: SparkSession, table: Path, tmp_path: Path, link: str
) -> None:
    precious = [stray(tmp_path / "home" / name, days=99) for name in ("a.parquet", "b/c", ".d.tmp")]
    (table / link).symlink_to(tmp_path / "home")
    spark.sql(f"ALTER TABLE delta.`{table}` SET TBLPROPERTIES (delta.checkpointInterval = 1)")
    age_table(table, days=99)

    with bayou.connect(tmp_path / "later") as later:
        later.sql(f"INSERT INTO delta.`{table}` VALUES (4)")
        vacuum_now(later, table)
    assert not commit(table, 0).exists()
    assert all(path.exists() for path in precious)


def test_a_column_s_name_cannot_lead_a_write_outside(spark: SparkSession, table: Path) -> None:
    name = "../../out"
    redefine(table, {"name": name, "type": "string"}, partitionColumns=[name])
    spark.sql(f"INSERT INTO delta.`{table}` VALUES (1, '/../../..')")
    assert len(list(table.glob("*/*.parquet"))) == 1


@pytest.mark.parametrize(
    "expression",
    [
        "(SELECT max(id) FROM delta.`{}/secret`)",
        "length(read_text('{}/secret'))",
        "length(getenv('HOME'))",
        "length(java_method('java.lang.System', 'getenv'))",
        "1); SELECT (1",
        "(" * 100_000 + "1" + ")" * 100_000,
        "1" + " + 1" * 100_000,
        "size(sequence(1L, 1000000000000L))",
    ],
    ids=lambda expression: expression[:20],
)
@pytest.mark.parametrize("is_generated", [False, True])
def test_a_stored_expression_blocks_writes_and_not_reads(
    spark: SparkSession, table: Path, expression: str, is_generated: bool
) -> None:
    text = expression.replace("{}", str(table.parent))
    if is_generated:
        redefine(table, {"name": "made", "metadata": {"delta.generationExpression": text}})
    else:
        redefine(table, configuration={"delta.constraints.odd": f"{text} > 0"})

    with pytest.raises(bayou.Error) as failure:
        spark.sql(f"INSERT INTO delta.`{table}` (id) VALUES (1)")
    assert "INTERNAL_ERROR" not in str(failure.value)
    assert rows(spark, f"SELECT count(*) FROM delta.`{table}`") == [(3,)]


@pytest.mark.parametrize("size", [2**62, 2**63 - 1, -(2**62)])
def test_declared_sizes_and_counts_cost_nothing(
    spark: SparkSession, table: Path, size: int
) -> None:
    add = first_action(table, "add")
    for copy in range(3):
        os.link(table / add["path"], table / f"{copy}.parquet")
        claims = {"size": size, "modificationTime": size, "stats": json.dumps({"numRecords": size})}
        append_commit(table, {"add": add | claims | {"path": f"{copy}.parquet"}})
    edit_adds(table, 0, lambda add: add.update(size=size))

    name = f"delta.`{table}`"
    assert rows(spark, f"SELECT sum(id) FROM {name}") == [(12,)]
    assert {row[1] for row in rows(spark, f"CHECK TABLE {name}")} == {"DELTA_FILE_SIZE_MISMATCH"}
    for statement in ["DESCRIBE DETAIL {}", "OPTIMIZE {}", "UPDATE {} SET id = 1 WHERE id = 2"]:
        spark.sql(statement.format(name)).collect()
    assert rows(spark, f"SELECT sum(id) FROM {name}") == [(8,)]


def test_a_huge_version_is_a_gap(spark: SparkSession, table: Path) -> None:
    commit(table, 10**18).write_text('{"commitInfo":{}}')
    with pytest.raises(bayou.Error, match=commit(table, 1).name):
        rows(spark, f"SELECT * FROM delta.`{table}`")


@pytest.mark.parametrize("pattern", ["*.parquet", "_delta_log/*.json"])
def test_a_pipe_in_the_place_of_a_file_is_an_error(
    spark: SparkSession, table: Path, pattern: str
) -> None:
    (path,) = table.glob(pattern)
    path.unlink()
    os.mkfifo(path)
    with pytest.raises(bayou.Error, match=path.name):
        rows(spark, f"SELECT * FROM delta.`{table}`")
