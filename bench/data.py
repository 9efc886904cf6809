"""Generates tables and sources on first use, into the cache outside the checkout."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import toolchain
from deltalake import DeltaTable, WriterProperties, write_deltalake
from deltalake.transaction import AddAction

from bench import processes
from bench.operations import Append, Statement
from bench.rows import Numbers, make_rows
from bench.shapes import Shape

# Raise this whenever the generated data changes, so that no cached copy is used.
DATA_VERSION = 1
ROWS_PER_CHUNK = 1_000_000
COMMITS_AFTER_CHECKPOINT = 100
KEYS_PER_LOGGED_FILE = 100


def link_tree(source: Path, target: Path) -> None:
    """Copies a table by hard links. Delta's files never change, apart from _last_checkpoint."""

    def link(old: str, new: str) -> None:
        (shutil.copyfile if old.endswith("_last_checkpoint") else os.link)(old, new)

    shutil.copytree(source, target, copy_function=link)


@contextmanager
def copy_of(pristine: Path) -> Iterator[Path]:
    # Hard links need the copy to be on the file system of the cache.
    with tempfile.TemporaryDirectory(prefix="run-", dir=toolchain.cache_root() / "bench") as folder:
        table = Path(folder).resolve() / "table"
        link_tree(pristine, table)
        yield table


def chunks(numbers: Numbers) -> Iterator[Numbers]:
    for start in range(0, len(numbers), ROWS_PER_CHUNK):
        yield numbers[start : start + ROWS_PER_CHUNK]


def _cached(name: str, recipe: object, make: Callable[[Path], None]) -> Path:
    folder = toolchain.cached(f"bench/{name}", [DATA_VERSION, recipe], lambda f: make(f / "data"))
    return folder / "data"


def empty_folder() -> Path:
    return _cached("empty", None, Path.mkdir)


@dataclass(frozen=True)
class Dataset:
    """A table of some shape and size, with the sources that go with it."""

    shape: Shape
    rows: int

    @property
    def name(self) -> str:
        return f"{self.shape.name}-{self.rows}"

    @property
    def columns(self) -> list[str]:
        return list(make_rows(self.shape, np.arange(1)).column_names)

    @property
    def flat_columns(self) -> list[str]:
        schema = make_rows(self.shape, np.arange(1)).schema
        return [field.name for field in schema if not pa.types.is_nested(field.type)]

    @property
    def version(self) -> int:
        """Of the table without deletion vectors."""
        return DeltaTable(self.table(vectors=False)).version()

    def table(self, vectors: bool) -> Path:
        """Returns the pristine table, with or without delta.enableDeletionVectors."""
        if vectors:
            return _cached(f"{self.name}-vectors", asdict(self), self._enable_vectors)
        return _cached(self.name, asdict(self), self._write_table)

    def table_after(self, vectors: bool, name: str, statements: list[str]) -> Path:
        """Returns the table after bayou has run `statements`, which name it as {table}."""

        def change(folder: Path) -> None:
            link_tree(self.table(vectors), folder)
            for statement in statements:
                processes.measure("bayou", folder, Statement(statement))

        return _cached(f"{self.name}-{name}", [asdict(self), vectors, statements], change)

    def plain_files(self) -> Path:
        """Returns the table's folder without its log."""

        def link(folder: Path) -> None:
            link_tree(self.table(vectors=False), folder)
            shutil.rmtree(folder / "_delta_log")

        return _cached(f"{self.name}-plain", asdict(self), link)

    def source(self, name: str, make: Callable[[], Iterable[Any]]) -> Path:
        """Returns a Parquet file of the Arrow tables that `make` yields."""

        def write(folder: Path) -> None:
            folder.mkdir()
            tables = iter(make())
            first = next(tables)
            with pq.ParquetWriter(folder / "source.parquet", first.schema) as writer:
                writer.write_table(first)
                for table in tables:
                    writer.write_table(table)

        return _cached(f"{self.name}-{name}", asdict(self), write) / "source.parquet"

    def text_source(self, suffix: str, make: Callable[[], Iterable[Any]]) -> Path:
        """Returns a CSV or JSON file of the Arrow tables that `make` yields."""

        def write(folder: Path) -> None:
            folder.mkdir()
            with (folder / f"source.{suffix}").open("wb") as file:
                for index, table in enumerate(make()):
                    if suffix == "csv":
                        options = pyarrow.csv.WriteOptions(include_header=index == 0)
                        pyarrow.csv.write_csv(table, file, options)
                    else:
                        polars.DataFrame(table).write_ndjson(file)

        return _cached(f"{self.name}-{suffix}", asdict(self), write) / f"source.{suffix}"

    def _write_table(self, folder: Path) -> None:
        shape = self.shape
        schema = make_rows(shape, np.arange(1)).schema
        DeltaTable.create(folder, schema, partition_by=list(shape.partition_by))
        parts = np.array_split(np.arange(self.rows), min(shape.appends, self.rows))
        if shape.writer == "delta-rs":
            for numbers in parts:
                self._append_with_delta_rs(folder, numbers)
            return

        # The other writers get all rows at once, and lay them out in their own way.
        with tempfile.TemporaryDirectory(dir=folder.parent) as staged:
            for index, numbers in enumerate(parts):
                pq.write_table(make_rows(shape, numbers), f"{staged}/{index:05}.parquet")
            processes.measure(shape.writer, folder, Append(Path(staged)))

    def _append_with_delta_rs(self, folder: Path, numbers: Numbers) -> None:
        rows = pa.concat_tables(make_rows(self.shape, chunk) for chunk in chunks(numbers))
        zstd = WriterProperties(compression="ZSTD") if self.shape.codec == "ZSTD" else None
        write_deltalake(folder, rows, mode="append", writer_properties=zstd)

    def _enable_vectors(self, folder: Path) -> None:
        link_tree(self.table(vectors=False), folder)
        DeltaTable(folder).alter.set_table_properties({"delta.enableDeletionVectors": "true"})


def _logged_file(index: int, size: int) -> AddAction:
    first = index * KEYS_PER_LOGGED_FILE
    statistics = {
        "numRecords": KEYS_PER_LOGGED_FILE,
        "minValues": {"id": first, "value": first},
        "maxValues": dict.fromkeys(["id", "value"], first + KEYS_PER_LOGGED_FILE - 1),
        "nullCount": {"id": 0, "value": 0},
    }
    return AddAction(f"part-{index:08}.parquet", size, {}, 0, True, json.dumps(statistics))


def long_log_table(files: int, key: int) -> Path:
    """Returns a table whose log names that many files. Only the one that holds `key` is on disk."""

    def write(folder: Path) -> None:
        index = key // KEYS_PER_LOGGED_FILE
        keys = np.arange(KEYS_PER_LOGGED_FILE) + index * KEYS_PER_LOGGED_FILE
        rows = pa.table({"id": keys, "value": keys})
        no_more_checkpoints = {"delta.checkpointInterval": "1000"}
        table = DeltaTable.create(folder, rows.schema, configuration=no_more_checkpoints)
        present = folder / _logged_file(index, 0).path
        pq.write_table(rows, present)

        size = present.stat().st_size
        actions: list[Any] = [_logged_file(index, size) for index in range(files)]
        table.create_write_transaction(actions[:-COMMITS_AFTER_CHECKPOINT], "append", rows.schema)
        table.update_incremental()
        table.create_checkpoint()
        for action in actions[-COMMITS_AFTER_CHECKPOINT:]:
            table.create_write_transaction([action], "append", rows.schema)
            table.update_incremental()

    return _cached(f"long-log-{files}", key, write)
