"""DataFrame.summary and describe."""

from __future__ import annotations

import re
from collections.abc import Sequence

from bayou.errors import IllegalArgumentException
from bayou.sql._plan import Attribute, Plan, derive
from bayou.sql._text import quote_name, quote_string

_USUAL = ("count", "mean", "stddev", "min", "25%", "50%", "75%", "max")


def _aggregate(statistic: str, attribute: Attribute) -> str:
    column = quote_name(attribute.label)
    number = column if attribute.is_numeric else f"try_cast({column} AS DOUBLE)"
    if re.fullmatch(r"\d+(\.\d+)?%", statistic):
        return f"percentile_approx({number}, {float(statistic[:-1]) / 100}D)"
    match statistic.lower():
        case "count" | "min" | "max" | "approx_count_distinct":
            return f"{statistic}({column})"
        case "mean" | "stddev":
            return f"{statistic}({number})"
        case "count_distinct":
            return f"count(DISTINCT {column})"
    message = f"{statistic!r} is not a statistic. Use a percentage or one of {_USUAL}."
    raise IllegalArgumentException("UNRECOGNIZED_STATISTIC", message)


def summary(plan: Plan, statistics: Sequence[str]) -> Plan:
    """Returns a row for each statistic of the numeric and string columns, from one scan."""
    attributes = [a for a in plan.visible if a.is_numeric or a.type == "string"]
    rows = []
    for statistic in statistics or _USUAL:
        cells = [f"{quote_string(statistic)} AS summary"]
        cells += [
            f"CAST({_aggregate(statistic, a)} AS STRING) AS {quote_name(a.name)}"
            for a in attributes
        ]
        rows.append(f"struct({', '.join(cells)})")
    totals = f"SELECT array({', '.join(rows)}) AS statistics, count(1) FROM {plan.name}"
    return derive([plan], f"SELECT inline(statistics) FROM ({totals})", [])
