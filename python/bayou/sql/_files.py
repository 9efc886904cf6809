"""Exports a DataFrame to a local folder of plain Parquet, JSON or CSV files.

The files are written beside the folder and then moved, so a failure leaves it as it was.
"""

from __future__ import annotations

import itertools
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from bayou.errors import AnalysisException, unsupported
from bayou.sql import functions
from bayou.sql._text import quote_name
from bayou.sql.column import Column, as_column

if TYPE_CHECKING:
    from bayou.sql.dataframe import DataFrame

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Layout:
    format: str
    partition_by: Sequence[str]
    options: Mapping[str, str]


def write(frame: DataFrame, path: str, layout: Layout, mode: str) -> None:
    if layout.format not in ("parquet", "json", "csv"):
        raise unsupported(f"the format {layout.format}", "It writes delta, parquet, json and csv.")
    if not path.startswith(("/", "file:/")):
        raise unsupported(f"writing {layout.format} files to {path}", "Use a local path.")

    folder = Path("/" + path.removeprefix("file:").lstrip("/")).resolve()
    if folder.exists() and mode == "Ignore":
        return
    if folder.exists() and mode == "ErrorIfExists":
        message = f"{folder} exists already. Use mode('overwrite') or mode('append')."
        raise AnalysisException("PATH_ALREADY_EXISTS", message)
    around = (parent / "_delta_log" for parent in [folder, *folder.parents])
    inside = folder.rglob("_delta_log") if mode == "Overwrite" else ()
    if log := next((log for log in itertools.chain(around, inside) if log.is_dir()), None):
        message = f"Plain files would damage the Delta table {log.parent}. Use format('delta')."
        raise AnalysisException("DELTA_INVALID_FORMAT", message)

    staging = folder.with_name(f".{folder.name}-{uuid.uuid4().hex}")
    (staging / "new").mkdir(parents=True)
    try:
        _write_files(frame, staging / "new", layout)
        if mode == "Overwrite" and folder.exists():
            folder.rename(staging / "old")
        _move_files(staging / "new", folder)
    finally:
        shutil.rmtree(staging)


def _move_files(source: Path, target: Path) -> None:
    if not target.exists():
        source.rename(target)
        return
    for entry in source.iterdir():
        _move_files(entry, target / entry.name)


def _write_files(frame: DataFrame, folder: Path, layout: Layout) -> None:
    options = {key.lower(): value for key, value in layout.options.items()}
    partitions = frame.select([quote_name(n) for n in layout.partition_by] or "*").columns
    partitions = partitions if layout.partition_by else []
    dynamic = options.pop("partitionoverwritemode", None) or frame.sparkSession.conf.get(
        "spark.sql.sources.partitionOverwriteMode", "static"
    )
    if partitions and dynamic.lower() == "dynamic":
        raise unsupported("dynamic partition overwrite of plain files", "Use a Delta table.")

    values = [as_column(quote_name(name)) for name in frame.columns if name not in partitions]
    keys = [as_column(quote_name(name)).cast("string") for name in partitions]
    compression = options.pop("compression", "snappy" if layout.format == "parquet" else "none")
    header = None
    if layout.format != "parquet":
        if compression.lower() not in ("none", "uncompressed"):
            raise unsupported(f"compressed {layout.format} files")
        if options.pop("header", "false").lower() == "true" and layout.format == "csv":
            names = [functions.lit(name) for name in frame.select(values).columns]
            header = (
                frame.sparkSession.range(1).select(_line(names, "csv", options)).collect()[0][0]
            )
        values = [_line(values, layout.format, options)]

    rows = frame.select(*keys, *values)
    ordered = rows.orderBy([rows[index] for index in range(len(keys))]) if keys else rows
    name = f"part-00000-{uuid.uuid4()}-c000.{layout.format}"
    for key, group in itertools.groupby(_runs(ordered, len(keys)), key=lambda run: run[0]):
        target = folder.joinpath(*map(_partition_folder, partitions, key), name)
        target.parent.mkdir(parents=True, exist_ok=True)
        batches = (batch for _, batch in group)
        if layout.format == "parquet":
            _write_parquet(target, batches, compression)
        else:
            _write_lines(target, batches, header)


def _line(values: Sequence[Column], format_name: str, options: Mapping[str, str]) -> Column:
    spell = functions.to_json if format_name == "json" else functions.to_csv
    return spell(functions.struct(*values), options)


def _partition_folder(name: str, value: str | None) -> str:
    return f"{quote(name, safe=' ')}={quote(value, safe=' ') if value else _NULL_PARTITION}"


def _runs(rows: DataFrame, keys: int) -> Iterator[tuple[tuple[str | None, ...], Any]]:
    """Yields each stretch of rows that agree in their first `keys` columns, without those."""
    if not keys:
        yield (), rows.limit(0).toArrow()  # Even no rows make a file, which keeps the schema.
    for batch in rows.toArrowBatches():
        values = batch.select(range(keys, batch.num_columns))
        if not keys:
            yield (), values
        start = 0
        columns = (column.to_pylist() for column in batch.columns[:keys])
        for key, run in itertools.groupby(zip(*columns, strict=True)):
            size = sum(1 for _ in run)
            yield key, values.slice(start, size)
            start += size


def _write_parquet(target: Path, batches: Iterator[Any], compression: str) -> None:
    import pyarrow.parquet

    first = next(batches)
    codec = "none" if compression.lower() == "uncompressed" else compression
    with pyarrow.parquet.ParquetWriter(target, first.schema, compression=codec) as writer:
        for batch in itertools.chain([first], batches):
            if len(batch):
                writer.write(batch)


def _write_lines(target: Path, batches: Iterator[Any], header: str | None) -> None:
    with target.open("a", encoding="utf-8", newline="") as file:
        if header is not None:
            file.write(f"{header}\n")
        for batch in batches:
            file.writelines(f"{line}\n" for line in batch.column(0).to_pylist())
