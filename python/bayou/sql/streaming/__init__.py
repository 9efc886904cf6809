"""Mirrors `pyspark.sql.streaming`. The engine runs the micro-batches."""

from bayou.errors import StreamingQueryException
from bayou.sql.streaming.query import StreamingQuery, StreamingQueryManager, StreamingQueryProgress
from bayou.sql.streaming.reader import DataStreamReader
from bayou.sql.streaming.writer import DataStreamWriter

__all__ = [
    "DataStreamReader",
    "DataStreamWriter",
    "StreamingQuery",
    "StreamingQueryException",
    "StreamingQueryManager",
    "StreamingQueryProgress",
]
