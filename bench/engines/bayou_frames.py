"""bayou through DeltaTable and DataFrames, to show what that layer costs."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from bayou.sql import DataFrame, Window, functions
from bayou.tables import DeltaMergeBuilder, DeltaTable
from bench.engines import bayou
from bench.engines.driver import equal_keys
from bench.operations import Append, ApplyChanges, Delete, Load, Optimize, Update, Upsert, Write


class Driver(bayou.Driver):
    def write(self, operation: Write) -> None:
        read = self.session.read.parquet
        match operation:
            case Upsert(source, keys):
                self._upsert(read(source), keys)
            case ApplyChanges(source, keys):
                self._apply_changes(read(source), keys)
            case Delete(condition):
                self._target.delete(condition)
            case Update(assignments, condition):
                self._target.update(condition, assignments)
            case Append(source):
                read(source).write.format("delta").mode("append").save(self.path)
            case Load():
                self.append_text(operation)
            case Optimize([]):
                self._target.optimize().executeCompaction()
            case Optimize(columns):
                self._target.optimize().executeZOrderBy(columns)

    def commit_rows(self, rows: Any, keys: list[str] | None) -> None:
        if keys is None:
            super().commit_rows(rows, keys)
        else:
            self._upsert(self.session.createDataFrame(rows), keys)

    @cached_property
    def _target(self) -> DeltaTable:
        return DeltaTable.forPath(self.session, self.path)

    def _merge(self, source: DataFrame, keys: list[str]) -> DeltaMergeBuilder:
        return self._target.alias("t").merge(source.alias("s"), equal_keys(keys))

    def _upsert(self, source: DataFrame, keys: list[str]) -> None:
        self._merge(source, keys).whenMatchedUpdateAll().whenNotMatchedInsertAll().execute()

    def _apply_changes(self, changes: DataFrame, keys: list[str]) -> None:
        newest = functions.row_number().over(Window.partitionBy(keys).orderBy(changes.seq.desc()))
        merge = self._merge(changes.withColumn("newest", newest).filter("newest = 1"), keys)
        merge = merge.whenMatchedDelete("s.op = 'D'").whenMatchedUpdateAll()
        merge.whenNotMatchedInsertAll("s.op != 'D'").execute()
