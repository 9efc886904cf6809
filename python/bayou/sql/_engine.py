"""The one place that sends statements to the engine."""

from __future__ import annotations

import json
import os
import re
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from bayou import _native
from bayou.errors import Error, unsupported
from bayou.sql import _export
from bayou.sql._text import join_name, option_text, quote_name
from bayou.sql.row import Row
from bayou.sql.types import DataType, StructType

if TYPE_CHECKING:
    from bayou._cluster import SparkRunner

Tables = Mapping[str, _native.Result]

_BEGINS_WITH_COLUMN = re.compile(
    r"\s*(?!interval\s+(year|month|day|hour|minute|second)\b)(`|\w+(\s*:|\s+\w))", re.IGNORECASE
)
_CHANGES_STORAGE = re.compile(r"\s*(re)?set\s+`?(spark\.hadoop\.)?fs\.", re.IGNORECASE)


def is_hadoop_setting(key: str) -> bool:
    return key.startswith(("fs.", "spark.hadoop.fs."))


def fields_of(result: _native.Result) -> list[dict[str, Any]]:
    fields: list[dict[str, Any]] = json.loads(result.schema_json())["fields"]
    return fields


def schema_of(result: _native.Result) -> StructType:
    return StructType.fromJson({"fields": fields_of(result)})


def rows_of(result: _native.Result) -> list[Row]:
    return _export.to_rows(_export.to_arrow(result), schema_of(result))


class Engine:
    """A native session. Its threads do not survive a fork, so a child process opens its own."""

    def __init__(self, warehouse: str, settings: Mapping[str, str], spark: object = None) -> None:
        self.warehouse = warehouse
        self.spark = spark
        self.initial_settings = dict(settings)
        self._process = os.getpid()
        self._session: _native.Session | None = _native.Session(warehouse, settings)
        # The settings and the current schema, as of the last fork.
        self._bequest = self.initial_settings, "default"
        # The engine never shows credentials, so what gave them is kept for its successors.
        self._storage_options: dict[str, dict[str, str]] = {}
        self._storage_statements: dict[str, None] = {}
        # While there are any, writes are dry runs, and these take their reports.
        self.dry_runs: list[Callable[[_native.Result], None]] = []
        self._cluster = None if spark is None else self._join_cluster()
        _ENGINES.add(self)

    def _join_cluster(self) -> SparkRunner:
        from bayou._cluster import SparkRunner

        settings = {k: v for k, v in self.initial_settings.items() if is_hadoop_setting(k)}
        storage = settings, self._storage_options, self._storage_statements
        runner = SparkRunner(self.spark, self.warehouse, *storage)
        _native.use_cluster(self.native(), runner)
        return runner

    def materialize(self, spark_frame: object) -> _native.Result:
        if self._cluster is None:
            advice = "Pass spark= to bayou.connect, or give frame.toArrow()."
            raise unsupported("PySpark's DataFrames without a cluster", advice)
        return self._cluster.materialize(spark_frame, self.native())

    @property
    def is_closed(self) -> bool:
        return self._session is None

    def close(self) -> None:
        self._session = None

    def native(self) -> _native.Session:
        if self._session is None:
            raise Error("SESSION_CLOSED", "This session was stopped. Open a new one.")
        if self._process != os.getpid():
            settings, schema = self._bequest
            session = _native.Session(self.warehouse, settings)
            for folder, options in self._storage_options.items():
                session.add_storage_options(options, folder)
            for statement in [*self._storage_statements, f"USE SCHEMA {schema}"]:
                session.sql(statement, {}, [], {})
            self._session, self._process = session, os.getpid()
            self.spark = self._cluster = None  # Only the parent can talk to its JVM.
        return self._session

    def add_storage_options(self, options: Mapping[str, object] | None, folder: str = "") -> None:
        """They hold for the URLs in `folder`, or for all if it is empty."""
        if texts := {k: option_text(v) for k, v in (options or {}).items() if v is not None}:
            self.native().add_storage_options(texts, folder)
            self._storage_options.setdefault(folder, {}).update(texts)

    def share_storage_options(self, other: Engine) -> None:
        for folder, options in self._storage_options.items():
            other.add_storage_options(options, folder)

    def prepare_for_fork(self) -> None:
        if self.is_closed or self._process != os.getpid():
            return
        # The listing hides the values of secrets.
        keys = [key for key, _ in self.ask("SET") if not is_hadoop_setting(key)]
        settings = {key: self.setting(key) for key in keys}
        settings |= {k: v for k, v in self.initial_settings.items() if is_hadoop_setting(k)}
        self._bequest = settings, join_name(self.current_schema())

    def run(
        self,
        statement: str,
        tables: Tables | None = None,
        named: Mapping[str, str] | None = None,
        positional: Sequence[str] = (),
        dry_run: bool = False,
    ) -> _native.Result:
        """Runs a command, or checks a query."""
        dry_run = dry_run or bool(self.dry_runs)
        result = self.native().sql(statement, named or {}, positional, tables or {}, dry_run)
        self._note([statement], [result])
        return result

    def run_script(
        self, script: str, named: Mapping[str, str], app_id: str | None, version: int
    ) -> list[_native.Result]:
        if app_id is not None:
            self.refuse_dry_run("a script under a transaction id")
        results = self.native().run_script(script, named, app_id, version, bool(self.dry_runs))
        self._note(_native.split_statements(script), results)
        return results

    def _note(self, statements: Sequence[str], results: Sequence[_native.Result]) -> None:
        for result in results:
            for take in self.dry_runs if result.is_dry_run else ():
                take(result)
        for statement in filter(_CHANGES_STORAGE.match, statements):
            self._storage_statements.pop(statement, None)
            self._storage_statements[statement] = None

    def refuse_dry_run(self, work: str) -> None:
        if self.dry_runs:
            raise unsupported(f"a dry run of {work}")

    def ask(self, statement: str) -> list[Row]:
        return rows_of(self.run(statement))

    def current_schema(self) -> tuple[str, str]:
        """With its catalog, which comes first."""
        ((catalog, schema),) = self.ask("SHOW CURRENT SCHEMA")
        return catalog, schema

    def has_view(self, name: str) -> bool:
        return any(row.viewName == name.lower() for row in self.ask("SHOW VIEWS"))

    def setting(self, key: str) -> str:
        return str(self.ask(f"SET {quote_name(key)}")[0].value)

    def parse_type(self, ddl: str) -> DataType:
        """Reads a type such as "array<int>", or columns such as "id INT, name STRING"."""
        kind = f"STRUCT<{ddl}\n>" if _BEGINS_WITH_COLUMN.match(ddl) else ddl
        return schema_of(self.run(f"SELECT CAST(NULL AS {kind}\n)"))[0].dataType


_ENGINES: weakref.WeakSet[Engine] = weakref.WeakSet()


def _prepare_for_fork() -> None:
    for engine in list(_ENGINES):
        engine.prepare_for_fork()


os.register_at_fork(before=_prepare_for_fork)
