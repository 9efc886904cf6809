"""The engines, and how each is started in a process and an environment of its own."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import environments
import spark

from bench import operations as op
from bench.operations import FromMemory, Measurement, Operation, Race, Upsert

ROOT = Path(__file__).resolve().parent.parent
PYARROW = "pyarrow==27.0.0"


def _upserts_in_place(operation: Operation) -> bool:
    """deltalite looks for a key only in its new partition, so it would double a row that moves."""
    if isinstance(operation, Upsert | FromMemory):
        return operation.keys is not None and not operation.moves_rows
    return False


def _only(*kinds: type) -> Callable[[Operation], bool]:
    return lambda operation: isinstance(operation, kinds)


def _all_but(*kinds: type) -> Callable[[Operation], bool]:
    return lambda operation: not isinstance(operation, kinds)


@dataclass(frozen=True)
class Engine:
    name: str
    # Installs the engine on first use. The development environment has bayou and delta-rs.
    python: Callable[[], Path] = lambda: Path(sys.executable)
    writes_vectors: bool = True
    can_run: Callable[[Operation], bool] = lambda _: True

    @property
    def is_peer(self) -> bool:
        return not self.name.startswith("bayou")


def _deltalite() -> Path:
    return environments.python_with("deltalite", ["deltalite==0.1.15", PYARROW], "3.12")


def _sail() -> Path:
    return environments.python_with("sail", ["pysail==0.7.2", "pyspark-client==4.2.0"])


_NOT_IN_DELTA_RS = op.Clone, op.Diff, op.DryRun, op.Check, op.Export
# A server gets its client's rows through a socket, which is no match for a library.
_FROM_MEMORY = FromMemory, Race

ENGINES = {
    engine.name: engine
    for engine in [
        Engine("bayou"),
        Engine("bayou-frames"),
        Engine("bayou-limited"),
        Engine("delta-rs", writes_vectors=False, can_run=_all_but(*_NOT_IN_DELTA_RS)),
        Engine("deltalite", _deltalite, writes_vectors=False, can_run=_upserts_in_place),
        # Asked for the change feed, Sail returns the whole table.
        Engine("sail", _sail, can_run=_all_but(*_FROM_MEMORY, op.ReadChanges)),
        Engine("spark", spark.python, can_run=_all_but(*_FROM_MEMORY)),
    ]
}

# Those of bench.commands.
COMMAND_ENGINES = {
    engine.name: engine
    for engine in [
        Engine("bayou-cli", can_run=_all_but(op.ReadAll)),
        ENGINES["bayou"],
        Engine("bayou-cpp", can_run=_all_but(op.Export)),
        ENGINES["delta-rs"],
        ENGINES["deltalite"],
        Engine("polars", can_run=_only(op.ReadAll, op.Export)),
    ]
}
ALL_ENGINES = ENGINES | COMMAND_ENGINES


class EngineFailure(Exception):
    """Holds the end of what the engine printed."""


def variables() -> dict[str, str]:
    """Returns those under which any Python finds the benchmark and the tools."""
    folders = [str(ROOT), str(ROOT / "tools"), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, folders))}


def process_seconds(*command: str | Path) -> float:
    """Returns the best time of a quick program."""
    times = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)


def measure(engine: str, table: Path | str, operation: Operation) -> Measurement:
    python = ALL_ENGINES[engine].python()
    with tempfile.TemporaryDirectory() as folder:
        request, reply = Path(folder, "request"), Path(folder, "reply")
        request.write_bytes(pickle.dumps((engine.replace("-", "_"), table, operation)))
        command = [str(python), "-m", "bench.worker", str(request), str(reply)]
        done = subprocess.run(command, cwd=folder, env=variables(), capture_output=True, text=True)
        if not reply.exists():
            raise EngineFailure(f"status {done.returncode}: {done.stderr.strip()[-600:]}")
        measurement: Measurement = pickle.loads(reply.read_bytes())
        return measurement
