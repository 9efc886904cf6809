"""Running streams: `StreamingQuery` and `spark.streams`."""

from __future__ import annotations

import atexit
import datetime
import json
import os
import sys
import threading
import time
import traceback
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from bayou import _native
from bayou._absent import Mirror
from bayou.errors import Error, IllegalArgumentException, StreamingQueryException
from bayou.sql.dataframe import DataFrame

BatchFunction = Callable[[DataFrame, int], Any]

_POLL_SECONDS = 0.02


@dataclass
class Sink:
    """As StreamSink in include/bayou/stream.h."""

    table: str = ""
    statement: str = ""
    function: BatchFunction | None = None
    partition_by: list[str] = field(default_factory=list)
    cluster_by: list[str] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)


class StreamingQueryProgress(dict[str, Any]):
    """A report on one micro-batch. As in PySpark, its keys are also its attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    @property
    def json(self) -> str:
        return json.dumps(self)

    @property
    def prettyJson(self) -> str:
        return json.dumps(self, indent=2)


class _Caller:
    """Calls the user's function for the engine, and keeps what it raised."""

    def __init__(self, frame: DataFrame, function: BatchFunction) -> None:
        self._session = frame.sparkSession
        self._function = function
        self.raised: BaseException | None = None

    def __call__(self, rows: _native.Result, batch_id: int) -> str | None:
        try:
            self._function(self._session._frame_of(rows), batch_id)
        except BaseException as error:
            self.raised = error
            return "".join(traceback.format_exception_only(error)).strip()
        return None


class StreamingQuery(Mirror):
    def __init__(
        self, frame: DataFrame, sink: Sink, trigger: tuple[str, str], name: str | None
    ) -> None:
        self._caller = _Caller(frame, sink.function) if sink.function else None
        self._sink = f"DeltaSink[{sink.table}]" if sink.table else "ForeachBatchSink"
        self._native = _native.write_stream(
            frame._plan.result(),
            sink.table,
            sink.statement,
            self._caller,
            sink.partition_by,
            sink.cluster_by,
            sink.options,
            *trigger,
        )
        self._process = os.getpid()
        self._is_failure_known = False
        self.id = self._native.id
        self.runId = str(uuid.uuid4())
        self.name = name

    @property
    def isActive(self) -> bool:
        # A forked child has the object, but not its thread.
        return self._process == os.getpid() and self._native.is_active

    @property
    def status(self) -> dict[str, Any]:
        message = "Running" if self.isActive else "Stopped"
        return {"message": message, "isDataAvailable": False, "isTriggerActive": self.isActive}

    @property
    def recentProgress(self) -> list[StreamingQueryProgress]:
        return [self._report(batch) for batch in self._native.recent_progress()]

    @property
    def lastProgress(self) -> StreamingQueryProgress | None:
        return next(map(self._report, reversed(self._native.recent_progress())), None)

    def awaitTermination(self, timeout: float | None = None) -> bool | None:
        """With a timeout in seconds, it returns whether the query has ended."""
        has_ended = self._native.await_termination(timeout)
        self._raise_failure()
        return None if timeout is None else has_ended

    def processAllAvailable(self) -> None:
        """Returns once the present input is committed. An iterator counts up to its end."""
        self._native.process_all_available()
        self._raise_failure()

    def stop(self) -> None:
        if self.isActive:
            self._native.stop()

    def exception(self) -> StreamingQueryException | None:
        try:
            self._native.raise_failure()
        except Error as cause:
            self._is_failure_known = True
            message = f"Query {self.name or self.id} terminated with exception: {cause}"
            failure = StreamingQueryException("STREAM_FAILED", message)
            failure.__cause__ = (self._caller.raised if self._caller else None) or cause
            return failure
        return None

    def _raise_failure(self) -> None:
        if failure := self.exception():
            raise failure

    def _report(self, batch: _native.BatchProgress) -> StreamingQueryProgress:
        sources = [
            StreamingQueryProgress(
                description=source.description,
                startOffset=source.start_offset or None,
                endOffset=source.end_offset or None,
                numInputRows=source.input_rows,
            )
            for source in batch.sources
        ]
        rows, seconds = sum(s.numInputRows for s in sources), batch.duration.total_seconds()
        start = datetime.datetime.fromtimestamp(batch.start_millis / 1000, datetime.UTC)
        written = -1 if batch.output_rows is None else batch.output_rows
        return StreamingQueryProgress(
            id=self.id,
            runId=self.runId,
            name=self.name,
            timestamp=start.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            batchId=batch.batch_id,
            batchDuration=round(seconds * 1000),
            durationMs={"triggerExecution": round(seconds * 1000)},
            numInputRows=rows,
            processedRowsPerSecond=rows / seconds if seconds else 0.0,
            stateOperators=[],
            sources=sources,
            sink=StreamingQueryProgress(description=self._sink, numOutputRows=written),
            skipped=batch.skipped,
        )


# The queries that are running or have failed unnoticed. A script need not keep its own.
_UNSETTLED: set[StreamingQuery] = set()


@atexit.register
def _settle() -> None:
    """Lets bounded queries finish as the script ends, and stops the others."""
    was_interrupted = isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)
    queries = [query for query in list(_UNSETTLED) if query._process == os.getpid()]
    try:
        for query in queries:
            if query._native.is_bounded and not was_interrupted:
                query._native.await_termination(None)
    finally:
        for query in queries:
            query.stop()
            if not query._is_failure_known and (failure := query.exception()):
                traceback.print_exception(failure)
        _UNSETTLED.clear()


class StreamingQueryManager(Mirror):
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: list[StreamingQuery] = []
        # Of those that have ended since resetTerminated, one that failed if there is any.
        self._terminated: StreamingQuery | None = None

    @property
    def active(self) -> list[StreamingQuery]:
        self._sweep()
        return list(self._running)

    def get(self, id: str) -> StreamingQuery | None:
        return next((query for query in self.active if query.id == id), None)

    def awaitAnyTermination(self, timeout: float | None = None) -> bool | None:
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        self._sweep()
        while self._terminated is None and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            self._sweep()
        if self._terminated:
            self._terminated._raise_failure()
        return None if timeout is None else self._terminated is not None

    def resetTerminated(self) -> None:
        self._sweep()
        self._terminated = None

    def _sweep(self) -> None:
        with self._lock:
            for query in [query for query in self._running if not query.isActive]:
                self._running.remove(query)
                if query._native.has_failed or self._terminated is None:
                    self._terminated = query
                if query._is_failure_known or not query._native.has_failed:
                    _UNSETTLED.discard(query)

    def _start(
        self, frame: DataFrame, sink: Sink, trigger: tuple[str, str], name: str | None
    ) -> StreamingQuery:
        if any(name is not None and query.name == name for query in self.active):
            message = f"A query with the name {name} is running already."
            raise IllegalArgumentException("STREAM_NAME_IN_USE", message)
        query = StreamingQuery(frame, sink, trigger, name)
        with self._lock:
            self._running.append(query)
            _UNSETTLED.add(query)
        return query
