"""Sums a hash of every row of a table, so that neither order nor layout matters.

delta-rs reads the log and the deletion vectors, and Polars reads and hashes the files.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlparse

import numpy as np
import polars as pl
import pyarrow as pa
from deltalake import DeltaTable
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]


class Checksum(NamedTuple):
    rows: int
    total: int


def _local_path(uri: str) -> str:
    return unquote(urlparse(uri).path)


def _live_rows(table: DeltaTable) -> dict[Path, NDArray[np.bool_]]:
    """Returns which rows are kept, for each file that has a deletion vector."""
    if "deletionVectors" not in (table.protocol().reader_features or []):
        return {}
    vectors = pa.table(table.deletion_vectors())
    return {
        Path(_local_path(uri.as_py())): kept.values.to_numpy(zero_copy_only=False)
        for uri, kept in zip(vectors["filepath"], vectors["selection_vector"], strict=True)
    }


def _hash_rows(file: Path, schema: pl.Schema, partition: dict[str, Any]) -> Hashes:
    rows = pl.read_parquet(file, glob=False, hive_partitioning=False)
    # A column that is newer than the file is NULL.
    constants = dict.fromkeys(schema.keys() - set(rows.columns)) | partition
    rows = rows.with_columns(pl.lit(value).alias(name) for name, value in constants.items())
    return (
        rows.select(pl.col(name).cast(kind) for name, kind in schema.items()).hash_rows().to_numpy()
    )


class Checksums:
    """Checks copies of one pristine table, whose own files it reads only once."""

    def __init__(self, pristine: Path) -> None:
        self._pristine = pristine
        self._known: dict[str, Hashes] = {}

    def of(self, folder: Path) -> Checksum:
        table = DeltaTable(folder)
        schema = pl.DataFrame(pa.schema(table.schema().to_arrow()).empty_table()).schema
        live = _live_rows(table)

        rows = total = 0
        for action in pa.table(table.get_add_actions()).to_pylist():
            path = _local_path(action["path"])
            hashes = self._known.get(path)
            if hashes is None:
                hashes = _hash_rows(folder / path, schema, action.get("partition") or {})
                if (self._pristine / path).exists():
                    self._known[path] = hashes
            if (kept := live.pop(folder / path, None)) is not None:
                hashes = hashes[np.pad(kept, (0, len(hashes) - len(kept)), constant_values=True)]
            rows += len(hashes)
            total += int(hashes.sum())
        assert not live, f"deletion vectors for files that the table lacks: {list(live)}"
        return Checksum(rows, total % 2**64)
