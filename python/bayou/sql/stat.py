"""`df.stat`."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from bayou._absent import Mirror
from bayou.errors import IllegalArgumentException
from bayou.sql import functions
from bayou.sql._text import quote_name
from bayou.sql.column import Column, ColumnOrName, as_column, as_value, call

if TYPE_CHECKING:
    from bayou.sql.dataframe import DataFrame


def _number(name: str) -> Column:
    return as_column(name).cast("double")


class DataFrameStatFunctions(Mirror):
    def __init__(self, frame: DataFrame) -> None:
        self._frame = frame

    def approxQuantile(
        self, col: str | Sequence[str], probabilities: Sequence[float], relativeError: float
    ) -> list[Any]:
        """The quantiles are exact, whatever error is allowed. NULL and NaN do not count."""
        names = [col] if isinstance(col, str) else list(col)
        fractions = functions.lit([float(probability) for probability in probabilities])
        values = (call("nanvl", _number(name), as_value(None)) for name in names)
        (row,) = self._frame.agg(*(call("percentile_approx", v, fractions) for v in values)).take(1)
        quantiles = [found or [] for found in row]
        return quantiles[0] if isinstance(col, str) else quantiles

    def corr(self, col1: str, col2: str, method: str | None = None) -> float:
        if method not in (None, "pearson"):
            raise IllegalArgumentException("VALUE_NOT_PEARSON", "The only method is 'pearson'.")
        x, y = self._without_nulls(col1, col2)
        spread = call("stddev_samp", x) * call("stddev_samp", y)
        return self._compute(call("try_divide", call("covar_samp", x, y), spread), math.nan)

    def cov(self, col1: str, col2: str) -> float:
        return self._compute(call("covar_samp", *self._without_nulls(col1, col2)), 0.0)

    def crosstab(self, col1: str, col2: str) -> DataFrame:
        heading = f"{col1}_{col2}"
        texts = (
            call("coalesce", as_column(n).cast("string"), as_value("null")) for n in (col1, col2)
        )
        pairs = self._frame.select(*texts).toDF(heading, "_bayou_value")
        return pairs.groupBy(quote_name(heading)).pivot("_bayou_value").count().fillna(0)

    def sampleBy(
        self, col: ColumnOrName, fractions: Mapping[Any, float], seed: int | None = None
    ) -> DataFrame:
        share = as_value(0.0)
        for value, fraction in fractions.items():
            share = functions.when(as_column(col).eqNullSafe(value), fraction).otherwise(share)
        return self._frame.where(call("rand", *([] if seed is None else [as_value(seed)])) < share)

    @staticmethod
    def _without_nulls(*names: str) -> list[Column]:
        """As in Spark, these statistics take NULL for 0."""
        return [call("coalesce", _number(name), as_value(0.0)) for name in names]

    def _compute(self, aggregate: Column, default: float) -> float:
        ((value,),) = self._frame.agg(aggregate).collect()
        return default if value is None else float(value)
