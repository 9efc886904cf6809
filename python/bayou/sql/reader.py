"""`spark.read`."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

from bayou.errors import AnalysisException, unsupported
from bayou.sql._options import WithOptions
from bayou.sql._plan import read_source
from bayou.sql._text import (
    Path,
    absolute,
    join_name,
    option_list,
    path_table,
    quote_string,
    split_name,
)
from bayou.sql.dataframe import DataFrame
from bayou.sql.types import StructType

if TYPE_CHECKING:
    from bayou.sql.session import SparkSession

Paths = Path | Sequence[Path]

FORMATS = ("delta", "csv", "json", "parquet")


class DataFrameReader(WithOptions):
    def __init__(self, session: SparkSession) -> None:
        super().__init__()
        self._session = session
        self._format = "parquet"
        self._schema: StructType | None = None

    def format(self, source: str) -> Self:
        self._format = source.lower()
        return self

    def schema(self, schema: StructType | str) -> Self:
        parsed = self._session._engine.parse_type(schema) if isinstance(schema, str) else schema
        if not isinstance(parsed, StructType):
            raise TypeError(f"A schema is a StructType or a list of columns in SQL, not {schema!r}")
        self._schema = parsed
        return self

    def _configure(
        self, format: str | None, schema: StructType | str | None, options: dict[str, Any]
    ) -> None:
        self.format(format or self._format).options(**options)
        if schema is not None:
            self.schema(schema)

    def load(
        self,
        path: Paths | None = None,
        format: str | None = None,
        schema: StructType | str | None = None,
        **options: Any,
    ) -> DataFrame:
        self._configure(format, schema, options)
        path = path or self._option("path")
        if not path:
            raise AnalysisException("PATH_NOT_SPECIFIED", "load() needs a path.")

        paths = [path] if isinstance(path, str | os.PathLike) else list(path)
        for each in paths:
            self._use_storage_options(self._session._engine, each)
        if self._format != "delta":
            return self._files(paths)
        if len(paths) > 1:
            raise AnalysisException("DELTA_MULTIPLE_PATHS", "A Delta table has a single path.")
        return self._delta(path_table("delta", paths[0]), ())

    def table(self, tableName: str) -> DataFrame:
        """As in Spark, no later USE or temporary view changes what the name has meant."""
        engine, parts = self._session._engine, split_name(tableName.strip())
        if len(parts) == 1 and engine.has_view(parts[0]):
            if self._options:
                raise unsupported("options for reading a temporary view")
            return self._session._frame_of(engine.run(f"SELECT * FROM {join_name(parts)}"), parts)

        self._use_storage_options(engine, None)
        if len(parts) == 1 or (len(parts) == 2 and parts[0].lower() not in FORMATS):
            parts = (*engine.current_schema()[: 3 - len(parts)], *parts)
        return self._delta(join_name(parts), parts)

    def parquet(self, *paths: Path, **options: Any) -> DataFrame:
        return self.load(paths, "parquet", **options)

    def csv(
        self,
        path: Paths,
        schema: StructType | str | None = None,
        sep: str | None = None,
        **options: Any,
    ) -> DataFrame:
        return self.load(path, "csv", schema, sep=sep, **options)

    def json(
        self, path: Paths, schema: StructType | str | None = None, **options: Any
    ) -> DataFrame:
        return self.load(path, "json", schema, **options)

    def _frame(self, source: str, qualifier: tuple[str, ...], table: str | None) -> DataFrame:
        return DataFrame(
            self._session, read_source(self._session._engine, source, qualifier), table
        )

    def _files(self, paths: Sequence[Path]) -> DataFrame:
        if self._format not in FORMATS:
            advice = "Read the files with pyarrow or Polars, and pass them to createDataFrame."
            raise unsupported(f"reading the format {self._format}", advice)
        options = self._options_without("path")
        if len(paths) > 1:
            options["paths"] = json.dumps([absolute(path) for path in paths[1:]])

        def read(**more: str) -> DataFrame:
            source = path_table(self._format, paths[0]) + option_list("WITH", options | more)
            return self._frame(source, (), None)

        if self._schema is not None:
            return read(schema=self._schema._sql())
        # Inference may read every file, so the frame's later statements are given its result.
        frame = read()
        return frame if self._format == "parquet" else read(inferredSchema=frame.schema._sql())

    def _delta(self, table: str, qualifier: tuple[str, ...]) -> DataFrame:
        if self._schema is not None:
            raise AnalysisException(
                "DELTA_UNSUPPORTED_SCHEMA_DURING_READ", "A Delta table brings its own schema."
            )
        feed = self._option("readChangeFeed") or self._option("readChangeData") or "false"
        if feed.lower() == "true":
            return self._frame(self._changes(table), qualifier, None)

        travel = self._either("versionAsOf", "timestampAsOf")
        if travel is None:
            return self._frame(table, qualifier, table)
        unit = "TIMESTAMP" if self._option("versionAsOf") is None else "VERSION"
        return self._frame(f"{table} {unit} AS OF {travel}", qualifier, None)

    def _changes(self, table: str) -> str:
        start = self._either("startingVersion", "startingTimestamp")
        if start is None:
            message = "A change feed needs the option startingVersion or startingTimestamp."
            raise AnalysisException("DELTA_NO_START_FOR_CDC_READ", message)
        end = self._either("endingVersion", "endingTimestamp")
        return f"table_changes({', '.join(filter(None, [quote_string(table), start, end]))})"

    def _either(self, version_key: str, timestamp_key: str) -> str | None:
        """Returns SQL for the version or the time that one of two options gives."""
        version, timestamp = self._option(version_key), self._option(timestamp_key)
        if version is None:
            return None if timestamp is None else quote_string(timestamp)
        if timestamp is not None or not version.lstrip("-").isdecimal():
            message = f"Give either a whole number as {version_key}, or a time as {timestamp_key}."
            raise AnalysisException("DELTA_ILLEGAL_OPTION", message)
        return str(int(version))
