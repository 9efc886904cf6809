"""The options that the benchmark's commands share."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Collection, Sequence

from bench.shapes import SHAPES

MODES = {"rewrite": False, "vectors": True}
FEWEST_ROWS = 1000


def _list_of(choices: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        if unknown := set(text.split(",")) - set(choices):
            raise argparse.ArgumentTypeError(
                f"{unknown.pop()!r} is not one of {', '.join(choices)}"
            )
        return text.split(",")

    return parse


def row_count(text: str) -> int:
    factor = {"k": 10**3, "m": 10**6}.get(text[-1:].lower())
    rows = round(float(text[:-1]) * factor) if factor else int(text)
    if rows < FEWEST_ROWS:
        raise argparse.ArgumentTypeError(f"the jobs need at least {FEWEST_ROWS} rows")
    return rows


def row_counts(text: str) -> list[int]:
    return [row_count(count) for count in text.split(",")]


def add_list(
    parser: argparse.ArgumentParser,
    name: str,
    choices: Collection[str],
    usual: Sequence[str] | None = None,
) -> None:
    """Adds an option that takes some of `choices`: by default `usual`, or else all."""
    about = f"any of {', '.join(choices)}; by default {','.join(usual) if usual else 'all'}"
    default = list(usual or choices)
    parser.add_argument(f"--{name}", type=_list_of(choices), default=default, help=about)


def add_table(parser: argparse.ArgumentParser, rows: str) -> None:
    add_list(parser, "modes", MODES)
    parser.add_argument("--shape", choices=SHAPES, default="orders")
    parser.add_argument(
        "--rows", type=row_count, default=rows, help=f"such as 100k; by default {rows}"
    )


def add_repeats(parser: argparse.ArgumentParser, default: int = 1) -> None:
    about = "report the best of this many runs"
    parser.add_argument("--repeats", type=int, default=default, help=about)


def add_no_check(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-check", action="store_true", help="do not compare the results")
