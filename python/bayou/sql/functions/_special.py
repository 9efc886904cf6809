"""The functions whose SQL is more than a call with the same arguments."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import Any, NoReturn, TypeVar

from bayou._absent import absent
from bayou.sql._plan import Item, unique_name
from bayou.sql._scope import Scope, Star
from bayou.sql._text import option_text, quote_name
from bayou.sql.column import (
    Column,
    ColumnOrName,
    as_column,
    as_expression,
    as_value,
    call,
    case_when,
    flatten,
    listed,
)
from bayou.sql.types import DataType

__all__ = [
    "aggregate",
    "array_sort",
    "asc",
    "asc_nulls_first",
    "asc_nulls_last",
    "bitwiseNOT",
    "bitwise_not",
    "broadcast",
    "call_function",
    "col",
    "column",
    "convert_timezone",
    "count",
    "countDistinct",
    "count_distinct",
    "desc",
    "desc_nulls_first",
    "desc_nulls_last",
    "exists",
    "expr",
    "filter",
    "forall",
    "from_csv",
    "from_json",
    "input_file_name",
    "listagg_distinct",
    "lit",
    "log",
    "ltrim",
    "map_filter",
    "map_zip_with",
    "pandas_udf",
    "reduce",
    "rtrim",
    "schema_of_csv",
    "schema_of_json",
    "string_agg_distinct",
    "struct",
    "sumDistinct",
    "sum_distinct",
    "timestamp_add",
    "timestamp_diff",
    "to_csv",
    "to_json",
    "transform",
    "transform_keys",
    "transform_values",
    "trim",
    "udf",
    "udtf",
    "when",
    "window",
    "zip_with",
]

Lambda = Callable[..., Column]
Options = Mapping[str, object] | None
Frame = TypeVar("Frame")


def col(col: str) -> Column:
    return as_column(col)


def lit(col: Any) -> Column:
    if isinstance(col, list):
        return call("array", *map(lit, col))
    return as_value(col)


def expr(str: str) -> Column:
    return as_expression(str)


def when(condition: Column, value: Any) -> Column:
    return case_when(("CASE",), condition, value)


def call_function(funcName: str, *cols: ColumnOrName) -> Column:
    return call(quote_name(funcName), *map(as_column, cols))


def broadcast(df: Frame) -> Frame:
    """Returns `df`: the engine chooses its joins by itself."""
    return df


def struct(*cols: Any) -> Column:
    fields = [as_column(column) for column in flatten(cols)]

    def named(item: Item) -> str:
        name = quote_name(item.attribute.name) if item.attribute else item.sql
        return name if item.sql == name else f"{item.sql} AS {name}"

    def spell(scope: Scope) -> str:
        return ", ".join(named(item) for field in fields for item in field._items(scope))

    return Column("struct(", spell, ")")


def input_file_name() -> Column:
    return col("_metadata.file_path").alias("input_file_name()")


def bitwise_not(col: ColumnOrName) -> Column:
    return Column("~", *as_column(col)._operand(), operator="~")


def log(arg1: ColumnOrName | float, arg2: ColumnOrName | None = None) -> Column:
    first = as_column(arg1) if isinstance(arg1, str) else as_value(arg1)
    return call("ln", first) if arg2 is None else call("log", first, as_column(arg2))


def convert_timezone(sourceTz: Column | None, targetTz: Column, sourceTs: ColumnOrName) -> Column:
    zones = [targetTz] if sourceTz is None else [sourceTz, targetTz]
    return call("convert_timezone", *map(as_column, [*zones, sourceTs]))


def _by_name(method: Callable[[Column], Column]) -> Callable[[ColumnOrName], Column]:
    return lambda col: method(as_column(col))


column, bitwiseNOT = col, bitwise_not
asc, desc = _by_name(Column.asc), _by_name(Column.desc)
asc_nulls_first = _by_name(Column.asc_nulls_first)
asc_nulls_last = _by_name(Column.asc_nulls_last)
desc_nulls_first = _by_name(Column.desc_nulls_first)
desc_nulls_last = _by_name(Column.desc_nulls_last)


def count(col: ColumnOrName) -> Column:
    counted = as_column(col)
    return call("count", as_value(1) if counted._parts == (Star(),) else counted)


def _distinct(function: str, *arguments: Column) -> Column:
    return Column(f"{function}(DISTINCT ", *listed(argument._parts for argument in arguments), ")")


def count_distinct(col: ColumnOrName, *cols: ColumnOrName) -> Column:
    return _distinct("count", *map(as_column, [col, *cols]))


def sum_distinct(col: ColumnOrName) -> Column:
    return _distinct("sum", as_column(col))


def listagg_distinct(col: ColumnOrName, delimiter: Column | str | bytes = "") -> Column:
    return _distinct("listagg", as_column(col), as_value(delimiter))


countDistinct, sumDistinct, string_agg_distinct = count_distinct, sum_distinct, listagg_distinct


def _trim(function: str) -> Callable[..., Column]:
    def apply(col: ColumnOrName, trim: ColumnOrName | None = None) -> Column:
        return call(function, *map(as_column, [col] if trim is None else [trim, col]))

    return apply


trim, ltrim, rtrim = _trim("trim"), _trim("ltrim"), _trim("rtrim")


def _unit(unit: str) -> Column:
    if not unit.isalpha():
        raise ValueError(f"{unit!r} is not a unit of time")
    return Column(unit.upper())


def timestamp_add(unit: str, quantity: ColumnOrName, ts: ColumnOrName) -> Column:
    return call("timestampadd", _unit(unit), as_column(quantity), as_column(ts))


def timestamp_diff(unit: str, start: ColumnOrName, end: ColumnOrName) -> Column:
    return call("timestampdiff", _unit(unit), as_column(start), as_column(end))


def _with_options(function: str, options: Options, *arguments: Column) -> Column:
    texts = {name: option_text(value) for name, value in (options or {}).items()}
    return call(function, *arguments, *([as_value(texts)] if texts else []))


def _schema(schema: DataType | Column | str) -> Column:
    return as_value(schema._sql() if isinstance(schema, DataType) else schema)


def from_json(
    col: ColumnOrName, schema: DataType | Column | str, options: Options = None
) -> Column:
    return _with_options("from_json", options, as_column(col), _schema(schema))


def from_csv(col: ColumnOrName, schema: Column | str, options: Options = None) -> Column:
    return _with_options("from_csv", options, as_column(col), _schema(schema))


def to_json(col: ColumnOrName, options: Options = None) -> Column:
    return _with_options("to_json", options, as_column(col))


def to_csv(col: ColumnOrName, options: Options = None) -> Column:
    return _with_options("to_csv", options, as_column(col))


def schema_of_json(json: Column | str, options: Options = None) -> Column:
    return _with_options("schema_of_json", options, as_value(json))


def schema_of_csv(csv: Column | str, options: Options = None) -> Column:
    return _with_options("schema_of_csv", options, as_value(csv))


def _lambda(function: Lambda) -> Column:
    variables = [unique_name("x") for _ in inspect.signature(function).parameters]
    body = as_value(function(*map(Column, variables)))
    return Column(f"({', '.join(variables)}) -> ", *body._parts)


def _over_one(function: str) -> Callable[..., Column]:
    return lambda col, f: call(function, as_column(col), _lambda(f))


def _over_two(function: str) -> Callable[..., Column]:
    return lambda left, right, f: call(function, as_column(left), as_column(right), _lambda(f))


transform, filter = _over_one("transform"), _over_one("filter")
exists, forall = _over_one("exists"), _over_one("forall")
transform_keys, transform_values = _over_one("transform_keys"), _over_one("transform_values")
map_filter = _over_one("map_filter")
zip_with, map_zip_with = _over_two("zip_with"), _over_two("map_zip_with")


def aggregate(
    col: ColumnOrName, initialValue: ColumnOrName, merge: Lambda, finish: Lambda | None = None
) -> Column:
    lambdas = [_lambda(function) for function in (merge, finish) if function]
    return call("aggregate", as_column(col), as_column(initialValue), *lambdas)


reduce = aggregate


def array_sort(col: ColumnOrName, comparator: Lambda | None = None) -> Column:
    return call("array_sort", as_column(col), *([_lambda(comparator)] if comparator else []))


def udf(*_: Any, **__: Any) -> NoReturn:
    """Is here for scripts that import it and never call it."""
    raise absent("functions", "udf")


pandas_udf = udtf = udf


def window(
    timeColumn: ColumnOrName,
    windowDuration: str,
    slideDuration: str | None = None,
    startTime: str | None = None,
) -> Column:
    durations = [windowDuration, slideDuration or windowDuration, startTime or "0 seconds"]
    return call("window", as_column(timeColumn), *map(as_value, durations)).alias("window")
