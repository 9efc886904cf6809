"""The engines, and how each is started in a process and an environment of its own."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import environments
import spark

from bench.operations import FromMemory, Measurement, Operation, Race, Upsert

ROOT = Path(__file__).resolve().parent.parent
PYARROW = "pyarrow==27.0.0"


def _only_upserts(operation: Operation) -> bool:
    from_memory = isinstance(operation, FromMemory) and operation.keys is not None
    return from_memory or isinstance(operation, Upsert)


def _not_from_memory(operation: Operation) -> bool:
    """A server gets its client's rows through a socket, which is no match for a library."""
    return not isinstance(operation, FromMemory | Race)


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


ENGINES = {
    engine.name: engine
    for engine in [
        Engine("bayou"),
        Engine("bayou-frames"),
        Engine("bayou-limited"),
        Engine("delta-rs", writes_vectors=False),
        Engine("deltalite", _deltalite, writes_vectors=False, can_run=_only_upserts),
        Engine("sail", _sail, can_run=_not_from_memory),
        Engine("spark", spark.python, can_run=_not_from_memory),
    ]
}


class EngineFailure(Exception):
    """Holds the end of what the engine printed."""


def measure(engine: str, table: Path | str, operation: Operation) -> Measurement:
    python = ENGINES[engine].python()
    folders = [str(ROOT), str(ROOT / "tools"), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    variables = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, folders))}

    with tempfile.TemporaryDirectory() as folder:
        request, reply = Path(folder, "request"), Path(folder, "reply")
        request.write_bytes(pickle.dumps((engine.replace("-", "_"), table, operation)))
        command = [str(python), "-m", "bench.worker", str(request), str(reply)]
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
        if not reply.exists():
            raise EngineFailure(f"status {done.returncode}: {done.stderr.strip()[-600:]}")
        measurement: Measurement = pickle.loads(reply.read_bytes())
        return measurement
