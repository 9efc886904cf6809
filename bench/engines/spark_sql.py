"""A driver for the engines that have a SparkSession: bayou, Sail and Delta Spark."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from bench.engines import statements
from bench.engines.driver import Totals, totals_in_memory
from bench.operations import Load, Query, Read, ReadChanges, Write


class SparkSqlDriver:
    def __init__(self, session: Any, table: Path | str) -> None:
        self.session = session
        self.path = table
        self._run("SELECT 1")

    def table(self) -> str:
        return statements.delta(self.path)

    def parquet(self, source: Path) -> str:
        return statements.parquet(source)

    def write(self, operation: Write) -> None:
        if isinstance(operation, Load):
            self.append_text(operation)
        else:
            self._run(statements.write(operation, self.table(), self.parquet))

    def append_text(self, load: Load) -> None:
        schema = self.session.sql(f"SELECT {', '.join(load.columns)} FROM {self.table()}").schema
        options = {"header": True} if load.format == "csv" else {}
        rows = self.session.read.load(str(load.source), load.format, schema, **options)
        rows.write.format("delta").mode("append").save(str(self.path))

    def read(self, operation: Read) -> Totals:
        if isinstance(operation, ReadChanges):
            reader = self.session.read.format("delta").option("readChangeFeed", True)
            rows = reader.option("startingVersion", operation.first_version).load(str(self.path))
        else:
            rows = self.session.sql(statements.read(operation, self.table()))
        return totals_in_memory(operation, rows.toArrow())

    def commit_rows(self, rows: Any, keys: list[str] | None) -> None:
        frame = self.session.createDataFrame(rows)
        if keys is None:
            frame.write.format("delta").mode("append").save(str(self.path))
        else:
            frame.createOrReplaceTempView("source")
            self._run(statements.upsert(self.table(), "source", keys))

    def query(self, query: Query) -> Iterable[Sequence[object]]:
        return self._run(statements.query(query, self.table()))

    def _run(self, statement: str) -> list[Any]:
        return list(self.session.sql(statement).collect())
