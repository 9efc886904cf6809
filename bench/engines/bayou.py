from pathlib import Path

import bayou
from bench.engines.spark_sql import SparkSqlDriver


class Driver(SparkSqlDriver):
    def __init__(self, table: Path | str) -> None:
        super().__init__(bayou.connect(), table)
