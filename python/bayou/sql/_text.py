"""Spells names and Python values as Spark SQL. Users' text enters a statement only through here."""

from __future__ import annotations

import datetime
import decimal
import math
import os
import re
import time
from collections.abc import Iterable, Mapping

from bayou.errors import ParseException, PySparkTypeError

Path = str | os.PathLike[str]

_NAME_PART = re.compile(r"`((?:[^`]|``)*)`|([^.`]+)")


def quote_name(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def quote_names(names: Iterable[str]) -> str:
    return ", ".join(map(quote_name, names))


def quote_string(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def split_name(dotted: str) -> tuple[str, ...]:
    """Splits at the dots outside backticks: "a.`b.c`" gives ("a", "b.c")."""
    parts, position = [], 0
    while match := _NAME_PART.match(dotted, position):
        parts.append(match[2] or match[1].replace("``", "`"))
        position = match.end() + 1
        if position > len(dotted):
            return tuple(parts)
        if dotted[match.end()] != ".":
            break
    raise ParseException(
        "INVALID_ATTRIBUTE_NAME_SYNTAX",
        f"{dotted!r} is not a name. Put a name with dots or backticks in backticks, "
        "and double each backtick inside it.",
    )


def join_name(parts: Iterable[str]) -> str:
    return ".".join(map(quote_name, parts))


def quote_dotted(name: str) -> str:
    return join_name(split_name(name))


def absolute(path: Path) -> str:
    """Returns a path or URL that stays right if the working folder changes."""
    text = os.fspath(path)
    if not text:
        raise ParseException("INVALID_EMPTY_LOCATION", "A path cannot be empty.")
    return text if re.match(r"\w[\w+.-]*:/", text) else os.path.join(os.getcwd(), text)


def path_table(format_name: str, path: Path) -> str:
    return f"{format_name}.{quote_name(absolute(path))}"


def option_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def option_list(keyword: str, options: Mapping[str, str]) -> str:
    """Returns " KEYWORD ('key' = 'value', ...)", or nothing if there are no options."""
    pairs = ", ".join(f"{quote_string(k)} = {quote_string(v)}" for k, v in options.items())
    return f" {keyword} ({pairs})" if pairs else ""


def _interval(value: datetime.timedelta) -> str:
    size = abs(value)
    minutes, seconds = divmod(size.seconds, 60)
    clock = f"{minutes // 60}:{minutes % 60}:{seconds}.{size.microseconds:06}"
    return f"INTERVAL '{'-' if value.days < 0 else ''}{size.days} {clock}' DAY TO SECOND"


def with_zone(value: datetime.datetime) -> datetime.datetime:
    """As in PySpark, a datetime without a zone is local time."""
    try:
        return datetime.datetime.astimezone(value, datetime.UTC)
    except (OverflowError, ValueError):
        # It fails on Python's first and last day, which tables use for "always" and "never".
        local = time.localtime(time.mktime(value.timetuple()))
        zone = value.tzinfo or datetime.timezone(datetime.timedelta(seconds=local.tm_gmtoff))
        return value.replace(tzinfo=zone)


def literal(value: object) -> str:
    """Returns a constant expression."""
    match value:
        case None:
            return "NULL"
        case bool():
            return str(value).lower()
        case int():
            return str(int(value))
        case float():
            return f"{float(value)!r}D" if math.isfinite(value) else f"CAST('{value}' AS DOUBLE)"
        case decimal.Decimal() if value.is_finite():
            return f"{value:f}BD"
        case str():
            return quote_string(value)
        case bytes() | bytearray():
            return f"X'{value.hex()}'"
        case datetime.datetime():
            return f"TIMESTAMP '{with_zone(value).isoformat(' ', 'microseconds')}'"
        case datetime.date():
            return f"DATE '{value.isoformat()}'"
        case datetime.timedelta():
            return _interval(value)
        case list() | tuple():
            return f"array({', '.join(map(literal, value))})"
        case dict():
            return f"map({', '.join(literal(part) for pair in value.items() for part in pair)})"
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        return literal(value.tolist())
    raise PySparkTypeError("UNSUPPORTED_FEATURE.LITERAL_TYPE", f"{value!r} cannot be a SQL value.")
