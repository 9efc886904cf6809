"""Turns with Delta Spark: the short version of differential.py, and transaction ids."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pytest
from differential import find_disagreement
from spark_process import SparkProcess

from bayou.sql import SparkSession

pytestmark = pytest.mark.unsanitized

SETTING = "spark.databricks.delta.write"


@pytest.fixture(scope="module")
def delta_spark(tmp_path_factory: pytest.TempPathFactory) -> Iterator[SparkProcess]:
    with SparkProcess(tmp_path_factory.mktemp("spark")) as process:
        yield process


@pytest.mark.parametrize("seed", [0, 1])
def test_bayou_and_spark_agree_when_taking_turns(
    seed: int, tmp_path: Path, delta_spark: SparkProcess
) -> None:
    report = find_disagreement(seed, 10, tmp_path, delta_spark)
    assert report is None, report


# The last test, since it leaves its settings in Spark's session.
def test_each_engine_skips_the_transaction_versions_of_the_other(
    spark: SparkSession, tmp_path: Path, delta_spark: SparkProcess
) -> None:
    path = tmp_path / "t"
    table = f"delta.`{path}`"

    def insert(id: int) -> str:
        return f"INSERT INTO {table} VALUES ({id})"

    def stream(version: int, id: int) -> None:
        writer = spark.readStream.arrow([pa.table({"id": [id]})]).writeStream.format("delta")
        writer.start(path, txnAppId="job", txnVersion=version)

    def in_spark(version: int, id: int) -> None:
        settings = [f"SET {SETTING}.txnAppId = job", f"SET {SETTING}.txnVersion = {version}"]
        for statement in [*settings, insert(id)]:
            assert delta_spark.run(statement).error is None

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
    theirs = delta_spark.run(f"SELECT id FROM {table} ORDER BY id").rows["id"].to_pylist()
    ours = [row.id for row in spark.sql(f"SELECT id FROM {table} ORDER BY id").collect()]
    assert ours == theirs == [1, 2, 3, 4, 5]
