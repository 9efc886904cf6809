"""Polars, which reads the log through delta-rs. It is given the reads of whole rows."""

from __future__ import annotations

from pathlib import Path

import polars as pl
from deltalake import DeltaTable

from bench.engines.driver import Totals, totals_in_files, totals_in_memory
from bench.operations import Export, Read


class Driver:
    def __init__(self, table: Path) -> None:
        self._path = table
        pl.sql("SELECT 1").collect()

    def read(self, operation: Read) -> Totals:
        rows = pl.scan_delta(DeltaTable(self._path))
        if not isinstance(operation, Export):
            in_memory = rows.collect().to_arrow(compat_level=pl.CompatLevel.newest())
            return totals_in_memory(operation, in_memory)
        rows = rows.filter(pl.sql_expr(operation.condition)).select(operation.columns)
        (rows.sink_csv if operation.format == "csv" else rows.sink_ndjson)("rows")
        return totals_in_files(operation, "rows", operation.format)
