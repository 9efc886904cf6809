"""The entry point. Mirrors `pyspark.sql.session`."""

from __future__ import annotations

import os
import string
import threading
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, ClassVar, Self

from bayou import _native
from bayou._absent import Mirror
from bayou.context import SparkConf, SparkContext
from bayou.errors import Error, error_of_class
from bayou.sql._engine import Engine
from bayou.sql._import import Schema, import_data, is_spark_frame
from bayou.sql._plan import Plan, read_result, read_source, unique_name
from bayou.sql._scope import Bound, Scope
from bayou.sql._text import Path, absolute, literal, option_text, quote_name
from bayou.sql.catalog import Catalog
from bayou.sql.column import Column, as_value
from bayou.sql.conf import RuntimeConfig
from bayou.sql.dataframe import DataFrame
from bayou.sql.dry_run import DryRun, rehearse
from bayou.sql.reader import DataFrameReader
from bayou.sql.streaming import DataStreamReader, StreamingQueryManager

_WAREHOUSE = "spark.sql.warehouse.dir"


class Builder(Mirror):
    def __init__(self) -> None:
        self._settings: dict[str, str] = {}
        self._storage_options: dict[str, object] = {}

    def config(
        self,
        key: str | None = None,
        value: Any = None,
        conf: SparkConf | None = None,
        *,
        map: Mapping[str, Any] | None = None,
    ) -> Self:
        given = {
            **dict(conf.getAll() if conf else []),
            **(map or {}),
            **({key: value} if key else {}),
        }
        self._storage_options |= given.pop("storage_options", None) or {}
        self._settings |= {k: option_text(v) for k, v in given.items() if v is not None}
        return self

    def appName(self, name: str) -> Self:
        return self.config("spark.app.name", name)

    def master(self, master: str) -> Self:
        """Is accepted and changes nothing: work runs in this process."""
        return self.config("spark.master", master)

    def enableHiveSupport(self) -> Self:
        """Is accepted and changes nothing: the warehouse folder is the catalog."""
        return self

    def create(self) -> SparkSession:
        default = os.environ.get("BAYOU_WAREHOUSE") or "spark-warehouse"
        folder = absolute(self._settings.get(_WAREHOUSE, default))
        return SparkSession(folder, self._settings | {_WAREHOUSE: folder}, self._storage_options)

    def getOrCreate(self) -> SparkSession:
        with SparkSession._lock:
            session = SparkSession.getActiveSession()
            if session is None:
                session = SparkSession._active = self.create()
                return session
        session._engine.add_storage_options(self._storage_options)
        for key, value in self._settings.items():
            if key != _WAREHOUSE:
                session.conf.set(key, value)
        return session


class _NewBuilder:
    def __get__(self, instance: object, owner: object) -> Builder:
        return Builder()


class _Formatter(string.Formatter):
    """Fills the `{name}` fields of a statement with DataFrames, their columns, and literals."""

    def __init__(self) -> None:
        self.names: dict[Plan, str] = {}

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, DataFrame):
            return self.names.setdefault(value._plan, unique_name("frame"))
        if not isinstance(value, Column):
            return literal(value)
        match value._parts:
            case (Bound(plan, attribute),):
                table = self.names.setdefault(plan, unique_name("frame"))
                return f"{table}.{quote_name(attribute.name)}"
        return value._sql(Scope())


def _constant(value: Any) -> str:
    return as_value(value)._sql(Scope())


