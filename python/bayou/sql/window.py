"""Window definitions. Mirrors `pyspark.sql.window`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bayou.sql.column import ColumnOrName, Parts, as_column, flatten, listed

__all__ = ["Window", "WindowSpec"]

Columns = ColumnOrName | Sequence[ColumnOrName]


def _bound(offset: int) -> str:
    if offset == 0:
        return "CURRENT ROW"
    distance = "UNBOUNDED" if abs(offset) >= sys.maxsize else f"{abs(offset):d}"
    return f"{distance} {'PRECEDING' if offset < 0 else 'FOLLOWING'}"


@dataclass(frozen=True, eq=False)
class WindowSpec:
    _partition: Parts = ()
    _order: Parts = ()
    _frame: str = ""

    def partitionBy(self, *cols: Columns) -> WindowSpec:
        return replace(self, _partition=listed(as_column(c)._parts for c in flatten(cols)))

    def orderBy(self, *cols: Columns) -> WindowSpec:
        return replace(self, _order=listed(as_column(c)._sort_key() for c in flatten(cols)))

    def rowsBetween(self, start: int, end: int) -> WindowSpec:
        return replace(self, _frame=f" ROWS BETWEEN {_bound(start)} AND {_bound(end)}")

    def rangeBetween(self, start: int, end: int) -> WindowSpec:
        return replace(self, _frame=f" RANGE BETWEEN {_bound(start)} AND {_bound(end)}")

    def _parts(self) -> Parts:
        partition = ("PARTITION BY ", *self._partition) if self._partition else ()
        order = (" ORDER BY ", *self._order) if self._order else ()
        return (*partition, *order, self._frame)


class Window:
    unboundedPreceding = -sys.maxsize - 1
    unboundedFollowing = sys.maxsize
    currentRow = 0

    partitionBy = staticmethod(WindowSpec().partitionBy)
    orderBy = staticmethod(WindowSpec().orderBy)
    rowsBetween = staticmethod(WindowSpec().rowsBetween)
    rangeBetween = staticmethod(WindowSpec().rangeBetween)
