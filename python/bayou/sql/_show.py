"""Draws rows as Spark's show() does."""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from bayou.sql import _export, types
from bayou.sql._engine import schema_of
from bayou.sql._plan import Plan

Lines = list[list[str]]

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SPARK_ESCAPES = {"\f": r"\f", "\b": r"\b", "\v": r"\v", "\a": r"\a"}
_NARROWEST_COLUMN = 3


def _textual(kind: types.DataType) -> types.DataType:
    """Returns a type of the same shape whose leaves are strings, for the engine to spell."""
    match kind:
        case types.ArrayType():
            return types.ArrayType(_textual(kind.elementType))
        case types.MapType():
            return types.MapType(_textual(kind.keyType), _textual(kind.valueType))
        case types.StructType():
            fields = (types.StructField(f"f{i}", _textual(f.dataType)) for i, f in enumerate(kind))
            return types.StructType(list(fields))
    return kind if isinstance(kind, types.BinaryType) else types.StringType()


def _spell(value: Any, kind: types.DataType) -> str:
    if value is None:
        return "NULL"
    match kind:
        case types.BinaryType():
            return f"[{value.hex(' ').upper()}]"
        case types.ArrayType():
            return f"[{', '.join(_spell(element, kind.elementType) for element in value)}]"
        case types.MapType():
            pairs = (f"{_spell(k, kind.keyType)} -> {_spell(v, kind.valueType)}" for k, v in value)
            return f"{{{', '.join(pairs)}}}"
        case types.StructType():
            return f"{{{', '.join(map(_spell, value.values(), (f.dataType for f in kind)))}}}"
    return str(value)


def _harmless(text: str) -> str:
    return _CONTROLS.sub(lambda c: _SPARK_ESCAPES.get(c[0]) or ascii(c[0])[1:-1], text)


def _cut(text: str, size: int) -> str:
    if size <= 0 or len(text) <= size:
        return text
    return text[:size] if size < 4 else text[: size - 3] + "..."


def _first_lines(plan: Plan, count: int, truncate: int) -> tuple[Lines, bool]:
    """Returns the header and that many rows, and whether there are more."""
    result = plan.result()
    schema = schema_of(result)
    if not schema.fields:
        return [[]], False

    names = ", ".join(f"c{index}" for index in range(len(schema)))
    casts = (f"CAST(c{i} AS {_textual(field.dataType)._sql()})" for i, field in enumerate(schema))
    query = f"SELECT {', '.join(casts)} FROM shown AS t({names}) LIMIT {min(count, 2**31 - 2) + 1}"
    table = _export.to_arrow(plan.engine.run(query, {"shown": result}))
    columns = [
        [_cut(_harmless(_spell(value, field.dataType)), truncate) for value in column.to_pylist()]
        for field, column in zip(schema, table.slice(0, count).columns, strict=True)
    ]
    rows = [list(row) for row in zip(*columns, strict=True)]
    return [[_harmless(name) for name in schema.names], *rows], len(table) > count


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(c) in "WF" for c in text if c > "\u10ff")


def _pad(text: str, width: int, on_left: bool = False) -> str:
    padding = " " * (width - _width(text))
    return padding + text if on_left else text + padding


def _widest(cells: Sequence[str]) -> int:
    return max([_NARROWEST_COLUMN, *map(_width, cells)])


def _grid(lines: Lines, align_right: bool) -> str:
    widths = [_widest(column) for column in zip(*lines, strict=True)]
    rule = f"+{'+'.join('-' * width for width in widths)}+\n"
    header, *rows = (
        f"|{'|'.join(_pad(c, w, align_right) for c, w in zip(line, widths, strict=True))}|\n"
        for line in lines
    )
    return "".join([rule, header, rule, *rows, rule])


def _records(lines: Lines) -> str:
    names, *rows = lines
    name_width, value_width = _widest(names), _widest([cell for row in rows for cell in row])
    out = []
    for number, row in enumerate(rows):
        out.append(f"-RECORD {number}".ljust(name_width + value_width + 5, "-"))
        for name, cell in zip(names, row, strict=True):
            out.append(f" {_pad(name, name_width)} | {_pad(cell, value_width)} ")
    return "\n".join(out) + "\n" if rows else "(0 rows)"


def _footer(count: int, more: bool) -> str:
    return f"only showing top {count} {'row' if count == 1 else 'rows'}" if more else ""


def as_text(plan: Plan, count: int, truncate: int, vertical: bool) -> str:
    lines, more = _first_lines(plan, count, truncate)
    return (_records(lines) if vertical else _grid(lines, truncate > 0)) + _footer(count, more)


def as_html(plan: Plan, count: int, truncate: int) -> str:
    lines, more = _first_lines(plan, count, truncate)
    out = ["<table border='1'>"]
    for number, line in enumerate(lines):
        tag = "td" if number else "th"
        out.append(f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in line)}</tr>")
    return "\n".join([*out, "</table>", _footer(count, more)])
