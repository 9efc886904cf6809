"""bayou through its Python package."""

from pathlib import Path

import bayou
from bench.engines import statements
from bench.engines.driver import Totals, totals_in_files, totals_in_memory
from bench.engines.spark_sql import SparkSqlDriver
from bench.operations import DryRun, Export, Read, Stream, Write


class Driver(SparkSqlDriver):
    def __init__(self, table: Path | str, memory_limit: str | None = None) -> None:
        super().__init__(bayou.connect(memory_limit=memory_limit), table)

    def write(self, operation: Write) -> None:
        if isinstance(operation, Stream):
            rows = self.session.readStream.format("delta").load(operation.source)
            writer = rows.writeStream.format("delta").option("txnAppId", "bench")
            writer.trigger(availableNow=True).start(self.path).awaitTermination()
        else:
            self._run(statements.write(operation, self.table()))

    def read(self, operation: Read) -> Totals:
        statement = statements.read(operation, self.table())
        rows = self.session.sql(statement, dry_run=isinstance(operation, DryRun))
        if not isinstance(operation, Export):
            return totals_in_memory(operation, rows.toArrow())
        options = {"header": True} if operation.format == "csv" else {}
        rows.write.save("rows", operation.format, **options)
        return totals_in_files(operation, f"rows/*.{operation.format}", operation.format)
