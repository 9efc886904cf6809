"""bayou through its C++ API, in the program that bayou_cpp.cc makes.

The times include one message each way through a pipe, which takes some tens of microseconds.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from subprocess import PIPE, Popen

from bench.engines import statements
from bench.engines.driver import Totals
from bench.operations import DryRun, Query, Read, Stream, Write


class Driver:
    def __init__(self, table: Path) -> None:
        self._table = statements.delta(table)
        self._program = Popen(["bayou_bench"], stdin=PIPE, stdout=PIPE, text=True)
        self._ask("print", "SELECT 1")

    def write(self, operation: Write) -> None:
        if isinstance(operation, Stream):
            self._ask("stream", statements.delta(operation.source), self._table)
        else:
            self._ask("collect", statements.write(operation, self._table))

    def read(self, operation: Read) -> Totals:
        verb = "dry-run" if isinstance(operation, DryRun) else "collect"
        self._ask(verb, statements.read(operation, self._table))
        totals = ", ".join(["count(*)", *(f"sum({name})" for name in operation.summed)])
        return lambda: self._ask("print", f"SELECT {totals} FROM collected")[0]

    def query(self, query: Query) -> Iterable[Sequence[object]]:
        return self._ask("print", statements.query(query, self._table))

    def _ask(self, *request: str) -> list[list[str]]:
        assert self._program.stdin and self._program.stdout
        print(*request, sep="\t", file=self._program.stdin, flush=True)
        rows: list[list[str]] = []
        for line in self._program.stdout:
            if line == "\n":
                return rows
            rows.append(line.split("\t")[:-1])
        raise RuntimeError(f"bayou_bench ended with status {self._program.wait()}")
