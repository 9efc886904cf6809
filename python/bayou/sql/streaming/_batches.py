"""Turns an iterable of Arrow batches into an Arrow stream that the engine can stop waiting for."""

from __future__ import annotations

import itertools
import queue
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from bayou.errors import PySparkTypeError, PySparkValueError

_READ_AHEAD = 8
_PATIENCE_SECONDS = 0.02
_END = object()


class _Pump:
    """Reads an iterator on a thread, once it is asked to. Gives `idle` while it waits."""

    def __init__(self, batches: Iterator[Any], idle: Any) -> None:
        self._idle = idle
        self._queue: queue.Queue[Any] = queue.Queue(_READ_AHEAD)
        self._wanted = threading.Event()
        self._closed = threading.Event()
        # It starts now, since no thread can start once the script has ended.
        shared = batches, self._queue, self._wanted, self._closed
        threading.Thread(target=self._fill, args=shared, daemon=True).start()

    @staticmethod
    def _fill(
        batches: Iterator[Any],
        out: queue.Queue[Any],
        wanted: threading.Event,
        closed: threading.Event,
    ) -> None:
        wanted.wait()
        item = None
        while not closed.is_set() and item is not _END and not isinstance(item, BaseException):
            try:
                item = next(batches, _END)
            except BaseException as error:
                item = error
            out.put(item)

    def __del__(self) -> None:
        self._closed.set()
        self._wanted.set()
        if self._queue.full():
            self._queue.get()

    def __iter__(self) -> _Pump:
        return self

    def __next__(self) -> Any:
        self._wanted.set()
        try:
            item = self._queue.get(timeout=_PATIENCE_SECONDS)
        except queue.Empty:
            return self._idle
        if item is _END:
            raise StopIteration
        if isinstance(item, BaseException):
            raise item
        return item


def _as_table(item: Any) -> Any:
    import pyarrow as pa

    if not hasattr(item, "__arrow_c_stream__") and not hasattr(item, "__arrow_c_array__"):
        message = f"A stream's iterator must give Arrow batches, not {type(item).__name__}."
        raise PySparkTypeError("NOT_ARROW_DATA", message)
    return pa.table(item)


def _conform(items: Iterable[Any], schema: Any) -> Iterator[Any]:
    for table in map(_as_table, items):
        if sorted(table.column_names) != sorted(schema.names):
            message = f"A batch has the columns {table.column_names}, and not {schema.names}."
            raise PySparkValueError("STREAM_INPUT_CHANGED", message)
        conformed = table if table.schema == schema else table.select(schema.names).cast(schema)
        yield from (batch for batch in conformed.to_batches() if batch.num_rows)


def as_stream(data: Any, schema: Any) -> object:
    """Returns the stream's capsule. Without a `schema`, it may have to wait for the first batch."""
    import pyarrow as pa

    cannot_block = isinstance(data, Sequence | pa.Table | pa.RecordBatch)
    if hasattr(data, "__arrow_c_stream__"):
        data = pa.RecordBatchReader.from_stream(data)
        schema = schema or data.schema
    items = iter(data)
    if schema is None:
        first = next(items, None)
        if first is None:
            message = "The iterator is empty, so the stream needs a schema."
            raise PySparkValueError("CANNOT_INFER_EMPTY_SCHEMA", message)
        first = _as_table(first)
        items, schema = itertools.chain([first], items), first.schema

    batches = _conform(items, schema)
    if not cannot_block:
        batches = _Pump(batches, pa.RecordBatch.from_pylist([], schema))
    return pa.RecordBatchReader.from_batches(schema, batches).__arrow_c_stream__()
