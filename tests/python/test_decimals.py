"""Decimal arithmetic against Python's, over random types: some run in DuckDB, some in kernels."""

from __future__ import annotations

import operator
import random
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal, localcontext
from pathlib import Path

import pytest

import bayou

OPERATORS: dict[str, Callable[[Decimal, Decimal], Decimal]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": operator.mod,
}


def random_operand(rng: random.Random) -> tuple[Decimal, str]:
    """Returns a number, often the largest of its type, and the SQL for it."""
    precision = rng.choice([1, 4, 5, 9, 10, 17, 18, 19, 20, 37, 38, rng.randint(1, 38)])
    scale = rng.choice([0, precision, rng.randint(0, precision)])
    digits = rng.choice([10**precision - 1, rng.randrange(1, 10 ** rng.randint(1, precision))])
    number = Decimal(f"{rng.choice('+-')}{digits}e-{scale}")
    return number, f"CAST('{number}' AS DECIMAL({precision},{scale}))"


@pytest.mark.parametrize("symbol", OPERATORS)
def test_results_are_exact_or_rounded_half_up(symbol: str, tmp_path: Path) -> None:
    spark = bayou.connect(str(tmp_path))
    rng = random.Random(symbol)
    for _ in range(150):
        (left, left_sql), (right, right_sql) = random_operand(rng), random_operand(rng)
        query = f"SELECT a {symbol} b FROM VALUES ({left_sql}, {right_sql}) AS t(a, b)"
        result_type = spark.sql(f"{query} WHERE false").toArrow().schema.types[0]
        with localcontext(prec=200):
            unit = Decimal(1).scaleb(-result_type.scale)
            expected = OPERATORS[symbol](left, right).quantize(unit, ROUND_HALF_UP)
            fits = abs(expected) < 10 ** (result_type.precision - result_type.scale)

        if fits:
            assert spark.sql(query).toArrow().column(0).to_pylist() == [expected], query
        else:
            with pytest.raises(bayou.Error, match="NUMERIC_VALUE_OUT_OF_RANGE"):
                spark.sql(query).toArrow()
