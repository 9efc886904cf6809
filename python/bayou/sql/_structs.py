"""Rebuilds structs with other fields, which SQL has no function for."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from bayou.errors import AnalysisException
from bayou.sql._plan import analyse, unique_name
from bayou.sql._scope import Scope
from bayou.sql._text import quote_string
from bayou.sql.types import ArrayType, DataType, MapType, StructField, StructType


def edit(scope: Scope, struct: str, path: tuple[str, ...], value: str | None) -> str:
    """Returns SQL for `struct` with the field at `path` set to `value`, or dropped for None."""
    relations = ", ".join(scope.relation(side) for side in range(len(scope.plans)))
    (column,) = analyse(scope.plans, f"SELECT {struct} FROM {relations}")
    return _rebuild(f"({struct})", StructField.fromJson(column).dataType, path, value)


def _rebuild(struct: str, kind: DataType, path: tuple[str, ...], value: str | None) -> str:
    if not isinstance(kind, StructType):
        message = f"Only a struct has fields to change, not {kind.simpleString()}."
        raise AnalysisException("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", message)

    fields: dict[str, str | None] = {name: _field(struct, name) for name in kind.names}
    name = next((name for name in fields if name.lower() == path[0].lower()), path[0])
    if len(path) > 1:
        if name not in fields:
            raise AnalysisException("FIELD_NOT_FOUND", f"No field {name} in {kind.simpleString()}.")
        value = _rebuild(_field(struct, name), kind[name].dataType, path[1:], value)
    fields[name] = value
    return _struct_of(struct, fields.items())


def _field(struct: str, name: str) -> str:
    return f"{struct}[{quote_string(name)}]"


def _struct_of(struct: str, fields: Iterable[tuple[str, str | None]]) -> str:
    pairs = ", ".join(f"{quote_string(name)}, {sql}" for name, sql in fields if sql)
    if not pairs:
        raise AnalysisException(
            "DATATYPE_MISMATCH.CANNOT_DROP_ALL_FIELDS", "No field would be left."
        )
    return f"CASE WHEN {struct} IS NOT NULL THEN named_struct({pairs}) END"


def fields_by_name(own: StructType, wanted: StructType, spell: Callable[[str], str]) -> list[str]:
    """SQL for each field of `wanted`: that of the same name in `own`, or else NULL."""
    present = {field.name.lower(): field for field in own}
    pairs = ((present.get(field.name.lower()), field.dataType) for field in wanted)
    return [by_name(spell(f.name), f.dataType, kind) if f else "NULL" for f, kind in pairs]


def by_name(value: str, own: DataType, wanted: DataType) -> str:
    """SQL for `value`, with the structs in it laid out as those in `wanted`. It casts nothing."""
    if own._sql() == wanted._sql():
        return value
    each = unique_name("x")
    match own, wanted:
        case StructType(), StructType():
            values = fields_by_name(own, wanted, lambda name: _field(value, name))
            return _struct_of(value, zip(wanted.names, values, strict=True))
        case ArrayType(), ArrayType():
            element = by_name(each, own.elementType, wanted.elementType)
            return f"transform({value}, {each} -> {element})"
        case MapType(), MapType():
            item = by_name(each, own.valueType, wanted.valueType)
            return f"transform_values({value}, ({each}_key, {each}) -> {item})"
    return value


def united(first: DataType, second: DataType, allow_missing: bool) -> DataType:
    """Returns `first`, whose structs have gained the fields that only those of `second` have."""
    match first, second:
        case ArrayType(), ArrayType():
            return ArrayType(united(first.elementType, second.elementType, allow_missing))
        case MapType(), MapType():
            return MapType(first.keyType, united(first.valueType, second.valueType, allow_missing))
        case StructType(), StructType():
            others = {field.name.lower(): field for field in second}
            if not allow_missing and others.keys() != set(map(str.lower, first.names)):
                message = (
                    f"The fields of {first.simpleString()} and {second.simpleString()} differ."
                )
                raise AnalysisException("FIELD_NOT_FOUND", message)
            fields = []
            for field in first:
                other = others.pop(field.name.lower(), field)
                kind = united(field.dataType, other.dataType, allow_missing)
                fields.append(StructField(field.name, kind))
            return StructType([*fields, *others.values()])
    return first
