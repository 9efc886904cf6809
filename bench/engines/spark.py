from pathlib import Path

import spark

from bench.engines.spark_sql import SparkSqlDriver

SETTINGS = {
    "spark.driver.memory": "10g",
    "spark.sql.execution.arrow.pyspark.enabled": "true",
}


class Driver(SparkSqlDriver):
    def __init__(self, table: Path) -> None:
        super().__init__(spark.start(table.with_name("warehouse"), SETTINGS), table)
