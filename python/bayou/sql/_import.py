"""Turns what createDataFrame is given into a plan over Arrow data."""

from __future__ import annotations

import decimal
import itertools
import sys
from collections.abc import Callable, Sequence
from typing import Any

from bayou.errors import PySparkTypeError, PySparkValueError, unsupported
from bayou.sql import _infer, _steps, types
from bayou.sql._engine import Engine
from bayou.sql._plan import Item, Plan, read_result
from bayou.sql._scope import Scope
from bayou.sql._text import option_text, quote_name, with_zone

Schema = types.DataType | Sequence[str] | None

_ARROW_NAMES: dict[type[types.DataType], str] = {
    types.NullType: "null",
    types.BooleanType: "bool",
    types.ByteType: "int8",
    types.ShortType: "int16",
    types.IntegerType: "int32",
    types.LongType: "int64",
    types.FloatType: "float32",
    types.DoubleType: "float64",
    types.StringType: "string",
    types.CharType: "string",
    types.VarcharType: "string",
    types.BinaryType: "binary",
    types.DateType: "date32",
    types.TimestampNTZType: "timestamp[us]",
    types.DayTimeIntervalType: "duration[us]",
}
_HALF_UP = decimal.Context(prec=100, rounding=decimal.ROUND_HALF_UP)


def arrow_field(name: str, kind: types.DataType, nullable: bool) -> Any:
    import pyarrow as pa

    match kind:
        case types.TimestampType():
            arrow_type = pa.timestamp("us", "UTC")
        case types.DecimalType():
            arrow_type = pa.decimal128(kind.precision, kind.scale)
        case types.ArrayType():
            arrow_type = pa.list_(arrow_field("element", kind.elementType, kind.containsNull))
        case types.MapType():
            value = arrow_field("value", kind.valueType, kind.valueContainsNull)
            arrow_type = pa.map_(arrow_field("key", kind.keyType, False), value)
        case types.StructType():
            arrow_type = pa.struct([arrow_field(f.name, f.dataType, f.nullable) for f in kind])
        case _ if type(kind) in _ARROW_NAMES:
            arrow_type = pa.type_for_alias(_ARROW_NAMES[type(kind)])
        case _:
            raise unsupported(f"Python values of the type {kind.simpleString()}")
    return pa.field(name, arrow_type, nullable or isinstance(kind, types.NullType))


def _each(convert: Callable[[Any], Any], values: Sequence[Any]) -> list[Any]:
    return [None if value is None else convert(value) for value in values]


def _offsets(collections: Sequence[Any]) -> Any:
    import pyarrow as pa

    ends = [0]
    for collection in collections:
        ends.append(ends[-1] + len(collection or ()))
    return pa.array(ends, pa.int32())


def _nested_array(values: Sequence[Any], kind: types.DataType, field: Any) -> Any:
    import pyarrow as pa

    present = [value for value in values if value is not None]
    if isinstance(kind, types.StructType):
        numbers = itertools.count()
        positions = pa.array(_each(lambda _: next(numbers), values), pa.int64())
        _, columns = _infer.transpose(present, kind.names)
        children = list(map(_array, columns, (f.dataType for f in kind), field.type))
        return pa.StructArray.from_arrays(children, fields=list(field.type)).take(positions)

    expected = dict if isinstance(kind, types.MapType) else (list, tuple)
    if odd := [value for value in present if not isinstance(value, expected)]:
        raise TypeError(f"got {odd[0]!r}")
    missing = pa.array([value is None for value in values], pa.bool_())
    members = [member for collection in present for member in collection]
    if isinstance(kind, types.ArrayType):
        elements = _array(members, kind.elementType, field.type.value_field)
        return pa.ListArray.from_arrays(_offsets(values), elements, field.type, mask=missing)
    assert isinstance(kind, types.MapType)
    keys = _array(members, kind.keyType, field.type.key_field)
    items = _array([v for m in present for v in m.values()], kind.valueType, field.type.item_field)
    return pa.MapArray.from_arrays(_offsets(values), keys, items, field.type, mask=missing)


def _prepared(values: Sequence[Any], kind: types.DataType) -> Sequence[Any]:
    """Applies PySpark's conversions, and refuses what pyarrow would silently convert."""
    present = set(map(type, values)) - {type(None)}
    match kind:
        case types.StringType() if present - {str}:
            return _each(option_text, values)
        case types.TimestampType():
            return _each(with_zone, values)
        case types.DecimalType():
            unit = decimal.Decimal(1).scaleb(-kind.scale)
            return _each(lambda value: _HALF_UP.quantize(value, unit), values)
        case types.IntegralType() if present & {float, decimal.Decimal}:
            raise TypeError("got a number that is not an int")
        case types.DateType() | types.TimestampNTZType() if present & {int, float}:
            raise TypeError("got a number")
    return values


