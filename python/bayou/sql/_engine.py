"""The one place that sends statements to the engine."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from bayou import _native
from bayou.errors import Error
from bayou.sql.types import DataType, StructType

Tables = Mapping[str, _native.Result]

_BEGINS_WITH_COLUMN = re.compile(
    r"\s*(?!interval\s+(year|month|day|hour|minute|second)\b)(`|\w+(\s*:|\s+\w))", re.IGNORECASE
)
_CHANGES_A_SETTING = re.compile(r"\s*(SET|RESET|USE)\b", re.IGNORECASE)


def fields_of(result: _native.Result) -> list[dict[str, Any]]:
    fields: list[dict[str, Any]] = json.loads(result.schema_json())["fields"]
    return fields


def schema_of(result: _native.Result) -> StructType:
    return StructType.fromJson({"fields": fields_of(result)})


class Engine:
    """A native session. Its threads do not survive a fork, so a child process opens its own."""

    def __init__(self, warehouse: str, settings: Mapping[str, str]) -> None:
        self.warehouse = warehouse
        self.initial_settings = dict(settings)
        # The distinct SET, RESET and USE statements so far, in the order of their last use.
        self._changes: dict[str, None] = {}
        self._process = os.getpid()
        self._session: _native.Session | None = _native.Session(warehouse, settings)

    @property
    def is_closed(self) -> bool:
        return self._session is None

    def close(self) -> None:
        self._session = None

    def native(self) -> _native.Session:
        if self._session is None:
            raise Error("SESSION_CLOSED", "This session was stopped. Open a new one.")
        if self._process != os.getpid():
            session = _native.Session(self.warehouse, self.initial_settings)
            for statement in self._changes:
                session.sql(statement, {}, [], {})
            self._session, self._process = session, os.getpid()
        return self._session

    def run(
        self,
        statement: str,
        tables: Tables | None = None,
        named: Mapping[str, str] | None = None,
        positional: Sequence[str] = (),
    ) -> _native.Result:
        """Runs a command, or checks a query."""
        result = self.native().sql(statement, named or {}, positional, tables or {})
        if _CHANGES_A_SETTING.match(statement):
            self._changes.pop(statement, None)
            self._changes[statement] = None
        return result

    def parse_type(self, ddl: str) -> DataType:
        """Reads a type such as "array<int>", or columns such as "id INT, name STRING"."""
        kind = f"STRUCT<{ddl}\n>" if _BEGINS_WITH_COLUMN.match(ddl) else ddl
        return schema_of(self.run(f"SELECT CAST(NULL AS {kind}\n)"))[0].dataType
