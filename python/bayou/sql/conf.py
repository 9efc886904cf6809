"""`spark.conf`."""

from __future__ import annotations

from typing import Any, TypeVar, overload

from bayou._absent import Mirror
from bayou.errors import Error
from bayou.sql._engine import Engine
from bayou.sql._text import option_text, quote_name

Default = TypeVar("Default")

_REQUIRED: Any = object()
_UNDEFINED = "<undefined>"


class RuntimeConfig(Mirror):
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def set(self, key: str, value: str | int | bool) -> None:
        self._engine.run(f"SET {quote_name(key)} = {quote_name(option_text(value))}")

    def unset(self, key: str) -> None:
        self._engine.run(f"RESET {quote_name(key)}")

    @overload
    def get(self, key: str) -> str: ...
    @overload
    def get(self, key: str, default: Default) -> str | Default: ...
    def get(self, key: str, default: Any = _REQUIRED) -> Any:
        value = self._engine.setting(key)
        if value == _UNDEFINED and default is _REQUIRED:
            raise Error("SQL_CONF_NOT_FOUND", f"The setting {key!r} has no value.")
        return default if value == _UNDEFINED else value

    @property
    def getAll(self) -> dict[str, str]:
        return {row.key: row.value for row in self._engine.ask("SET")}
