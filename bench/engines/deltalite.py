from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from deltalite import DeltaLiteTable

from bench.operations import Upsert, Write


class Driver:
    """It can only upsert, and is given nothing else."""

    def __init__(self, table: Path) -> None:
        self._path = table

    @cached_property
    def _table(self) -> Any:
        return DeltaLiteTable.open(str(self._path))

    def write(self, operation: Write) -> None:
        assert isinstance(operation, Upsert)
        self.commit_rows(pq.ParquetFile(operation.source).read(), operation.keys)

    def commit_rows(self, rows: Any, keys: list[str] | None) -> None:
        partition = next(iter(self._table.partition_columns()), None)
        self._table.upsert(rows, keys, partition, max_source_bytes=0)
