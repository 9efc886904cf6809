"""What readers and writers have in common."""

from __future__ import annotations

import re
from typing import Any, Self

from bayou.sql._engine import Engine, is_hadoop_setting
from bayou.sql._text import Path, absolute, option_text


class WithOptions:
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
