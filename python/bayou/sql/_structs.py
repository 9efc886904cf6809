"""Rebuilds a struct with one field changed, which SQL has no function for."""

from __future__ import annotations

from bayou.errors import AnalysisException
from bayou.sql._plan import analyse
from bayou.sql._scope import Scope
from bayou.sql._text import quote_string
from bayou.sql.types import DataType, StructField, StructType


def edit(scope: Scope, struct: str, path: tuple[str, ...], value: str | None) -> str:
    """Returns SQL for `struct` with the field at `path` set to `value`, or dropped for None."""
    relations = ", ".join(scope.relation(side) for side in range(len(scope.plans)))
    (column,) = analyse(scope.plans, f"SELECT {struct} FROM {relations}")
    return _rebuild(f"({struct})", StructField.fromJson(column).dataType, path, value)


def _rebuild(struct: str, kind: DataType, path: tuple[str, ...], value: str | None) -> str:
    if not isinstance(kind, StructType):
        message = f"Only a struct has fields to change, not {kind.simpleString()}."
        raise AnalysisException("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", message)

    fields: dict[str, str | None] = {name: f"{struct}[{quote_string(name)}]" for name in kind.names}
    name = next((name for name in fields if name.lower() == path[0].lower()), path[0])
    if len(path) > 1:
        if name not in fields:
            raise AnalysisException("FIELD_NOT_FOUND", f"No field {name} in {kind.simpleString()}.")
        value = _rebuild(f"{struct}[{quote_string(name)}]", kind[name].dataType, path[1:], value)
    fields[name] = value

    pairs = ", ".join(f"{quote_string(name)}, {sql}" for name, sql in fields.items() if sql)
    if not pairs:
        raise AnalysisException(
            "DATATYPE_MISMATCH.CANNOT_DROP_ALL_FIELDS", "No field would be left."
        )
    return f"CASE WHEN {struct} IS NOT NULL THEN named_struct({pairs}) END"
