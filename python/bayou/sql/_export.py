"""Takes a result's rows out of the engine: as Arrow, pandas or Python values."""

from __future__ import annotations

import datetime
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from bayou import _native
from bayou.errors import error_of_class
from bayou.sql import types
from bayou.sql.row import Row, named_row, named_rows

Converter = Callable[[Any], Any]


@dataclass(frozen=True)
class _Stream:
    capsule: object

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.capsule


def _reader(capsule: object) -> Any:
    import pyarrow

    return pyarrow.RecordBatchReader.from_stream(_Stream(capsule))


def to_arrow(result: _native.Result) -> Any:
    return _reader(result.collect()).read_all()


def to_batches(result: _native.Result) -> Iterator[Any]:
    import pyarrow

    try:
        yield from _reader(result.started_stream())
    except (OSError, pyarrow.ArrowException) as failure:
        error_class, found, message = str(failure).partition("] ")
        if not found or not error_class.startswith("["):
            raise
        raise error_of_class(error_class[1:], message) from None


def to_pandas(table: Any, time_zone: Callable[[], str]) -> Any:
    """As in PySpark, timestamps become the session's wall-clock times, without a zone."""
    import pyarrow
    import pyarrow.compute

    for index, field in enumerate(table.schema):
        if pyarrow.types.is_timestamp(field.type) and field.type.tz:
            zoned = table.column(index).cast(pyarrow.timestamp("us", time_zone()))
            table = table.set_column(index, field.name, pyarrow.compute.local_timestamp(zoned))
    return table.to_pandas(maps_as_pydicts="strict")


def _local_time(value: datetime.datetime | int) -> datetime.datetime:
    if not isinstance(value, int):
        return value.astimezone().replace(tzinfo=None)
    seconds, microseconds = divmod(value, 1_000_000)
    return datetime.datetime(*time.localtime(seconds)[:6], microseconds)


def _converter(kind: types.DataType) -> Converter | None:
    """Returns what turns pyarrow's Python value into PySpark's, unless they are the same."""
    match kind:
        case types.TimestampType():
            return _local_time
        case types.ArrayType() if _converter(kind.elementType):
            element = _nullable(kind.elementType)
            return lambda values: [element(value) for value in values]
        case types.MapType():
            key, item = _nullable(kind.keyType), _nullable(kind.valueType)
            return lambda pairs: {key(k): item(v) for k, v in pairs}
        case types.StructType():
            fields = {field.name: _nullable(field.dataType) for field in kind}
            return lambda struct: named_row(fields, [f(struct[name]) for name, f in fields.items()])
    return None


def _nullable(kind: types.DataType) -> Converter:
    convert = _converter(kind)
    return lambda value: value if value is None or convert is None else convert(value)


def _values(column: Any, kind: types.DataType) -> list[Any]:
    if isinstance(kind, types.TimestampType):
        # In UTC, a local time on 9999-12-31 may be past Python's last day.
        column = column.cast("int64")
    values: list[Any] = column.to_pylist()
    return list(map(_nullable(kind), values)) if _converter(kind) else values


def to_rows(table: Any, schema: types.StructType) -> list[Row]:
    columns = map(_values, table.columns, (field.dataType for field in schema))
    return named_rows(schema.names, zip(*columns, strict=True))
