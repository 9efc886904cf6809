"""Runs the engine's jobs on a Spark cluster. Spark schedules, retries and shuffles; no more."""

from __future__ import annotations

import json
import re
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from bayou import _cluster_tasks, _native
from bayou._cluster_tasks import FAILURE_MARK, Mapper, Worker
from bayou.errors import Error, error_of_class, unsupported

_MESSAGES = "task INT, body BINARY"
_STAGED_FILES = "path STRING, size BIGINT"
# A repeated task sends other bytes, as its files have new names. Spark would take that for a fault
# and give up, though receivers may well hear from different attempts.
_OWN_SETTINGS = {
    "spark.sql.shuffle.orderIndependentChecksum.enabled": "false",
    "spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch": "false",
}
_POLL_SECONDS = 0.1
_MEBIBYTE = 1 << 20
_MIN_TASK_MEMORY = 128 * _MEBIBYTE


def _mebibytes(text: str) -> int:
    """Reads a size as Spark's memory settings spell it."""
    number = text.strip().lower().rstrip("kmgtb")
    unit = text.strip().lower()[len(number) :][:1] or "m"
    return int(int(number) * 1024.0 ** ("bkmgt".index(unit) - 2))


def task_memory(conf: Mapping[str, str]) -> int:
    """A task's share of what its executor has outside the JVM's heap, by Spark's own rules."""
    heap = _mebibytes(conf.get("spark.executor.memory", "1g"))
    factor = float(conf.get("spark.executor.memoryOverheadFactor", "0.1"))
    least = _mebibytes(conf.get("spark.executor.minMemoryOverhead", "384m"))
    chosen = conf.get("spark.executor.pyspark.memory") or conf.get("spark.executor.memoryOverhead")
    outside = _mebibytes(chosen) if chosen else max(int(heap * factor), least)
    slots = int(conf.get("spark.executor.cores", "1")) // int(conf.get("spark.task.cpus", "1"))
    return max(outside * _MEBIBYTE // max(slots, 1), _MIN_TASK_MEMORY)


def _as_our_error(failure: Exception) -> Error:
    if marked := re.search(f"{FAILURE_MARK}(\\[.*\\])", str(failure)):
        return error_of_class(*json.loads(marked[1]))
    # The JVM's stack says nothing about the cause.
    lines = [line for line in str(failure).splitlines() if not line.startswith("\tat ")]
    cause = "\n".join(lines).strip()[:4000]
    return Error("CLUSTER_JOB_FAILED", f"Spark gave up on a job, so nothing was changed. {cause}")


class SparkRunner:
    """A _native.TaskRunner. It reads the storage arguments anew for each job."""

    def __init__(
        self,
        spark: Any,
        warehouse: str,
        storage_settings: Mapping[str, str],
        storage_options: Mapping[str, Mapping[str, str]],
        storage_statements: Mapping[str, None],
    ) -> None:
        module = type(spark).__module__
        if module.startswith("pyspark.sql.connect"):
            raise unsupported("Spark Connect sessions as a cluster")
        if not module.startswith("pyspark.") or not hasattr(spark, "sparkContext"):
            raise TypeError(f"spark must be PySpark's SparkSession, not {type(spark).__name__}")
        if not hasattr(spark.range(0), "repartitionById"):
            raise unsupported(f"Spark {spark.version} as a cluster", "It needs 4.1 or later.")
        self._spark = spark.newSession()
        for key, value in _OWN_SETTINGS.items():
            self._spark.conf.set(key, value)
        self._conf = dict(spark.sparkContext.getConf().getAll())
        self._threads = int(self._conf.get("spark.task.cpus", "1"))
        self._warehouse = warehouse
        self._storage = storage_settings, storage_options, storage_statements

    def count_slots(self) -> int:
        return max(int(self._spark.sparkContext.defaultParallelism) // self._threads, 1)

    def run(
        self, plan: bytes, stages: Sequence[Sequence[bytes]], cancelled: Callable[[], bool]
    ) -> list[bytes]:
        with self._job(_cluster_tasks.run_task, plan, cancelled) as mapper:
            sent = None
            for tasks in stages:
                table = pa.Table.from_batches(_cluster_tasks.batch_messages(enumerate(tasks)))
                messages = self._spark.createDataFrame(table, _MESSAGES)
                if sent is not None:
                    messages = messages.union(sent)
                sent = messages.repartitionById(len(tasks), "task").mapInArrow(mapper, _MESSAGES)
            assert sent is not None
            return [bytes(row.body) for row in sent.collect()]

    def materialize(self, frame: Any, session: _native.Session) -> _native.Result:
        """Has the executors write the rows of a PySpark DataFrame, and reads them from there."""
        like = session.from_arrow(frame.limit(0).toArrow().__arrow_c_stream__())
        folder = f"{self._warehouse}/.staging/{uuid.uuid4()}"
        # Columns go by position, and mapInArrow cannot take two of one name.
        numbered = frame.toDF(*(f"c{number}" for number in range(len(frame.columns))))
        files = []
        try:
            with self._job(_cluster_tasks.stage_rows, folder, lambda: False) as mapper:
                files = [tuple(row) for row in numbered.mapInArrow(mapper, _STAGED_FILES).collect()]
        finally:
            # This result deletes the folder when it goes, so also after a failure.
            rows = _native.open_staged_rows(like, folder, files)
        return rows

    def _describe_worker(self) -> Worker:
        settings, options, statements = self._storage
        return Worker(
            _native.version(),
            self._warehouse,
            task_memory(self._conf),
            self._threads,
            dict(settings),
            dict(options),
            list(statements),
        )

    @contextmanager
    def _job(
        self, function: Callable[..., Any], argument: object, cancelled: Callable[[], bool]
    ) -> Iterator[Mapper]:
        """What this thread runs on Spark meanwhile ends once `cancelled` holds, or with this."""
        context = self._spark.sparkContext
        tag = f"bayou-{uuid.uuid4()}"
        ended = threading.Event()

        def watch() -> None:
            # Asking again reaches a job that was just starting.
            while not ended.wait(_POLL_SECONDS):
                if cancelled():
                    context.cancelJobsWithTag(tag)

        shared = [context.broadcast(value) for value in (self._describe_worker(), argument)]
        context.addJobTag(tag)
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield Mapper(function, *shared)
        except Exception as failure:  # Failures in the JVM arrive as many types.
            raise _as_our_error(failure) from failure
        finally:
            ended.set()
            watcher.join()
            context.removeJobTag(tag)
            context.cancelJobsWithTag(tag)
            for variable in shared:
                variable.destroy()
