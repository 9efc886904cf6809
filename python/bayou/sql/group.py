"""Aggregation by keys. Mirrors `pyspark.sql.group`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from bayou._absent import Mirror
from bayou.errors import AnalysisException
from bayou.sql import _steps, functions
from bayou.sql._plan import Item, Plan
from bayou.sql._scope import Scope
from bayou.sql._text import literal, option_text, quote_name
from bayou.sql.column import Column, ColumnOrName, as_column, flatten

if TYPE_CHECKING:
    from bayou.sql.dataframe import DataFrame

_MOST_PIVOT_VALUES = 10_000
_SYNONYMS = {"mean": "avg", "average": "avg", "std": "stddev", "size": "count"}


def _named_aggregate(function: str, name: str) -> Column:
    function = _SYNONYMS.get(function.lower(), function)
    return functions.count(name) if function == "count" else functions.call_function(function, name)


@dataclass(frozen=True, eq=False)
class GroupedData(Mirror):
    _frame: DataFrame
    _keys: Sequence[Column]
    # ROLLUP, CUBE or GROUPING SETS, if any, and its arguments if they are not the keys.
    _sets: str = ""
    _chosen_sets: Sequence[Sequence[Column]] | None = None
    _pivot: tuple[Column, Sequence[Any]] | None = None

    def agg(self, *exprs: Column | Mapping[str, str]) -> DataFrame:
        aggregates: list[Column] = []
        for given in flatten(exprs):
            if isinstance(given, Column):
                aggregates.append(given)
            else:
                aggregates += [_named_aggregate(function, name) for name, function in given.items()]
        build = self._pivoted if self._pivot else self._grouped
        return self._frame._project(lambda scope: build(scope, aggregates))

    def count(self) -> DataFrame:
        return self.agg(functions.count("*").alias("count"))

    def sum(self, *cols: str) -> DataFrame:
        return self._over_numbers("sum", cols)

    def avg(self, *cols: str) -> DataFrame:
        return self._over_numbers("avg", cols)

    mean = avg

    def min(self, *cols: str) -> DataFrame:
        return self._over_numbers("min", cols)

    def max(self, *cols: str) -> DataFrame:
        return self._over_numbers("max", cols)

    def pivot(self, pivot_col: ColumnOrName, values: Sequence[Any] | None = None) -> GroupedData:
        column = as_column(pivot_col)
        if values is None:
            found = self._frame.select(column.alias("value")).distinct().orderBy("value")
            values = [row[0] for row in found.take(_MOST_PIVOT_VALUES + 1)]
            if len(values) > _MOST_PIVOT_VALUES:
                message = (
                    f"{column!r} has more than {_MOST_PIVOT_VALUES} values. List those wanted."
                )
                raise AnalysisException("PIVOT_TOO_MANY_VALUES", message)
        return replace(self, _pivot=(column, values))

    def _over_numbers(self, function: str, names: Sequence[str]) -> DataFrame:
        numeric = (quote_name(a.name) for a in self._frame._plan.visible if a.is_numeric)
        return self.agg(*(_named_aggregate(function, name) for name in names or numeric))

    def _grouped(self, scope: Scope, aggregates: Sequence[Column]) -> Plan:
        keys = _steps.items_of(scope, self._keys)
        # By position, since a key that is a whole number would be taken for one.
        listed = ", ".join(str(position + 1) for position in range(len(keys)))
        if self._sets:
            groups = self._chosen_sets or [[key] for key in self._keys]
            spelled = (f"({', '.join(key._sql(scope) for key in group)})" for group in groups)
            listed = f"{self._sets}({', '.join(spelled)})"
        clause = f" GROUP BY {listed}" if keys or self._chosen_sets else ""
        return _steps.select(scope, keys + _steps.items_of(scope, aggregates), clause)

    def _pivoted(self, scope: Scope, aggregates: Sequence[Column]) -> Plan:
        """Aggregates by the keys and the pivot column, then spreads each value to a column."""
        assert self._pivot
        column, values = self._pivot
        cells = replace(self, _keys=[*self._keys, column])._grouped(scope, aggregates)
        scope = Scope(cells)
        *keys, pivot = scope.sides[0][: -len(aggregates)]

        spread = []
        for value in values:
            prefix = "null" if value is None else option_text(value)
            for cell in cells.attributes[-len(aggregates) :]:
                name = prefix if len(aggregates) == 1 else f"{prefix}_{cell.name}"
                chosen = f"FILTER (WHERE {pivot.sql} <=> {literal(value)})"
                spread.append(Item(f"first({scope.item(cell).sql}) {chosen} AS {quote_name(name)}"))
        clause = f" GROUP BY {', '.join(key.sql for key in keys)}" if keys else ""
        return _steps.select(scope, keys + spread, clause)
