"""bayou through its command line. Each operation is a whole process, which prints into a file."""

from __future__ import annotations

import csv
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from bench import operations as op
from bench.engines import statements
from bench.engines.driver import Totals, totals_in_files

OUTPUT = "output"


def _run(*arguments: str | Path, format: str = "csv") -> None:
    with open(OUTPUT, "wb") as output:
        subprocess.run(["bayou", *arguments, f"--format={format}"], stdout=output, check=True)


class Driver:
    def __init__(self, table: Path) -> None:
        self._path, self._table = table, statements.delta(table)
        _run("sql", "SELECT 1")

    def write(self, operation: op.Write) -> None:
        if isinstance(operation, op.Stream):
            _run("stream", "--txn-app-id=bench", "--from", operation.source, "--into", self._path)
        else:
            _run("sql", statements.write(operation, self._table))

    def read(self, operation: op.Read) -> Totals:
        format = operation.format if isinstance(operation, op.Export) else "csv"
        _run(*self._arguments(operation), format=format)
        return totals_in_files(operation, OUTPUT, format)

    def query(self, query: op.Query) -> Iterable[Sequence[object]]:
        _run("sql", statements.query(query, self._table))
        with open(OUTPUT, newline="") as output:
            return list(csv.reader(output))[1:]

    def _arguments(self, operation: op.Read) -> list[str | Path]:
        match operation:
            case op.History():
                return ["history", self._path]
            case op.Describe():
                return ["describe", self._path]
            case op.Diff(version):
                return ["diff", self._path, str(version)]
            case op.Check():
                return ["check", self._path, "--statistics"]
            case op.DryRun():
                return ["sql", "--dry-run", statements.read(operation, self._table)]
        return ["sql", statements.read(operation, self._table)]