class SparkSession(Mirror):
    """Settings, temporary views and open tables. Threads may share one."""

    Builder = Builder
    builder = _NewBuilder()
    version = SparkContext.version

    # PySpark's getOrCreate promises one shared session in a process.
    _active: ClassVar[SparkSession | None] = None
    _lock = threading.Lock()

    def __init__(
        self,
        warehouse: Path,
        settings: Mapping[str, object],
        storage_options: Mapping[str, object] | None = None,
        spark: object = None,
    ) -> None:
        texts = {key: option_text(value) for key, value in settings.items()}
        self._engine = Engine(absolute(warehouse), texts, spark)
        self._engine.add_storage_options(storage_options)
        self.conf = RuntimeConfig(self._engine)
        self.streams = StreamingQueryManager()

    @classmethod
    def getActiveSession(cls) -> SparkSession | None:
        active = SparkSession._active
        return None if active is None or active._engine.is_closed else active

    @classmethod
    def active(cls) -> SparkSession:
        if session := cls.getActiveSession():
            return session
        raise Error(
            "NO_ACTIVE_OR_DEFAULT_SESSION", "Call SparkSession.builder.getOrCreate() first."
        )

    def newSession(self) -> SparkSession:
        engine = self._engine
        session = SparkSession(engine.warehouse, engine.initial_settings, spark=engine.spark)
        engine.share_storage_options(session._engine)
        return session

    def sql(
        self,
        sqlQuery: str,
        args: Mapping[str, Any] | Sequence[Any] | None = None,
        *,
        dry_run: bool = False,
        **kwargs: Any,
    ) -> DataFrame:
        """Runs a command at once, or checks a query and returns its rows lazily.

        `args` are the values of the markers `:name` or `?`. Keywords fill the fields `{name}`.
        With `dry_run`, a write only returns a row that says what it would do.
        """
        if "dryRun" in kwargs:
            raise TypeError("The argument is called dry_run")
        formatter = _Formatter()
        kwargs = {k: self.createDataFrame(v) if is_spark_frame(v) else v for k, v in kwargs.items()}
        text = formatter.format(sqlQuery, **kwargs) if kwargs else sqlQuery
        tables = {name: plan.result() for plan, name in formatter.names.items()}

        if isinstance(args, str):
            raise TypeError("args must be a dict or a list of values")
        named = {k: _constant(v) for k, v in args.items()} if isinstance(args, Mapping) else {}
        positional = [_constant(value) for value in args] if isinstance(args, Sequence) else []
        return self._frame_of(self._engine.run(text, tables, named, positional, dry_run))

    def dry_run(self) -> AbstractContextManager[list[DryRun]]:
        """Within it, every write of this session only adds a report to the list that it gives."""
        return rehearse(self)

    def sqlScript(
        self,
        script: str,
        args: Mapping[str, Any] | None = None,
        *,
        txnAppId: str | None = None,
        txnVersion: int | None = None,
    ) -> list[DataFrame]:
        """Runs statements that are separated by semicolons, and returns the result of each.

        With a transaction id, the script happens once: a rerun skips what has committed.
        """
        if (txnAppId is None) != (txnVersion is None):
            message = "txnAppId and txnVersion go together: give both, or neither."
            raise error_of_class("DELTA_INVALID_IDEMPOTENT_WRITES_OPTIONS", message)
        named = {name: _constant(value) for name, value in (args or {}).items()}
        results = self._engine.run_script(script, named, txnAppId, txnVersion or 0)
        return [self._frame_of(result) for result in results]

    def table(self, tableName: str) -> DataFrame:
        return self.read.table(tableName)

    def range(
        self, start: int, end: int | None = None, step: int = 1, numPartitions: int | None = None
    ) -> DataFrame:
        bounds = (0, start, step) if end is None else (start, end, step)
        source = f"range({', '.join(str(int(bound)) for bound in bounds)})"
        return DataFrame(self, read_source(self._engine, source))

    def createDataFrame(
        self,
        data: Any,
        schema: Schema | str = None,
        samplingRatio: float | None = None,
        verifySchema: bool = True,
    ) -> DataFrame:
        """Takes rows, dicts, a pandas DataFrame, or without a copy any Arrow stream.

        `schema` is a list of names, a StructType, or columns in SQL: "id INT, name STRING". All
        rows are always read and checked. On a cluster, it also takes a DataFrame of PySpark.
        """
        parsed = self._engine.parse_type(schema) if isinstance(schema, str) else schema
        return DataFrame(self, import_data(self._engine, data, parsed))

    @property
    def read(self) -> DataFrameReader:
        return DataFrameReader(self)

    @property
    def catalog(self) -> Catalog:
        return Catalog(self)

    @property
    def sparkContext(self) -> SparkContext:
        context = SparkContext(appName=self.conf.get("spark.app.name", "bayou"))
        context._conf.setAll(self.conf.getAll.items())
        return context

    @property
    def readStream(self) -> DataStreamReader:
        return DataStreamReader(self)

    def interruptAll(self) -> None:
        """Cancels the statements that other threads are running in this session, and streams."""
        self._engine.native().interrupt()

    def stop(self) -> None:
        for query in self.streams.active:
            query.stop()
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _frame_of(self, result: _native.Result, qualifier: tuple[str, ...] = ()) -> DataFrame:
        return DataFrame(self, read_result(self._engine, result, qualifier))
