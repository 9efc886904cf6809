from pathlib import Path

import bayou
from bench.engines.spark_sql import SparkSqlDriver

MEMORY_LIMIT = 1 << 30


class Driver(SparkSqlDriver):
    def __init__(self, table: Path) -> None:
        session = bayou.connect(table.with_name("warehouse"), memory_limit=str(MEMORY_LIMIT))
        super().__init__(session, table)