def _array(values: Sequence[Any], kind: types.DataType, field: Any) -> Any:
    import pyarrow as pa

    try:
        if isinstance(kind, types.ArrayType | types.MapType | types.StructType):
            array = _nested_array(values, kind, field)
        else:
            array = pa.array(_prepared(values, kind), field.type, from_pandas=False)
    except (PySparkTypeError, PySparkValueError):
        raise
    except (TypeError, ValueError, ArithmeticError) as error:
        message = f"{quote_name(field.name)} takes values of type {kind.simpleString()}: {error}"
        raise PySparkTypeError("FIELD_DATA_TYPE_UNACCEPTABLE", message) from None
    if array.null_count and not field.nullable:
        message = f"{quote_name(field.name)} is not nullable, but got None."
        raise PySparkValueError("FIELD_NOT_NULLABLE", message)
    return array


def _table_of_records(records: Sequence[Any], schema: Schema) -> Any:
    import pyarrow as pa

    columns: Sequence[Sequence[Any]]
    if isinstance(schema, types.StructType):
        struct, (_, columns) = schema, _infer.transpose(records, schema.names)
    elif isinstance(schema, types.DataType):
        struct, columns = types.StructType().add("value", schema), [records]
    elif records:
        names, columns = _infer.transpose(records)
        struct = _infer.infer_struct(_renamed(names, schema or []), columns)
    else:
        raise PySparkValueError("CANNOT_INFER_EMPTY_SCHEMA", "Data without rows needs a schema.")

    fields = [arrow_field(field.name, field.dataType, field.nullable) for field in struct]
    arrays = list(map(_array, columns, (field.dataType for field in struct), fields))
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))


def _renamed(names: Sequence[str], given: Sequence[str]) -> list[str]:
    if len(given) > len(names):
        message = f"{len(given)} names were given for {len(names)} columns."
        raise PySparkValueError("AXIS_LENGTH_MISMATCH", message)
    return [*given, *names[len(given) :]]


def _converted(plan: Plan, names: Sequence[str], kinds: Sequence[str]) -> Plan:
    if len(kinds) != len(plan.attributes):
        message = f"The schema has {len(kinds)} columns, and the data {len(plan.attributes)}."
        raise PySparkValueError("AXIS_LENGTH_MISMATCH", message)
    wanted = list(zip(names, kinds, strict=True))
    if wanted == [(attribute.name, attribute.type) for attribute in plan.attributes]:
        return plan
    items = [
        Item(f"CAST({quote_name(attribute.label)} AS {kind}) AS {quote_name(name)}")
        for attribute, (name, kind) in zip(plan.attributes, wanted, strict=True)
    ]
    return _steps.select(Scope(plan), items)


def is_spark_frame(data: object) -> bool:
    return type(data).__module__.startswith("pyspark.") and hasattr(type(data), "mapInArrow")


def _read_arrow(engine: Engine, data: Any) -> Plan:
    if is_spark_frame(data):
        return read_result(engine, engine.materialize(data))
    return read_result(engine, engine.native().from_arrow(data.__arrow_c_stream__()))


def import_data(engine: Engine, data: Any, schema: Schema) -> Plan:
    plan = _read(engine, data, schema)
    if isinstance(schema, types.StructType) and any(field.metadata for field in schema):
        return plan.with_metadata([dict(field.metadata) for field in schema])
    return plan


def _read(engine: Engine, data: Any, schema: Schema) -> Plan:
    from_pandas = "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame)
    if from_pandas:
        import pyarrow

        data = pyarrow.Table.from_pandas(data, preserve_index=False)
    if not is_spark_frame(data) and not hasattr(data, "__arrow_c_stream__"):
        records = data.tolist() if hasattr(data, "tolist") else data
        listed = records if isinstance(records, list) else list(records)
        return _read_arrow(engine, _table_of_records(listed, schema))

    plan = _read_arrow(engine, data)
    if isinstance(schema, types.DataType):
        if isinstance(schema, types.StructType):
            return _converted(plan, schema.names, [field.dataType._sql() for field in schema])
        return _converted(plan, ["value"], [schema._sql()])

    # As in PySpark, pandas' times without a zone are the session's wall-clock times.
    kinds = [attribute.type for attribute in plan.attributes]
    kinds = ["timestamp" if from_pandas and kind == "timestamp_ntz" else kind for kind in kinds]
    return _converted(plan, _renamed([a.name for a in plan.attributes], schema or []), kinds)
