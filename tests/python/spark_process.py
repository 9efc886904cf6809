"""Delta Spark in a process of its own, since it has its own environment. This file is both ends."""

from __future__ import annotations

import logging
import os
import pickle
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import spark

# The tables are tiny, so planning and compiling are all that Spark spends time on.
SETTINGS = {
    "spark.master": "local[2]",
    "spark.driver.memory": "2g",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.shuffle.partitions": "1",
}


@dataclass(frozen=True)
class Outcome:
    """The rows of a statement, or else its error."""

    rows: Any = None
    error: str | None = None


class SparkProcess:
    def __init__(self, folder: Path) -> None:
        command = [spark.python(), __file__, folder / "spark-warehouse"]
        self._log = folder / "spark.log"
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
            )

    def __enter__(self) -> SparkProcess:
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.communicate()

    def run(self, statement: str) -> Outcome:
        assert self._process.stdin and self._process.stdout
        pickle.dump(statement, self._process.stdin)
        self._process.stdin.flush()
        try:
            return Outcome(*pickle.load(self._process.stdout))
        except EOFError:
            raise RuntimeError(f"Spark has stopped:\n{self._log.read_text()[-2000:]}") from None


def _answer(session: Any, statement: str) -> tuple[Any, str | None]:
    try:
        frame = session.sql(statement)
        # PySpark cannot turn the nested metrics of OPTIMIZE and REORG into Arrow.
        has_rows = frame.columns not in ([], ["path", "metrics"])
        return (frame.toArrow() if has_rows else pa.table({})), None
    except Exception as error:  # Failures in the JVM arrive as many types.
        return None, " ".join(str(error).split())[:500]


def _serve(warehouse: str) -> None:
    # The JVM inherits the standard streams, so the answers get a descriptor of their own.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    logging.disable(logging.ERROR)
    session = spark.start(warehouse, SETTINGS)
    while sys.stdin.buffer.peek(1):
        pickle.dump(_answer(session, pickle.load(sys.stdin.buffer)), answers)
        answers.flush()
    session.stop()


if __name__ == "__main__":
    _serve(sys.argv[1])
