"""How the SQL scripts and expression lists spell values and types."""

from __future__ import annotations

import datetime
import decimal
from typing import Any

import pyarrow as pa

_WHITESPACE = str.maketrans({"\t": "\\t", "\n": "\\n", "\r": "\\r"})


def spell_value(value: object) -> str:
    match value:
        case None:
            return "NULL"
        case True | False:
            return "true" if value else "false"
        case "":
            return "(empty)"
        case str():
            return value.translate(_WHITESPACE)
        case bytes():
            return f"0x{value.hex()}"
        case decimal.Decimal():
            return f"{value:f}"
        case datetime.datetime() if not value.utcoffset():
            return str(value.replace(tzinfo=None))
        case list():
            return f"[{', '.join(map(spell_value, value))}]"
        case (key, item):
            return f"{spell_value(key)} -> {spell_value(item)}"
        case dict():
            return f"{{{', '.join(f'{k}: {spell_value(v)}' for k, v in value.items())}}}"
    return str(value)


def spell_rows(table: Any) -> list[str]:
    columns = [map(spell_value, column.to_pylist()) for column in table.columns]
    return ["\t".join(cells) for cells in zip(*columns, strict=True)]


def spell_type(kind: Any) -> str:
    """Arrow's name for a type, without what only concerns its layout."""
    if pa.types.is_map(kind):
        return f"map<{spell_type(kind.key_type)}, {spell_type(kind.item_type)}>"
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return f"list<{spell_type(kind.value_type)}>"
    if pa.types.is_struct(kind):
        return f"struct<{', '.join(sorted(f'{f.name!r}: {spell_type(f.type)}' for f in kind))}>"
    if pa.types.is_decimal(kind):
        return f"decimal({kind.precision}, {kind.scale})"
    if pa.types.is_timestamp(kind):
        return "timestamp" if kind.tz else "timestamp without zone"
    return str(kind).removeprefix("large_").removesuffix("_view")
