"""What runs in the Python workers of Spark's executors."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from bayou import _native
from bayou.errors import Error

MESSAGES = pa.schema([("task", pa.int32()), ("body", pa.binary())])
STAGED_FILES = pa.schema([("path", pa.string()), ("size", pa.int64())])
# Spark hands the driver only the text of a task's failure. In it, an Error follows these words.
FAILURE_MARK = "A bayou task failed with "

_BATCH_BYTES = 4 << 20

Batches = Iterable[Any]


@dataclass(frozen=True)
class Worker:
    """How an executor opens its session. It holds credentials, so it travels apart from plans."""

    version: str
    warehouse: str
    memory_limit: int
    threads: int
    settings: Mapping[str, str] = field(repr=False)
    storage_options: Mapping[str, Mapping[str, str]] = field(repr=False)
    storage_statements: Sequence[str] = field(repr=False)

    def open(self) -> _native.Session:
        if self.version != _native.version():
            raise Error(
                "CLUSTER_VERSION_MISMATCH",
                f"The driver has bayou {self.version}, and a worker has {_native.version()}. "
                "Install the same wheel on all machines.",
            )
        limits = {"memory_limit": str(self.memory_limit), "threads": str(self.threads)}
        if folders := os.environ.get("SPARK_LOCAL_DIRS"):
            limits["spill_folder"] = folders.split(",")[0]
        session = _native.Session(self.warehouse, {**self.settings, **limits})
        for folder, options in self.storage_options.items():
            session.add_storage_options(options, folder)
        for statement in self.storage_statements:
            session.sql(statement, {}, [], {})
        return session


def _in_groups(items: Iterable[Any], size_of: Callable[[Any], int], limit: int) -> Iterator[Any]:
    group, size = [], 0
    for item in items:
        group.append(item)
        size += size_of(item)
        if size >= limit:
            yield group
            group, size = [], 0
    if group:
        yield group


def batch_messages(messages: Iterable[tuple[int, bytes]]) -> Batches:
    for group in _in_groups(messages, lambda message: len(message[1]), _BATCH_BYTES):
        yield pa.record_batch(list(zip(*group, strict=True)), schema=MESSAGES)


def run_task(worker: Worker, plan: bytes, batches: Batches) -> Batches:
    """Takes the messages for one task, and gives those from it."""
    task = _native.ClusterTask(worker.open(), plan)
    for batch in batches:
        for body in batch["body"].to_pylist():
            task.receive(body)
    task.run()
    yield from batch_messages(iter(task.next, None))


def stage_rows(worker: Worker, folder: str, batches: Batches) -> Batches:
    """Takes one partition of a DataFrame, and gives the files that now hold it."""
    session = worker.open()
    for group in _in_groups(batches, lambda batch: batch.nbytes, worker.memory_limit // 4):
        rows = session.from_arrow(pa.Table.from_batches(group).__arrow_c_stream__())
        files = [{"path": path, "size": size} for path, size in _native.stage_rows(rows, folder)]
        yield pa.RecordBatch.from_pylist(files, STAGED_FILES)


@dataclass(frozen=True)
class Mapper:
    """One of the functions above, for mapInArrow."""

    function: Callable[[Worker, Any, Batches], Batches]
    # Spark's broadcast variables, of the first two arguments.
    worker: Any
    argument: Any

    def __call__(self, batches: Batches) -> Batches:
        try:
            yield from self.function(self.worker.value, self.argument.value, batches)
        except Error as error:
            text = FAILURE_MARK + json.dumps([error.error_class, error.message])
            raise RuntimeError(text) from None
