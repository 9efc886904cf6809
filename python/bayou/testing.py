"""Assertions for the tests of a job. Mirrors `pyspark.testing`."""

from __future__ import annotations

import decimal
import math
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from bayou.errors import PySparkAssertionError
from bayou.sql import DataFrame, Row
from bayou.sql._text import quote_name
from bayou.sql.types import StructField, StructType

__all__ = ["assertDataFrameEqual", "assertSchemaEqual"]


def assertSchemaEqual(
    actual: StructType,
    expected: StructType,
    ignoreNullable: bool = True,
    ignoreColumnOrder: bool = False,
    ignoreColumnName: bool = False,
) -> None:
    def compared(schema: StructType) -> object:
        fields = sorted(schema, key=lambda field: field.name) if ignoreColumnOrder else list(schema)
        if ignoreColumnName:
            fields = [StructField("", field.dataType, field.nullable) for field in fields]
        return [field.simpleString() for field in fields] if ignoreNullable else fields

    if compared(actual) != compared(expected):
        message = f"The schemas differ.\n  actual: {actual}\nexpected: {expected}"
        raise PySparkAssertionError("DIFFERENT_SCHEMA", message)


def _is_close(actual: Any, expected: Any, rtol: float, atol: float) -> bool:
    match actual, expected:
        case (float(), float()) | (decimal.Decimal(), decimal.Decimal()):
            if not math.isfinite(actual) or not math.isfinite(expected):
                return str(actual) == str(expected)
            return float(abs(actual - expected)) <= atol + rtol * float(abs(expected))
        case dict(), dict() if actual.keys() == expected.keys():
            return all(_is_close(actual[key], expected[key], rtol, atol) for key in actual)
        case list() | tuple(), list() | tuple() if len(actual) == len(expected):
            return all(_is_close(a, e, rtol, atol) for a, e in zip(actual, expected, strict=True))
    return bool(actual == expected)


def assertDataFrameEqual(
    actual: DataFrame | Sequence[Row],
    expected: DataFrame | Sequence[Row],
    checkRowOrder: bool = False,
    rtol: float = 1e-5,
    atol: float = 1e-8,
    ignoreNullable: bool = True,
    ignoreColumnOrder: bool = False,
    ignoreColumnName: bool = False,
    ignoreColumnType: bool = False,
    maxErrors: int | None = None,
    showOnlyDiff: bool = False,
) -> None:
    """Its message always shows only the rows that differ."""

    def rows_of(data: DataFrame | Sequence[Row]) -> Sequence[Row]:
        if isinstance(data, DataFrame):
            if ignoreColumnOrder:
                data = data.select(*map(quote_name, sorted(data.columns)))
            if ignoreColumnType:
                data = data.select([data[i].cast("string") for i in range(len(data.columns))])
            schemas.append(data.schema)
            data = data.collect()
        return data if checkRowOrder else sorted(data, key=lambda row: str(tuple(row)))

    schemas: list[StructType] = []
    pairs = zip_longest(rows_of(actual), rows_of(expected))
    if len(schemas) == 2:
        assertSchemaEqual(schemas[0], schemas[1], ignoreNullable, False, ignoreColumnName)
    if wrong := [(a, e) for a, e in pairs if not _is_close(a, e, rtol, atol)]:
        lines = "".join(f"\n  actual: {a}\nexpected: {e}" for a, e in wrong[:maxErrors])
        raise PySparkAssertionError("DIFFERENT_ROWS", f"{len(wrong)} of the rows differ.{lines}")
