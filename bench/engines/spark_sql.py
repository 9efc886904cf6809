"""The jobs in Spark SQL, which bayou, Sail and Delta Spark share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from bench.engines.driver import Write, equal_keys, latest_changes
from bench.operations import Append, ApplyChanges, Delete, Load, Optimize, Update, Upsert


def _upsert(table: str, source: str, keys: Sequence[str]) -> str:
    return (
        f"MERGE INTO {table} t USING {source} s ON {equal_keys(keys)} "
        "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
    )


def _apply_changes(table: str, source: str, operation: ApplyChanges) -> str:
    columns = operation.columns
    return (
        f"MERGE INTO {table} t USING ({latest_changes(operation, source)}) s "
        f"ON {equal_keys(operation.keys)} "
        "WHEN MATCHED AND s.op = 'D' THEN DELETE "
        f"WHEN MATCHED THEN UPDATE SET {', '.join(f'{name} = s.{name}' for name in columns)} "
        f"WHEN NOT MATCHED AND s.op != 'D' THEN INSERT ({', '.join(columns)}) "
        f"VALUES ({', '.join(f's.{name}' for name in columns)})"
    )


class SparkSqlDriver:
    def __init__(self, session: Any, table: Path | str) -> None:
        self.session = session
        self.path = table
        self._run("SELECT 1")

    def table(self) -> str:
        return f"delta.`{self.path}`"

    def parquet(self, source: Path) -> str:
        return f"parquet.`{source}`"

    def write(self, operation: Write) -> None:
        table = self.table()
        match operation:
            case Upsert(source, keys):
                self._run(_upsert(table, self.parquet(source), keys))
            case ApplyChanges(source):
                self._run(_apply_changes(table, self.parquet(source), operation))
            case Delete(condition):
                self._run(f"DELETE FROM {table} WHERE {condition}")
            case Update(assignments, condition):
                changes = ", ".join(f"{name} = {value}" for name, value in assignments.items())
                self._run(f"UPDATE {table} SET {changes} WHERE {condition}")
            case Append(source):
                self._run(f"INSERT INTO {table} BY NAME SELECT * FROM {self.parquet(source)}")
            case Load():
                self.append_text(operation)
            case Optimize(columns):
                order = f"ZORDER BY ({', '.join(columns)})" if columns else ""
                self._run(f"OPTIMIZE {table} {order}")

    def append_text(self, load: Load) -> None:
        schema = self.session.sql(f"SELECT {', '.join(load.columns)} FROM {self.table()}").schema
        options = {"header": True} if load.format == "csv" else {}
        rows = self.session.read.load(str(load.source), load.format, schema, **options)
        rows.write.format("delta").mode("append").save(str(self.path))

    def read_changes(self, first_version: int) -> Any:
        reader = self.session.read.format("delta").option("readChangeFeed", True)
        return reader.option("startingVersion", first_version).load(str(self.path)).toArrow()

    def commit_rows(self, rows: Any, keys: list[str] | None) -> None:
        frame = self.session.createDataFrame(rows)
        if keys is None:
            frame.write.format("delta").mode("append").save(str(self.path))
        else:
            frame.createOrReplaceTempView("source")
            self._run(_upsert(self.table(), "source", keys))

    def query(self, text: str) -> Iterable[Sequence[object]]:
        return self._run(text.format(table=self.table()))

    def _run(self, statement: str) -> list[Any]:
        return list(self.session.sql(statement).collect())
