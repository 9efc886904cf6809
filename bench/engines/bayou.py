from pathlib import Path

import bayou
from bench.engines.driver import Write
from bench.engines.spark_sql import SparkSqlDriver
from bench.operations import Load


class Driver(SparkSqlDriver):
    def __init__(self, table: Path | str) -> None:
        super().__init__(bayou.connect(), table)

    def write(self, operation: Write) -> None:
        match operation:
            case Load(source):
                self._run(
                    f"COPY INTO {self.table()} FROM '{source}' FILEFORMAT = {operation.format}"
                )
            case _:
                super().write(operation)
