"""What readers and writers have in common."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

from bayou._absent import Mirror
from bayou.errors import unsupported
from bayou.sql._engine import Engine, is_hadoop_setting
from bayou.sql._tables import TableDefinition
from bayou.sql._text import Path, absolute, option_text
from bayou.sql.column import flatten

if TYPE_CHECKING:
    from bayou.sql.dataframe import DataFrame

Names = str | Sequence[str]


class WithOptions(Mirror):
    def __init__(self) -> None:
        # Keys keep their case, which table properties need, but differ in more than case.
        self._options: dict[str, str] = {}
        # Credentials stay apart, so that they reach no statement and no commit.
        self._storage_options: dict[str, object] = {}

    def option(self, key: str, value: Any) -> Self:
        if key.lower() == "storage_options" or is_hadoop_setting(key):
            self._storage_options |= {key: value} if is_hadoop_setting(key) else dict(value or {})
            return self
        self._options = self._options_without(key)
        if value is not None:
            self._options[key] = option_text(value)
        return self

    def options(self, **options: Any) -> Self:
        for key, value in options.items():
            if value is not None:
                self.option(key, value)
        return self

    def _use_storage_options(self, engine: Engine, path: Path | None) -> None:
        """Gives them to the session, for `path`, or for the warehouse if there is none."""
        if self._storage_options:
            # A glob stands for the folder before it.
            folder = re.split(r"/[^/]*[*?\[{]", absolute(path or engine.warehouse))[0]
            engine.add_storage_options(self._storage_options, folder)

    def _option(self, key: str) -> str | None:
        return next((v for k, v in self._options.items() if k.lower() == key.lower()), None)

    def _options_without(self, *keys: str) -> dict[str, str]:
        left_out = {key.lower() for key in keys}
        return {k: v for k, v in self._options.items() if k.lower() not in left_out}


class Writer(WithOptions):
    """Of a batch or a stream."""

    def __init__(self, frame: DataFrame) -> None:
        super().__init__()
        self._frame = frame
        self._engine = frame._plan.engine
        self._format: str | None = None
        self._definition = TableDefinition()

    def format(self, source: str) -> Self:
        self._format = source.lower()
        return self

    def partitionBy(self, *cols: Names) -> Self:
        self._definition.partition_by = flatten(cols)
        return self

    def clusterBy(self, *cols: Names) -> Self:
        self._definition.cluster_by = flatten(cols)
        return self

    def _configure(self, format: str | None, partition: Names | None, /, **options: Any) -> None:
        self.options(**options)
        if format is not None:
            self.format(format)
        if partition is not None:
            self.partitionBy(partition)

    def _require_delta(self) -> None:
        if self._format not in (None, "delta"):
            raise unsupported(f"tables in the format {self._format}", "Use format('delta').")
