"""Ctrl-C and progress in Python."""

import signal
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import pytest

from bayou import Error
from bayou.sql import SparkSession

ENDLESS = "SELECT max(hash(id)) FROM range(1000000000000)"


@contextmanager
def ctrl_c_after(seconds: float) -> Iterator[None]:
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, seconds)
            yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def test_ctrl_c_cancels_a_write_and_leaves_the_session_usable(spark: SparkSession) -> None:
    spark.sql("CREATE TABLE t (n BIGINT)")
    with ctrl_c_after(0.2):
        spark.sql(f"INSERT INTO t {ENDLESS}")
    assert spark.table("t").count() == 0


def test_ctrl_c_spares_the_statements_of_other_threads(spark: SparkSession) -> None:
    with ThreadPoolExecutor() as pool:
        other = pool.submit(spark.sql(ENDLESS).collect)
        try:
            with ctrl_c_after(0.2):
                spark.sql(ENDLESS).collect()
            with pytest.raises(TimeoutError):
                other.result(timeout=0.3)
        finally:
            while not other.done():
                spark.interruptAll()
                time.sleep(0.01)
    with pytest.raises(Error, match="OPERATION_CANCELED"):
        other.result()


def test_ctrl_c_ends_the_wait_for_the_first_row_of_an_iterator(spark: SparkSession) -> None:
    with ctrl_c_after(0.2):
        next(spark.sql(ENDLESS).toLocalIterator())


def test_a_notebook_gets_a_bar_that_fills_and_goes(
    spark: SparkSession, monkeypatch: pytest.MonkeyPatch
) -> None:
    shown: list[str] = []

    def update(content: dict[str, str], raw: bool) -> None:
        shown.append(content["text/html"])
        if "value=" in shown[-1]:
            raise KeyboardInterrupt

    def display(content: dict[str, str], raw: bool, display_id: bool) -> Any:
        return SimpleNamespace(update=update)

    kernel = SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=None))
    monkeypatch.setitem(sys.modules, "IPython", kernel)
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=display))
    spark.sql("CREATE TABLE t PARTITIONED BY (part) AS SELECT id, id % 400 part FROM range(40000)")
    shown.clear()

    slow = "SELECT max(array_max(transform(sequence(id, id + 50000), n -> hash(n)))) FROM t"
    with pytest.raises(KeyboardInterrupt):
        spark.sql(slow).collect()
    assert 'max="400"></progress> reading' in shown[-2] and shown[-1] == ""
