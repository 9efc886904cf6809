"""bayou and Delta Spark honour each other's transaction ids."""

from pathlib import Path

import pyarrow as pa
import pytest
from spark_process import SparkProcess

from bayou.sql import SparkSession

pytestmark = pytest.mark.unsanitized

SETTING = "spark.databricks.delta.write"


def test_each_engine_skips_the_versions_of_the_other(spark: SparkSession, tmp_path: Path) -> None:
    path = tmp_path / "t"
    table = f"delta.`{path}`"

    def insert(id: int) -> str:
        return f"INSERT INTO {table} VALUES ({id})"

    def stream(version: int, id: int) -> None:
        writer = spark.readStream.arrow([pa.table({"id": [id]})]).writeStream.format("delta")
        writer.start(path, txnAppId="job", txnVersion=version)

    with SparkProcess(tmp_path) as other:

        def in_spark(version: int, id: int) -> None:
            settings = [f"SET {SETTING}.txnAppId = job", f"SET {SETTING}.txnVersion = {version}"]
            for statement in [*settings, insert(id)]:
                assert other.run(statement).error is None

        # The writes of negative ids are the ones to be skipped.
        create = f"CREATE TABLE {table} (id BIGINT) TBLPROPERTIES (delta.checkpointInterval = 2)"
        spark.sqlScript(f"{create}; {insert(1)}", txnAppId="job", txnVersion=1)
        in_spark(1, -1)
        stream(2, 2)
        in_spark(2, -2)
        in_spark(3, 3)
        spark.sqlScript(f"{insert(-3)}; {insert(-3)}", txnAppId="job", txnVersion=3)
        stream(3, -3)
        in_spark(4, 4)
        stream(5, 5)
        theirs = other.run(f"SELECT id FROM {table} ORDER BY id").rows["id"].to_pylist()

    ours = [row.id for row in spark.sql(f"SELECT id FROM {table} ORDER BY id").collect()]
    assert ours == theirs == [1, 2, 3, 4, 5]
