from pathlib import Path

import deltalake
import pyarrow as pa

from bayou.sql import SparkSession


def test_char_that_another_writer_left_short_is_padded_on_read(
    spark: SparkSession, tmp_path: Path
) -> None:
    table = f"delta.`{tmp_path / 'codes'}`"
    spark.sql(f"CREATE TABLE {table} (id INT, code CHAR(3))")
    rows = pa.table({"id": pa.array([1, 2, 3], pa.int32()), "code": ["é", "abc", None]})
    deltalake.write_deltalake(tmp_path / "codes", rows, mode="append")

    assert spark.sql(f"UPDATE {table} SET id = 0 WHERE code = 'é'").collect()[0][0] == 1
    codes = spark.sql(f"SELECT code FROM {table} ORDER BY id").collect()
    assert [row.code for row in codes] == ["é  ", "abc", None]

    spark.sql(f"CREATE TABLE copied AS SELECT * FROM {table}")
    assert {row.code for row in spark.table("copied").collect()} == {"é  ", "abc", None}


def test_char_is_padded_inside_nested_types_too(spark: SparkSession, tmp_path: Path) -> None:
    table = f"delta.`{tmp_path / 'codes'}`"
    columns = "s STRUCT<c CHAR(3), n INT>, a ARRAY<CHAR(2)>, m MAP<CHAR(2), CHAR(3)>"
    spark.sql(f"CREATE TABLE {table} ({columns})")
    short = """VALUES (named_struct('c', 'x', 'n', 1), array('y', NULL), map('k', 'v')),
                      (NULL, NULL, NULL)"""
    rows = spark.sql(short).toDF("s", "a", "m").toArrow()
    deltalake.write_deltalake(tmp_path / "codes", rows, mode="append")

    read = [tuple(row) for row in spark.sql(f"SELECT * FROM {table}").collect()]
    assert read == [(("x  ", 1), ["y ", None], {"k ": "v  "}), (None, None, None)]
    assert spark.sql(f"UPDATE {table} SET s.n = 2 WHERE s.c = 'x  '").collect()[0][0] == 1


def test_an_overwrite_finds_a_char_partition_by_its_short_value(spark: SparkSession) -> None:
    """Spark fails here with DELTA_REPLACE_WHERE_MISMATCH, unless the value is padded by hand."""
    spark.sql("CREATE TABLE t (id INT, code CHAR(3)) PARTITIONED BY (code)")
    spark.sql("INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, NULL)")
    spark.sql("INSERT OVERWRITE t PARTITION (code = 'a') VALUES (4)")
    assert sorted(map(tuple, spark.table("t").collect())) == [(2, "b  "), (3, None), (4, "a  ")]
