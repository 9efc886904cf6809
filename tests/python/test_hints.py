"""Carets under syntax errors, and suggestions for unknown names."""

import pytest

from bayou import Error
from bayou.sql import SparkSession


def failure(spark: SparkSession, statement: str) -> str:
    with pytest.raises(Error) as raised:
        spark.sql(statement)
    return raised.value.message


@pytest.mark.parametrize(
    ("statement", "excerpt", "column"),
    [
        ("SELECT 1\n\tFROM t WHERE )\nLIMIT 1", "   FROM t WHERE )", 16),
        ("SELECT '日本é' )", "  SELECT '日本é' )", 17),
        ("SELECT (1", "  SELECT (1", 11),
        ("SELECT " + "1+" * 500 + ")" + " x" * 500, f"  ...{'1+' * 24}){' x' * 11} ...", 53),
    ],
)
def test_a_caret_marks_the_place(
    spark: SparkSession, statement: str, excerpt: str, column: int
) -> None:
    assert failure(spark, statement).split("\n")[1:] == [excerpt, " " * column + "^"]


def test_a_statement_with_a_credential_is_not_quoted(spark: SparkSession) -> None:
    assert "abc" not in failure(spark, "SELECT * FROM t WITH (AWS_SECRET_ACCESS_KEY = 'abc') )")


def test_an_unknown_name_suggests_the_nearest_if_one_is_near(spark: SparkSession) -> None:
    spark.sqlScript("""CREATE SCHEMA sales; CREATE TEMP VIEW recent AS SELECT 1;
                       CREATE TABLE orders (amount INT, address STRUCT<city STRING>)""")
    for statement, suggestion in {
        "SELECT * FROM Ordres": "Did you mean orders?",
        "SELECT * FROM recnet": "Did you mean recent?",
        "USE sails": "Did you mean sales?",
        "SELECT amuont FROM orders": "Did you mean one of [`amount`",
        "SELECT address.ctiy FROM orders": "Did you mean city?",
        "SELECT date_fromat(now(), 'y')": "Did you mean date_format?",
    }.items():
        assert suggestion in failure(spark, statement)
    assert "Did you mean" not in failure(spark, "SELECT * FROM customers")
