"""Runs tests/scripts/*.slt and tests/expressions/*.tsv, each file in an empty warehouse, in UTC.

A script is blocks with a blank line between them. A block is optional `#` comments, a head, one
statement, and after a line `----` its answer:

    statement ok        no answer
    statement error     the error's class up to its first dot; with none, any error will do
    query nosort        a row a line, with tabs between the cells
    query rowsort       the same, in any order

`${DIR}` stands for a scratch folder. A line of an expression list has tabs between an expression,
its type and its value; or between an expression, `error` and, if it matters, the class.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest
from answers import spell_rows, spell_type

import bayou
from bayou.sql import SparkSession

TESTS = Path(__file__).parent.parent
HEADS = ("statement ok", "statement error", "query nosort", "query rowsort")


@dataclass(frozen=True)
class Block:
    line: int
    head: str
    statement: str
    answer: list[str]


def read_blocks(script: Path) -> Iterator[Block]:
    line = 1
    for text in script.read_text(encoding="utf-8").rstrip("\n").split("\n\n"):
        lines = text.split("\n")
        start = next(index for index, each in enumerate(lines) if not each.startswith("#"))
        end = lines.index("----") if "----" in lines else len(lines)
        assert lines[start] in HEADS, f"{script}:{line + start}: expected one of {HEADS}"
        yield Block(line + start, lines[start], "\n".join(lines[start + 1 : end]), lines[end + 1 :])
        line += len(lines) + 1


def is_expected(error: bayou.Error, classes: list[str]) -> bool:
    """A fault in bayou never passes for the error that a test expects."""
    found = error.error_class.partition(".")[0]
    return classes == [found] if classes else found != "INTERNAL_ERROR"


def check_block(spark: SparkSession, block: Block, folder: Path) -> str | None:
    """Returns what went wrong, if anything did."""
    try:
        table = spark.sql(block.statement.replace("${DIR}", str(folder))).toArrow()
    except bayou.Error as error:
        passed = block.head == "statement error" and is_expected(error, block.answer)
        return None if passed else f"got {error}"
    if not block.head.startswith("query"):
        return None if block.head == "statement ok" else "got no error"

    arrange = sorted if block.head == "query rowsort" else list
    rows = arrange(spell_rows(table))
    return None if rows == arrange(block.answer) else "\n".join(["got", *rows])


def check_expression(spark: SparkSession, expression: str, answer: list[str]) -> str | None:
    try:
        table = spark.sql(f"SELECT {expression}").toArrow()
    except bayou.Error as error:
        return None if answer[0] == "error" and is_expected(error, answer[1:]) else str(error)
    found = [spell_type(table.schema.types[0]), *spell_rows(table)]
    return None if found == answer else str(found)


def files(pattern: str) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("path", sorted(TESTS.glob(pattern)), ids=lambda path: path.stem)


def check_script(spark: SparkSession, path: Path, folder: Path) -> None:
    for block in read_blocks(path):
        if problem := check_block(spark, block, folder):
            lines = [f"{path}:{block.line}", block.statement, f"expected {block.head}"]
            pytest.fail("\n".join([*lines, *block.answer, problem]), pytrace=False)


@files("scripts/**/*.slt")
def test_script(spark: SparkSession, path: Path, tmp_path: Path) -> None:
    check_script(spark, path, tmp_path)


@files("expressions/**/*.tsv")
def test_expressions(spark: SparkSession, path: Path) -> None:
    problems = []
    lines = path.read_text(encoding="utf-8").rstrip("\n").split("\n")
    for number, line in enumerate(lines, start=1):
        expression, *answer = line.split("\t")
        assert answer, f"{path}:{number}: the expression has no answer"
        if found := check_expression(spark, expression, answer):
            problems.append(f"{path.name}:{number}: {expression}: expected {answer}, got {found}")
    if problems:
        pytest.fail("\n".join(problems), pytrace=False)
