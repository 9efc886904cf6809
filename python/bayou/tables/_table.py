"""DeltaTable: each method is one statement."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_
from typing import NoReturn

from bayou.errors import AnalysisException, unsupported
from bayou.sql import Column, DataFrame, SparkSession
from bayou.sql._engine import is_hadoop_setting
from bayou.sql._scope import Scope
from bayou.sql._tables import is_missing_table, table_exists
from bayou.sql._text import (
    Path,
    absolute,
    option_list,
    path_table,
    quote_dotted,
    quote_name,
    quote_string,
    split_name,
)
from bayou.sql.column import as_expression, flatten
from bayou.sql.merge import (
    Assignments,
    Condition,
    DeltaMergeBuilder,
    checked_assignments,
    set_list,
    target_of,
)
from bayou.sql.types import StructType
from bayou.tables._builder import DeltaTableBuilder

Properties = Mapping[str, str] | None

_KINDS = {str: "a string", int: "an int", bool: "a boolean", dict: "a dict"}


def _require(value: object, kind: type, name: str) -> None:
    """Raises the ValueError that Delta raises for an argument of the wrong type."""
    if not isinstance(value, kind):
        raise ValueError(f"{name} needs to be {_KINDS[kind]} but got '{type(value)}'.")


def _where(condition: Condition, scope: Scope) -> str:
    return "" if condition is None else f" WHERE {as_expression(condition)._sql(scope)}"


def _name_or_path(identifier: str) -> str:
    is_path = "/" in identifier and "`" not in identifier
    return path_table("delta", identifier) if is_path else quote_dotted(identifier)


class DeltaTable:
    def __init__(self, frame: DataFrame) -> None:
        self._frame = frame
        self._session = frame.sparkSession
        self._name = frame._table

    @classmethod
    def forPath(
        cls,
        sparkSession: SparkSession,
        path: Path,
        hadoopConf: Properties = None,
        *,
        storage_options: Mapping[str, object] | None = None,
    ) -> DeltaTable:
        settings = {k: v for k, v in (hadoopConf or {}).items() if is_hadoop_setting(k)}
        options = {**settings, **(storage_options or {})}
        sparkSession._engine.add_storage_options(options, absolute(path))
        return cls._open(sparkSession, path_table("delta", path))

    @classmethod
    def forName(cls, sparkSession: SparkSession, tableOrViewName: str) -> DeltaTable:
        return cls._open(sparkSession, tableOrViewName)

    @classmethod
    def _open(cls, session: SparkSession, name: str) -> DeltaTable:
        try:
            frame = session.table(name)
            if frame._table is not None:
                return cls(frame)
        except AnalysisException as error:
            if not is_missing_table(error):
                raise
        raise AnalysisException("DELTA_MISSING_DELTA_TABLE", f"{name} is not a Delta table.")

    @classmethod
    def isDeltaTable(cls, sparkSession: SparkSession, identifier: Path) -> bool:
        return table_exists(sparkSession._engine, path_table("delta", identifier))

    @classmethod
    def convertToDelta(
        cls,
        sparkSession: SparkSession,
        identifier: str,
        partitionSchema: str | StructType | None = None,
    ) -> DeltaTable:
        if isinstance(partitionSchema, StructType):
            partitionSchema = partitionSchema.toDDL()
        partitions = f" PARTITIONED BY ({partitionSchema})" if partitionSchema else ""
        sparkSession.sql(f"CONVERT TO DELTA {quote_dotted(identifier)}{partitions}")
        return cls.forPath(sparkSession, split_name(identifier)[-1])

    @classmethod
    def create(cls, sparkSession: SparkSession | None = None) -> DeltaTableBuilder:
        return DeltaTableBuilder(sparkSession, "CREATE TABLE")

    @classmethod
    def createIfNotExists(cls, sparkSession: SparkSession | None = None) -> DeltaTableBuilder:
        return DeltaTableBuilder(sparkSession, "CREATE TABLE IF NOT EXISTS")

    @classmethod
    def replace(cls, sparkSession: SparkSession | None = None) -> DeltaTableBuilder:
        return DeltaTableBuilder(sparkSession, "REPLACE TABLE")

    @classmethod
    def createOrReplace(cls, sparkSession: SparkSession | None = None) -> DeltaTableBuilder:
        return DeltaTableBuilder(sparkSession, "CREATE OR REPLACE TABLE")

    def toDF(self) -> DataFrame:
        return self._frame._reloaded()

    def alias(self, aliasName: str) -> DeltaTable:
        return DeltaTable(self._frame.alias(aliasName))

    def delete(self, condition: Condition = None) -> DataFrame:
        scope = Scope(self._frame._plan)
        target = target_of(self._frame, scope)
        return self._session.sql(f"DELETE FROM {target}{_where(condition, scope)}")

    def update(self, condition: Condition = None, set: Assignments | None = None) -> DataFrame:
        scope = Scope(self._frame._plan)
        changes = set_list(checked_assignments(set, "set"), scope)
        target = target_of(self._frame, scope)
        return self._session.sql(f"UPDATE {target} SET {changes}{_where(condition, scope)}")

    def merge(self, source: DataFrame, condition: Column | str) -> DeltaMergeBuilder:
        if not isinstance(source, DataFrame):
            raise TypeError(f"The source must be DataFrame, not {type(source).__name__}")
        return DeltaMergeBuilder(self._frame, source, as_expression(condition))

    def history(self, limit: int | None = None) -> DataFrame:
        newest = "" if limit is None else f" LIMIT {limit:d}"
        return self._session.sql(f"DESCRIBE HISTORY {self._name}{newest}").localCheckpoint()

    def detail(self) -> DataFrame:
        return self._session.sql(f"DESCRIBE DETAIL {self._name}")

    def vacuum(self, retentionHours: float | None = None) -> DataFrame:
        retain = "" if retentionHours is None else f" RETAIN {retentionHours:f} HOURS"
        return self._session.sql(f"VACUUM {self._name}{retain}")

    def optimize(self) -> DeltaOptimizeBuilder:
        return DeltaOptimizeBuilder(self)

    def restoreToVersion(self, version: int) -> DataFrame:
        _require(version, int, "version")
        return self._session.sql(f"RESTORE TABLE {self._name} TO VERSION AS OF {version:d}")

    def restoreToTimestamp(self, timestamp: str) -> DataFrame:
        _require(timestamp, str, "timestamp")
        time = quote_string(timestamp)
        return self._session.sql(f"RESTORE TABLE {self._name} TO TIMESTAMP AS OF {time}")

    def upgradeTableProtocol(self, readerVersion: int, writerVersion: int) -> None:
        _require(readerVersion, int, "readerVersion")
        _require(writerVersion, int, "writerVersion")
        self._set_properties(
            {
                "delta.minReaderVersion": str(readerVersion),
                "delta.minWriterVersion": str(writerVersion),
            }
        )

    def addFeatureSupport(self, featureName: str) -> None:
        _require(featureName, str, "featureName")
        self._set_properties({f"delta.feature.{featureName}": "supported"})

    def dropFeatureSupport(self, featureName: str, truncateHistory: bool | None = None) -> None:
        _require(featureName, str, "featureName")
        if truncateHistory is not None:
            _require(truncateHistory, bool, "truncateHistory")
        feature = quote_name(featureName) + (" TRUNCATE HISTORY" if truncateHistory else "")
        self._session.sql(f"ALTER TABLE {self._name} DROP FEATURE {feature}")

    def generate(self, mode: str) -> NoReturn:
        raise unsupported("symlink manifests")

    def clone(
        self,
        target: str,
        isShallow: bool = False,
        replace: bool = False,
        properties: Properties = None,
    ) -> DeltaTable:
        return self._clone("", target, isShallow, replace, properties)

    def cloneAtVersion(
        self,
        version: int,
        target: str,
        isShallow: bool = False,
        replace: bool = False,
        properties: Properties = None,
    ) -> DeltaTable:
        _require(version, int, "version")
        return self._clone(f" VERSION AS OF {version:d}", target, isShallow, replace, properties)

    def cloneAtTimestamp(
        self,
        timestamp: str,
        target: str,
        isShallow: bool = False,
        replace: bool = False,
        properties: Properties = None,
    ) -> DeltaTable:
        _require(timestamp, str, "timestamp")
        travel = f" TIMESTAMP AS OF {quote_string(timestamp)}"
        return self._clone(travel, target, isShallow, replace, properties)

    def _clone(
        self, travel: str, target: str, shallow: bool, replace: bool, properties: Properties
    ) -> DeltaTable:
        _require(target, str, "target")
        _require(shallow, bool, "isShallow")
        _require(replace, bool, "replace")
        _require(properties or {}, dict, "properties")
        for key, value in (properties or {}).items():
            _require(value, str, f"The property {key}")

        name = _name_or_path(target)
        self._session.sql(
            f"{'CREATE OR REPLACE' if replace else 'CREATE'} TABLE {name} "
            f"{'SHALLOW' if shallow else 'DEEP'} CLONE {self._name}{travel}"
            f"{option_list('TBLPROPERTIES', properties or {})}"
        )
        return self._open(self._session, name)

    def _set_properties(self, properties: Mapping[str, str]) -> None:
        self._session.sql(f"ALTER TABLE {self._name}{option_list('SET TBLPROPERTIES', properties)}")


@dataclass(frozen=True)
class DeltaOptimizeBuilder:
    _table: DeltaTable
    _filters: tuple[str, ...] = ()

    def where(self, partitionFilter: str) -> DeltaOptimizeBuilder:
        return replace(self, _filters=(*self._filters, partitionFilter))

    def executeCompaction(self) -> DataFrame:
        return self._execute("")

    def executeZOrderBy(self, *cols: str | Sequence[str]) -> DataFrame:
        return self._execute(f" ZORDER BY ({', '.join(map(quote_dotted, flatten(cols)))})")

    def _execute(self, order: str) -> DataFrame:
        condition = reduce(and_, map(as_expression, self._filters)) if self._filters else None
        where = _where(condition, Scope(self._table._frame._plan))
        return self._table._session.sql(f"OPTIMIZE {self._table._name}{where}{order}")
