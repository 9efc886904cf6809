"""What readers and writers have in common."""

from __future__ import annotations

from typing import Any, Self

from bayou.sql._text import option_text


class WithOptions:
    def __init__(self) -> None:
        # Keys keep their case, which table properties need, but differ in more than case.
        self._options: dict[str, str] = {}

    def option(self, key: str, value: Any) -> Self:
        self._options = self._options_without(key)
        if value is not None:
            self._options[key] = option_text(value)
        return self

    def options(self, **options: Any) -> Self:
        for key, value in options.items():
            if value is not None:
                self.option(key, value)
        return self

    def _option(self, key: str) -> str | None:
        return next((v for k, v in self._options.items() if k.lower() == key.lower()), None)

    def _options_without(self, *keys: str) -> dict[str, str]:
        left_out = {key.lower() for key in keys}
        return {k: v for k, v in self._options.items() if k.lower() not in left_out}
