"""Changes to data files that other writers made, in every shape that pyarrow can give them."""

from __future__ import annotations

import json
import math
import random
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import deltalake
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import bayou
from bayou.sql import SparkSession

Row = dict[str, Any]

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
POINT = pa.struct([("x", pa.int64()), ("label", pa.string())])
# Each column's type, and the value that it has for a number.
COLUMNS: dict[str, tuple[Any, Callable[[int], Any]]] = {
    "count": (pa.int32(), lambda n: n - 5),
    "flag": (pa.bool_(), lambda n: n % 2 == 0),
    "name": (pa.string(), lambda n: f"name {n}" * (n % 3)),
    "ratio": (pa.float64(), lambda n: math.nan if n == 1 else n / 4),
    "price": (pa.decimal128(12, 2), lambda n: Decimal(n - 9) / 100),
    "time": (pa.timestamp("us", "UTC"), lambda n: EPOCH + timedelta(seconds=n - 9)),
    "point": (POINT, lambda n: {"x": n if n % 3 else None, "label": str(n)}),
    "items": (pa.list_(pa.int64()), lambda n: [n + i if i != 2 else None for i in range(n % 9)]),
    "tags": (
        pa.map_(pa.string(), pa.string()),
        lambda n: [(f"k{i}", str(n)) for i in range(n % 3)],
    ),
}
SCHEMA = pa.schema([("id", pa.int64()), *((name, kind) for name, (kind, _) in COLUMNS.items())])

SMALL_PAGES = {"data_page_size": 256, "write_batch_size": 16}
OTHER_ENCODINGS = {
    "use_dictionary": False,
    "column_encoding": {
        "id": "DELTA_BINARY_PACKED",
        "count": "BYTE_STREAM_SPLIT",
        "flag": "RLE",
        "name": "DELTA_BYTE_ARRAY",
        "ratio": "BYTE_STREAM_SPLIT",
        "price": "DELTA_BYTE_ARRAY",
        "point.label": "DELTA_LENGTH_BYTE_ARRAY",
        "items.list.element": "DELTA_BINARY_PACKED",
    },
}
# Options for pyarrow's writer. With none, the file stays as delta-rs wrote it.
SHAPES: dict[str, dict[str, Any] | None] = {
    "delta-rs": None,
    "version-1": SMALL_PAGES,
    "version-2": {**SMALL_PAGES, "data_page_version": "2.0"},
    "dictionary-fallback": {**SMALL_PAGES, "dictionary_pagesize_limit": 200},
    "other-encodings": {**SMALL_PAGES, **OTHER_ENCODINGS},
    "other-encodings-version-2": {**SMALL_PAGES, **OTHER_ENCODINGS, "data_page_version": "2.0"},
    "int96": {"use_deprecated_int96_timestamps": True},
    "milliseconds": {"coerce_timestamps": "ms", "store_decimal_as_integer": True},
    "no-statistics": {"write_statistics": False, "row_group_size": 150},
    "indexed": {**SMALL_PAGES, "write_page_index": True, "write_page_checksum": True},
    **{codec: {**SMALL_PAGES, "compression": codec} for codec in ("none", "gzip", "zstd", "lz4")},
}


def random_rows(seed: str, ids: list[int]) -> list[Row]:
    chance = random.Random(seed)
    rows: list[Row] = [{"id": key} for key in ids]
    for name, (_, value_of) in COLUMNS.items():
        distinct = chance.choice([4, 60, 10**6])
        nulls = chance.choice([0, 0.1, 0.8])
        for row in rows:
            row[name] = None if chance.random() < nulls else value_of(chance.randrange(distinct))
    return rows


def create_table(folder: Path, rows: list[Row], options: dict[str, Any] | None) -> None:
    table = pa.Table.from_pylist(rows, SCHEMA)
    deltalake.write_deltalake(folder, table)
    if options is None:
        return
    (file,) = folder.glob("*.parquet")
    old_size = file.stat().st_size
    pq.write_table(table, file, **options)
    (commit,) = folder.glob("_delta_log/*.json")
    new_size = file.stat().st_size
    commit.write_text(commit.read_text().replace(f'"size":{old_size}', f'"size":{new_size}'))


def last_added(folder: Path) -> tuple[Path, dict[str, Any]]:
    """The one file that the last commit added, and its statistics."""
    lines = max(folder.glob("_delta_log/*.json")).read_text().splitlines()
    (add,) = [action["add"] for action in map(json.loads, lines) if "add" in action]
    return folder / add["path"], json.loads(add["stats"], parse_float=Decimal)


