"""`spark.readStream`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from bayou import _native
from bayou.errors import unsupported
from bayou.sql._import import arrow_field
from bayou.sql._text import Path, absolute
from bayou.sql.dataframe import DataFrame
from bayou.sql.reader import FORMATS, DataFrameReader
from bayou.sql.streaming._batches import as_stream
from bayou.sql.types import StructType


class DataStreamReader(DataFrameReader):
    def load(
        self,
        path: Any = None,
        format: str | None = None,
        schema: StructType | str | None = None,
        **options: Any,
    ) -> DataFrame:
        """`path` is a folder, or else what `arrow` takes."""
        self._configure(format, schema, options)
        if path is None and self._format not in FORMATS:
            return self._stream(self._format, "")
        if path is None or isinstance(path, str | os.PathLike):
            return super().load(path)
        return self.arrow(path)

    def parquet(self, *paths: Path, **options: Any) -> DataFrame:
        self.format("parquet").options(**options)
        return super().load(paths)

    def arrow(self, batches: Any) -> DataFrame:
        """Streams an iterable of Arrow batches or tables, or any Arrow stream. PySpark lacks it.

        A rerun must give the same rows in the same order, unless the write has a txnVersion.
        """
        import pyarrow as pa

        fields = [arrow_field(f.name, f.dataType, f.nullable) for f in self._schema or ()]
        stream = as_stream(batches, pa.schema(fields) if fields else None)
        session = self._session._engine.native()
        return self._session._frame_of(_native.read_arrow_stream(session, stream, self._options))

    def _files(self, paths: Sequence[Path]) -> DataFrame:
        if len(paths) > 1:
            raise unsupported("a stream from several paths", "Use a glob, or a union of streams.")
        return self._stream(self._format, absolute(paths[0]))

    def _delta(self, table: str, qualifier: tuple[str, ...]) -> DataFrame:
        return self._stream("delta", table, qualifier)

    def _stream(self, format: str, source: str, qualifier: tuple[str, ...] = ()) -> DataFrame:
        options = self._options_without("path")
        if self._schema is not None:
            options["schema"] = self._schema._sql()
        rows = _native.read_stream(self._session._engine.native(), format, source, options)
        return self._session._frame_of(rows, qualifier)
