"""Finds the Spark types of Python values, by PySpark's rules."""

from __future__ import annotations

import datetime
import decimal
from collections.abc import Sequence
from itertools import chain
from typing import Any

from bayou.errors import PySparkTypeError, PySparkValueError
from bayou.sql import types

# A subclass comes before its base.
_TYPES: list[tuple[type | tuple[type, ...], types.DataType]] = [
    (bool, types.BooleanType()),
    (int, types.LongType()),
    (float, types.DoubleType()),
    (str, types.StringType()),
    ((bytes, bytearray), types.BinaryType()),
    (decimal.Decimal, types.DecimalType(38, 18)),
    (datetime.datetime, types.TimestampType()),
    (datetime.date, types.DateType()),
    (datetime.timedelta, types.DayTimeIntervalType()),
    (list, types.ArrayType(types.NullType())),
    (dict, types.MapType(types.NullType(), types.NullType())),
    (tuple, types.StructType()),
]


def _field_names(record: Any) -> Sequence[str] | None:
    """Returns the names in a Row or named tuple."""
    return getattr(record, "__fields__", None) or getattr(record, "_fields", None)


def _outer_type(python_type: type, name: str) -> types.DataType:
    for known, kind in _TYPES:
        if issubclass(python_type, known):
            return kind
    message = f"The column {name} holds a {python_type.__name__}, which has no SQL type."
    raise PySparkTypeError("CANNOT_INFER_TYPE_FOR_FIELD", message)


def infer_type(values: Sequence[Any], name: str) -> types.DataType:
    kinds = {_outer_type(t, name) for t in set(map(type, values)) if t is not type(None)}
    if not kinds:
        message = f"The column {name} has no value to take a type from. Pass a schema."
        raise PySparkValueError("CANNOT_DETERMINE_TYPE", message)
    if len(kinds) > 1:
        if types.StringType() in kinds and all(isinstance(k, types.AtomicType) for k in kinds):
            return types.StringType()
        mixed = " and ".join(sorted(kind.typeName() for kind in kinds))
        raise PySparkTypeError("CANNOT_MERGE_TYPE", f"The column {name} mixes {mixed}.")

    kind = kinds.pop()
    if isinstance(kind, types.AtomicType):
        return kind
    present = [value for value in values if value is not None]
    if isinstance(kind, types.StructType):
        return infer_struct(*transpose(present))
    members = infer_type(list(chain.from_iterable(present)), name)
    if isinstance(kind, types.ArrayType):
        return types.ArrayType(members)
    return types.MapType(members, infer_type([v for m in present for v in m.values()], name))


def infer_struct(names: Sequence[str], columns: Sequence[Sequence[Any]]) -> types.StructType:
    pairs = zip(names, columns, strict=True)
    return types.StructType([types.StructField(n, infer_type(values, n)) for n, values in pairs])


def transpose(
    records: Sequence[Any], names: Sequence[str] | None = None
) -> tuple[Sequence[str], list[list[Any]]]:
    """Returns names and columns. Dicts are read by name, and all other records by position."""
    record_types = set(map(type, records))
    if odd := [t for t in record_types if not issubclass(t, tuple | list | dict)]:
        message = f"A row must be a tuple, list, dict or Row, not {odd[0].__name__}."
        raise PySparkTypeError("CANNOT_INFER_SCHEMA_FOR_TYPE", message)

    if any(issubclass(t, dict) for t in record_types):
        if names is None:
            keys = dict.fromkeys(tuple(r) for r in records if isinstance(r, dict))
            names = list(dict.fromkeys(name for key in keys for name in sorted(key)))
        records = [[r.get(name) for name in names] if isinstance(r, dict) else r for r in records]
    elif names is None:
        names = _field_names(records[0]) or [f"_{i + 1}" for i in range(len(records[0]))]

    if wrong := set(map(len, records)) - {len(names)}:
        message = f"A row has {wrong.pop()} values for the {len(names)} columns {list(names)}."
        raise PySparkValueError("FIELD_STRUCT_LENGTH_MISMATCH", message)
    return names, [[record[index] for record in records] for index in range(len(names))]