def check_last_file(folder: Path, rows: list[Row]) -> None:
    file, statistics = last_added(folder)
    read = pq.ParquetFile(file, page_checksum_verification=True).read().to_pylist()
    # NaN equals NaN only as text.
    assert repr(read) == repr(pa.Table.from_pylist(rows, SCHEMA).to_pylist())

    assert statistics["numRecords"] == len(rows)
    for name in ("id", "count", "name", "price"):
        values = [row[name] for row in rows if row[name] is not None]
        assert statistics["minValues"].get(name) == min(values, default=None)
        assert statistics["maxValues"].get(name) == max(values, default=None)
    for name in COLUMNS.keys() - {"point"}:
        assert statistics["nullCount"][name] == sum(row[name] is None for row in rows)
    if any(row["ratio"] is not None and math.isnan(row["ratio"]) for row in rows):
        assert not isinstance(statistics["maxValues"].get("ratio"), Decimal | int)


@pytest.mark.parametrize("shape", SHAPES)
def test_changes_leave_the_right_rows_and_exact_statistics(
    spark: SparkSession, tmp_path: Path, shape: str
) -> None:
    folder = tmp_path / "table"
    rows = random_rows(shape, list(range(400)))
    create_table(folder, rows, SHAPES[shape])

    spark.sql(f"UPDATE delta.`{folder}` SET count = 1000000 + id WHERE id % 7 = 0")
    for row in rows[::7]:
        row["count"] = 1000000 + row["id"]
    check_last_file(folder, rows)

    changes = {row["id"]: row for row in random_rows("changes", list(range(3, 200, 5)))}
    source = pa.Table.from_pylist(list(changes.values()), SCHEMA)
    spark.createDataFrame(source).createOrReplaceTempView("changes")
    spark.sql(
        f"MERGE INTO delta.`{folder}` t USING changes s ON t.id = s.id "
        "WHEN MATCHED THEN UPDATE SET *"
    )
    rows = [changes.get(row["id"], row) for row in rows]
    check_last_file(folder, rows)

    spark.sql(f"DELETE FROM delta.`{folder}` WHERE id % 11 = 0 OR id > 350")
    check_last_file(folder, [row for row in rows if row["id"] % 11 != 0 and row["id"] <= 350])


@pytest.mark.parametrize("shape", ["version-1", "version-2", "dictionary-fallback", "indexed"])
@pytest.mark.parametrize("statement", ["DELETE FROM {}", "UPDATE {} SET name = 'a', tags = NULL"])
@pytest.mark.parametrize("key", [2, 390])
def test_an_erased_value_is_nowhere_in_the_new_file(
    spark: SparkSession, tmp_path: Path, shape: str, statement: str, key: int
) -> None:
    folder = tmp_path / "table"
    rows = random_rows(shape, list(range(400)))
    rows[key].update(name="zz secret", tags=[("k", "zz secret")])
    create_table(folder, rows, {**(SHAPES[shape] or {}), "compression": "none"})
    assert b"secret" in last_added(folder)[0].read_bytes()

    spark.sql(statement.format(f"delta.`{folder}`") + f" WHERE id = {key}")
    file, statistics = last_added(folder)
    group = pq.read_metadata(file).row_group(0)
    chunks = [group.column(i) for i in range(group.num_columns)]
    readable = {chunk.path_in_schema for chunk in chunks if chunk.compression == "UNCOMPRESSED"}
    assert {"name", "tags.key_value.value"} <= readable
    assert b"secret" not in file.read_bytes()
    assert "secret" not in str(statistics)


def test_a_damaged_file_is_named_and_nothing_is_committed(
    spark: SparkSession, tmp_path: Path
) -> None:
    folder = tmp_path / "table"
    create_table(folder, random_rows("damage", list(range(400))), SMALL_PAGES)
    (file,) = folder.glob("*.parquet")
    content = bytearray(file.read_bytes())
    start = pq.read_metadata(file).row_group(0).column(3).data_page_offset
    content[start : start + 40] = bytes(40)
    file.write_bytes(content)

    with pytest.raises(bayou.Error, match=file.name):
        spark.sql(f"DELETE FROM delta.`{folder}` WHERE id = 1")
    assert len(list(folder.glob("_delta_log/*.json"))) == 1
    assert list(folder.glob("*.parquet")) == [file]


def test_rows_after_an_empty_row_group_are_read(spark: SparkSession, tmp_path: Path) -> None:
    folder = tmp_path / "table"
    folder.mkdir()
    schema = pa.schema([("id", pa.int64())])
    with pq.ParquetWriter(folder / "part.parquet", schema) as writer:
        for ids in ([], [], [1, 2], [], [3], []):
            writer.write_table(pa.table({"id": ids}, schema))
    assert pq.read_metadata(folder / "part.parquet").num_row_groups == 6

    def ids_of(table: str) -> list[int]:
        return [row.id for row in spark.sql(f"SELECT id FROM {table} ORDER BY id").collect()]

    assert ids_of(f"parquet.`{folder}`") == [1, 2, 3]
    spark.sql(f"CONVERT TO DELTA parquet.`{folder}`")
    spark.sql(f"UPDATE delta.`{folder}` SET id = 4 WHERE id = 3")
    assert ids_of(f"delta.`{folder}`") == [1, 2, 4]
