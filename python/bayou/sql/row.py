"""A row of a result."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from bayou.errors import PySparkTypeError, PySparkValueError


class Row(tuple[Any, ...]):
    """A tuple whose values can also be had by name: `Row(id=1).id`, `Row(id=1)["id"]`.

    A row of names makes others: `Row("id", "name")(1, "Asha")`.
    """

    __slots__ = ()
    __fields__: list[str] | None = None

    def __new__(cls, *values: Any, **named: Any) -> Row:
        if values and named:
            raise PySparkValueError("CANNOT_SET_TOGETHER", "Give a Row values or names, not both.")
        return named_row(named, named.values()) if named else tuple.__new__(cls, values)

    def __call__(self, *values: Any) -> Row:
        if len(values) > len(self):
            raise PySparkValueError("TOO_MANY_VALUES", f"{self!r} takes {len(self)} values.")
        return named_row(self, values)

    def asDict(self, recursive: bool = False) -> dict[str, Any]:
        if self.__fields__ is None:
            raise PySparkTypeError("CANNOT_CONVERT_TYPE", "This Row has no field names.")
        values = map(_plain, self) if recursive else self
        return dict(zip(self.__fields__, values, strict=False))

    def __contains__(self, item: object) -> bool:
        return item in self.__fields__ if self.__fields__ else super().__contains__(item)

    def __getitem__(self, item: Any) -> Any:
        if isinstance(item, str):
            if self.__fields__ is None or item not in self.__fields__:
                raise PySparkValueError("FIELD_NOT_FOUND", f"{self!r} has no field {item!r}.")
            item = self.__fields__.index(item)
        return super().__getitem__(item)

    def __getattr__(self, name: str) -> Any:
        if self.__fields__ is None or name not in self.__fields__:
            raise AttributeError(name)
        return self[name]

    def __reduce__(self) -> tuple[Any, ...]:
        if self.__fields__ is None:
            return Row, tuple(self)
        return named_row, (self.__fields__, tuple(self))

    def __repr__(self) -> str:
        if self.__fields__ is None:
            return f"<Row({', '.join(map(repr, self))})>"
        pairs = zip(self.__fields__, self, strict=False)
        return f"Row({', '.join(f'{name}={value!r}' for name, value in pairs)})"


@lru_cache(maxsize=1024)
def _class_with(names: tuple[str, ...]) -> type[Row]:
    """Rows keep their names in their class, so that each is no larger than a tuple."""
    return type("Row", (Row,), {"__slots__": (), "__fields__": list(names)})


def named_row(names: Iterable[str], values: Iterable[Any]) -> Row:
    return tuple.__new__(_class_with(tuple(names)), values)


def named_rows(names: Iterable[str], rows: Iterable[Sequence[Any]]) -> list[Row]:
    row_class = _class_with(tuple(names))
    return [tuple.__new__(row_class, values) for values in rows]


def _plain(value: Any) -> Any:
    if isinstance(value, Row):
        return value.asDict(recursive=True)
    if isinstance(value, list):
        return [_plain(element) for element in value]
    if isinstance(value, dict):
        return {key: _plain(element) for key, element in value.items()}
    return value
