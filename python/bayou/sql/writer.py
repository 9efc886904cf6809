"""`df.write` and `df.writeTo`, as INSERT and CREATE TABLE."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from bayou.errors import AnalysisException, Error, IllegalArgumentException, unsupported
from bayou.sql import _files
from bayou.sql._options import Names, Writer
from bayou.sql._scope import Scope
from bayou.sql._tables import is_missing_table, table_exists
from bayou.sql._text import (
    Path,
    absolute,
    option_list,
    path_table,
    quote_dotted,
    quote_names,
    quote_string,
)
from bayou.sql.column import Column, ColumnOrName, as_expression

if TYPE_CHECKING:
    from bayou.sql.dataframe import DataFrame

# What CREATE TABLE raises when another writer has just created the table.
_LOST_CREATION = ("TABLE_OR_VIEW_ALREADY_EXISTS", "DELTA_PATH_EXISTS", "DELTA_PROTOCOL_CHANGED")
# Jobs pass these to Delta, which ignores them or only sizes its files by them.
_WITHOUT_EFFECT = (
    "autoCompact",
    "checkpointLocation",
    "header",
    "inferSchema",
    "maxRecordsPerFile",
    "optimizeWrite",
)
_CODEC = "spark.sql.parquet.compression.codec"
_MODES = {
    "append": "Append",
    "overwrite": "Overwrite",
    "ignore": "Ignore",
    **dict.fromkeys(["error", "errorifexists", "default"], "ErrorIfExists"),
}


class _Writer(Writer):
    def _run(self, head: str) -> None:
        self._require_delta()
        query, tables = self._frame._plan.query()
        self._engine.run(f"{head}\n{query}", tables)

    def _write_options(self, extra: Mapping[str, str]) -> dict[str, str]:
        """The options that concern this write, as opposed to a new table."""
        codec = self._option("compression")
        if codec and codec.lower() != self._engine.setting(_CODEC).lower():
            raise unsupported("the option compression for a table", f"Set {_CODEC}.")
        given = self._options_without("path", "compression", *_WITHOUT_EFFECT, *extra)
        return {k: v for k, v in given.items() if not k.lower().startswith("delta.")} | {**extra}

    def _insert(self, verb: str, table: str, tail: str, **extra: str) -> None:
        self._run(f"INSERT {verb} {table}{option_list('WITH', self._write_options(extra))} {tail}")

    def _create(self, verb: str, table: str, **extra: str) -> None:
        properties = {k: v for k, v in self._options.items() if k.lower().startswith("delta.")}
        self._definition.properties |= properties
        comments = {
            f"comment.{attribute.name}": str(attribute.metadata["comment"])
            for attribute in self._frame._plan.visible
            if attribute.metadata and "comment" in attribute.metadata
        }
        options = self._write_options(extra) | comments
        self._run(f"{verb} {table} {self._definition.sql(options)} AS")


class DataFrameWriter(_Writer):
    def __init__(self, frame: DataFrame) -> None:
        super().__init__(frame)
        self._mode = "ErrorIfExists"

    def mode(self, saveMode: str | None) -> Self:
        if saveMode is not None and saveMode.lower() not in _MODES:
            message = f"There is no save mode {saveMode!r}. Use one of: {', '.join(_MODES)}."
            raise IllegalArgumentException("INVALID_SAVE_MODE", message)
        self._mode = self._mode if saveMode is None else _MODES[saveMode.lower()]
        return self

    def save(
        self,
        path: Path | None = None,
        format: str | None = None,
        mode: str | None = None,
        partitionBy: Names | None = None,
        **options: Any,
    ) -> None:
        """Writes to a folder. As in Spark, the format is Parquet unless one is chosen."""
        self.mode(mode)._configure(format, partitionBy, **options)
        path = path or self._option("path")
        if not path:
            raise AnalysisException("PATH_NOT_SPECIFIED", "save() needs a path.")
        self._use_storage_options(self._engine, path)
        if self._format == "delta":
            self._save(path_table("delta", path))
        else:
            self._engine.refuse_dry_run("writing plain files")
            options = self._options_without("path", "maxRecordsPerFile")
            layout = _files.Layout(
                self._format or "parquet", self._definition.partition_by, options
            )
            _files.write(self._frame, absolute(path), layout, self._mode)

    def saveAsTable(
        self,
        name: str,
        format: str | None = None,
        mode: str | None = None,
        partitionBy: Names | None = None,
        **options: Any,
    ) -> None:
        self.mode(mode)._configure(format, partitionBy, **options)
        table, location = quote_dotted(name), self._option("path")
        self._use_storage_options(self._engine, location)
        if location and self._mode in ("Append", "Overwrite"):
            return self._save_and_register(table, absolute(location))
        self._definition.location = absolute(location) if location else None
        self._save(table)

    def insertInto(self, tableName: str, overwrite: bool | None = None) -> None:
        """Inserts by position, whatever the columns are called."""
        overwrite = self._mode == "Overwrite" if overwrite is None else overwrite
        self._insert("OVERWRITE" if overwrite else "INTO", quote_dotted(tableName), "")

    def parquet(self, path: Path, mode: str | None = None, **options: Any) -> None:
        self.save(path, "parquet", mode, **options)

    def json(self, path: Path, mode: str | None = None, **options: Any) -> None:
        self.save(path, "json", mode, **options)

    def csv(self, path: Path, mode: str | None = None, **options: Any) -> None:
        self.save(path, "csv", mode, **options)

    def _save(self, table: str) -> None:
        if self._mode == "ErrorIfExists":
            return self._create("CREATE TABLE", table, saveMode=self._mode)
        if self._mode == "Ignore":
            return self._create("CREATE TABLE IF NOT EXISTS", table, saveMode=self._mode)

        try:
            return self._save_into(table)
        except AnalysisException as error:
            if not is_missing_table(error):
                raise
        self._check_replaced_rows()
        try:
            self._create("CREATE TABLE", table, saveMode=self._mode)
        except Error as error:
            if not error.error_class.startswith(_LOST_CREATION):
                raise
            self._save_into(table)

    def _save_and_register(self, table: str, location: str) -> None:
        """The folder may hold a table already, whether or not that has a name."""
        by_path = path_table("delta", location)
        if self._id(table) not in (None, self._id(by_path)):
            message = f"The table {table} is not at {location}, and cannot move."
            raise AnalysisException("DELTA_TABLE_LOCATION_MISMATCH", message)
        self._save(by_path)
        if not self._engine.dry_runs:
            self._engine.run(
                f"CREATE TABLE IF NOT EXISTS {table} LOCATION {quote_string(location)}"
            )

    def _id(self, table: str) -> str | None:
        if not table_exists(self._engine, table):
            return None
        return str(self._engine.ask(f"DESCRIBE DETAIL {table}")[0].id)

    def _check_replaced_rows(self) -> None:
        """CREATE TABLE has no REPLACE WHERE, but the rows must meet the condition all the same."""
        condition = self._option("replaceWhere") if self._mode == "Overwrite" else None
        if (
            condition
            and not self._frame.where(~as_expression(condition).eqNullSafe(True)).isEmpty()
        ):
            message = f"Some of the new rows do not meet replaceWhere: {condition}."
            raise AnalysisException("DELTA_REPLACE_WHERE_MISMATCH", message)

    def _save_into(self, table: str) -> None:
        names = quote_names(self._definition.partition_by)
        tail = f"PARTITION ({names}) BY NAME" if names else "BY NAME"
        verb = "INTO" if self._mode == "Append" else "OVERWRITE"
        self._insert(verb, table, tail, saveMode=self._mode)


class DataFrameWriterV2(_Writer):
    def __init__(self, frame: DataFrame, table: str) -> None:
        super().__init__(frame)
        self._table = quote_dotted(table)

    def using(self, provider: str) -> Self:
        return self.format(provider)

    def tableProperty(self, property: str, value: str) -> Self:
        if property == "location":
            self._definition.location = absolute(value)
        elif property == "comment":
            self._definition.comment = value
        else:
            self._definition.properties[property] = value
        return self

    def partitionedBy(self, col: ColumnOrName, *cols: ColumnOrName) -> Self:
        self._definition.partition_by = self._frame.select(col, *cols).columns
        return self

    def create(self) -> None:
        self._create("CREATE TABLE", self._table)

    def replace(self) -> None:
        self._create("REPLACE TABLE", self._table)

    def createOrReplace(self) -> None:
        self._create("CREATE OR REPLACE TABLE", self._table)

    def append(self) -> None:
        self._insert("INTO", self._table, "BY NAME")

    def overwrite(self, condition: Column | str) -> None:
        where = as_expression(condition)._sql(Scope(self._frame._plan))
        self._insert("OVERWRITE", self._table, "BY NAME", replaceWhere=where)

    def overwritePartitions(self) -> None:
        self._insert("OVERWRITE", self._table, "BY NAME", partitionOverwriteMode="dynamic")
