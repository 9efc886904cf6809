"""Missing values: `df.na`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import and_, or_
from typing import TYPE_CHECKING, Any

from bayou.sql._plan import Attribute
from bayou.sql._scope import Bound
from bayou.sql.column import Column, as_value, call, case_when, flatten

if TYPE_CHECKING:
    from bayou.sql.dataframe import DataFrame

Subset = str | Sequence[str] | None

_NO_VALUE: Any = object()


def _suits(value: Any, attribute: Attribute) -> bool:
    if isinstance(value, bool):
        return attribute.type == "boolean"
    if isinstance(value, int | float):
        return attribute.is_numeric
    if isinstance(value, str):
        return attribute.type == "string"
    raise TypeError(f"Expected a bool, int, float or str, not {value!r}")


def _without_nan(column: Column, kind: str) -> Column:
    return case_when(("CASE",), ~column.isNaN(), column) if kind in ("float", "double") else column


class DataFrameNaFunctions:
    def __init__(self, df: DataFrame) -> None:
        self.df = df

    def drop(self, how: str = "any", thresh: int | None = None, subset: Subset = None) -> DataFrame:
        if how not in ("any", "all"):
            raise ValueError(f"how must be 'any' or 'all', not {how!r}")
        if subset is None:
            columns = [(self._column(a), a.type) for a in self.df._plan.visible]
        else:  # Here a name may also lead into a struct.
            names = flatten((subset,))
            columns = [(self.df[n], self.df.select(n)._plan.attributes[0].type) for n in names]
        present = [_without_nan(column, kind).isNotNull() for column, kind in columns]
        if not present:
            return self.df
        if thresh is None:
            return self.df.filter(reduce(and_ if how == "any" else or_, present))
        flags = call("array", *present)
        return self.df.filter(call("size", call("array_remove", flags, as_value(False))) >= thresh)

    def fill(self, value: Any, subset: Subset = None) -> DataFrame:
        if isinstance(value, Mapping):
            fills = {a: fill for name, fill in value.items() for a in self._chosen(name)}
        else:
            fills = {a: value for a in self._chosen(subset) if _suits(value, a)}
        return self._replaced(
            {
                a: call("coalesce", _without_nan(self._column(a), a.type), as_value(v).cast(a.type))
                for a, v in fills.items()
            }
        )

    def replace(self, to_replace: Any, value: Any = _NO_VALUE, subset: Subset = None) -> DataFrame:
        if isinstance(to_replace, Mapping):
            pairs = list(to_replace.items())
        elif value is _NO_VALUE:
            raise TypeError("replace needs a value, unless to_replace is a dict")
        else:
            old = flatten((to_replace,))
            new = value if isinstance(value, list | tuple) else [value] * len(old)
            pairs = list(zip(old, new, strict=True))

        changed = {}
        for attribute in self._chosen(subset):
            column = self._column(attribute)
            cases = [
                (o, as_value(n).cast(attribute.type)) for o, n in pairs if _suits(o, attribute)
            ]
            if cases:
                choice = case_when(("CASE",), column == cases[0][0], cases[0][1])
                for before, after in cases[1:]:
                    choice = choice.when(column == before, after)
                changed[attribute] = choice.otherwise(column)
        return self._replaced(changed)

    def _chosen(self, subset: Subset) -> list[Attribute]:
        visible = self.df._plan.visible
        if subset is None:
            return visible
        ids = {attribute.id for attribute in self.df.select(subset)._plan.attributes}
        return [attribute for attribute in visible if attribute.id in ids]

    def _column(self, attribute: Attribute) -> Column:
        return Column(Bound(self.df._plan, attribute))

    def _replaced(self, columns: Mapping[Attribute, Column]) -> DataFrame:
        return self.df.select(
            [
                columns[a].alias(a.name) if a in columns else self._column(a)
                for a in self.df._plan.visible
            ]
        )
