"""`df.writeStream`."""

from __future__ import annotations

from typing import Any, Self

from bayou.errors import AnalysisException, PySparkValueError, unsupported
from bayou.sql._options import Names, Writer
from bayou.sql._text import Path, absolute, path_table, quote_dotted
from bayou.sql.dataframe import DataFrame
from bayou.sql.streaming.query import BatchFunction, Sink, StreamingQuery


class DataStreamWriter(Writer):
    def __init__(self, frame: DataFrame) -> None:
        super().__init__(frame)
        if not frame.isStreaming:
            message = "writeStream needs a DataFrame that comes from readStream."
            raise AnalysisException("WRITE_STREAM_NOT_ALLOWED", message)
        self._function: BatchFunction | None = None
        self._statement = ""
        self._trigger = "continual", ""

    def outputMode(self, outputMode: str) -> Self:
        return self.option("outputMode", outputMode)

    def queryName(self, queryName: str) -> Self:
        return self.option("queryName", queryName)

    def trigger(
        self,
        *,
        processingTime: str | None = None,
        once: bool | None = None,
        continuous: str | None = None,
        availableNow: bool | None = None,
    ) -> Self:
        if continuous is not None:
            raise unsupported("continuous processing", "Use processingTime.")
        if [bool(processingTime), bool(once), bool(availableNow)].count(True) != 1:
            message = "Give exactly one of processingTime, once=True and availableNow=True."
            raise PySparkValueError("ONLY_ALLOW_SINGLE_TRIGGER", message)
        kind = "once" if once else "available_now" if availableNow else "continual"
        self._trigger = kind, processingTime or ""
        return self

    def foreachBatch(self, func: BatchFunction) -> Self:
        """Calls `func(rows, batch_id)`. After a crash it may see a batch and its id again."""
        self._function = func
        return self

    def foreachBatchSql(self, statement: str) -> Self:
        """Runs a write such as MERGE exactly once for each batch. PySpark lacks it.

        The view `batch` holds the rows, and the offsets commit with the statement.
        """
        self._statement = statement
        return self

    def start(
        self,
        path: Path | None = None,
        format: str | None = None,
        outputMode: str | None = None,
        partitionBy: Names | None = None,
        queryName: str | None = None,
        **options: Any,
    ) -> StreamingQuery:
        """With the option txnVersion, it returns only once that batch is committed or skipped."""
        self._configure(format, partitionBy, outputMode=outputMode, queryName=queryName, **options)
        path = path or self._option("path")
        self._options = self._options_without("path")
        if self._function or self._statement:
            return self._start(Sink(statement=self._statement, function=self._function))
        if self._format == "console":
            return self._start(Sink(function=self._printer()))
        if self._format == "memory":
            return self._start(Sink(function=self._collector()))
        if self._format != "delta":
            chosen = self._format or "parquet"
            raise unsupported(f"streaming into the format {chosen}", "Use format('delta').")
        if not path:
            raise AnalysisException("PATH_NOT_SPECIFIED", "start() needs a path.")
        self._use_storage_options(self._engine, path)
        return self._start(Sink(table=path_table("delta", path)))

    def toTable(
        self,
        tableName: str,
        format: str | None = None,
        outputMode: str | None = None,
        partitionBy: Names | None = None,
        queryName: str | None = None,
        **options: Any,
    ) -> StreamingQuery:
        """Appends to the table, which is created if need be. See `start` for txnVersion."""
        self._configure(format, partitionBy, outputMode=outputMode, queryName=queryName, **options)
        self._require_delta()
        if location := self._option("path"):
            self.option("path", absolute(location))
        self._use_storage_options(self._engine, location)
        return self._start(Sink(quote_dotted(tableName), self._statement, self._function))

    table = toTable

    def _printer(self) -> BatchFunction:
        count = int(self._option("numRows") or 20)
        truncate = (self._option("truncate") or "true").lower() == "true"

        def show(rows: DataFrame, batch_id: int) -> None:
            print("-" * 43, f"Batch: {batch_id}", "-" * 43, sep="\n")
            rows.show(count, truncate)

        return show

    def _collector(self) -> BatchFunction:
        import pyarrow as pa

        name, session = self._option("queryName"), self._frame.sparkSession
        if name is None:
            raise AnalysisException("QUERY_NAME_MISSING", "The format memory needs a queryName.")
        session.createDataFrame([], self._frame.schema).createOrReplaceTempView(name)
        tables: list[Any] = []

        def collect(rows: DataFrame, batch_id: int) -> None:
            tables.append(rows.toArrow())
            session.createDataFrame(pa.concat_tables(tables)).createOrReplaceTempView(name)

        return collect

    def _start(self, sink: Sink) -> StreamingQuery:
        self._engine.refuse_dry_run("a stream")
        sink.partition_by = self._definition.partition_by
        sink.cluster_by = self._definition.cluster_by
        if checkpoint := self._option("checkpointLocation"):
            self._use_storage_options(self._engine, checkpoint)
        sink.options = self._options
        streams = self._frame.sparkSession.streams
        query = streams._start(self._frame, sink, self._trigger, self._option("queryName"))
        if self._option("txnVersion") is not None:
            try:
                query.awaitTermination()
            finally:
                query.stop()
        return query
