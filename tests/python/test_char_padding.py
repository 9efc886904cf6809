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
