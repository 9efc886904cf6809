"""Exports a DataFrame to a local folder of plain Parquet, JSON or CSV files.

The files are written beside the folder and then moved, so a failure leaves it as it was.
"""

from __future__ import annotations

import itertools
import re
import shutil
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bayou.errors import AnalysisException, unsupported
from bayou.sql import functions
from bayou.sql._text import quote_name
from bayou.sql.column import Column, as_column

if TYPE_CHECKING:
    from bayou.sql.dataframe import DataFrame

# The columns to compute, and what writes batches of them to a file.
Writer = tuple[list[Column], Callable[[Path, Iterator[Any]], None]]

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
# What Spark escapes in a folder's name. It would misread the escape of a character beyond ASCII.
_ESCAPED = re.compile(r"""[\x00-\x1f\x7f"#%'*/:=?\\{\[\]^]""")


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
    partitions = [frame.select(quote_name(name)).columns[0] for name in layout.partition_by]
    setting = frame.sparkSession.conf.get("spark.sql.sources.partitionOverwriteMode")
    if options.pop("partitionoverwritemode", setting).lower() == "dynamic" and partitions:
        raise unsupported("dynamic partition overwrite of plain files", "Use a Delta table.")

    partitioned = {name.lower() for name in partitions}
    names = [name for name in frame.columns if name.lower() not in partitioned]
    if len(set(map(str.lower, names))) < len(names):
        raise AnalysisException("COLUMN_ALREADY_EXISTS", f"Names repeat in {names}.")
    if layout.format == "parquet":
        values, write_file = _parquet_writer(names, options)
    else:
        values, write_file = _text_writer(frame, names, layout.format, options)

    keys = [as_column(quote_name(name)).cast("string") for name in partitions]
    rows = frame.select(*keys, *values)
    ordered = rows.orderBy(*range(1, len(keys) + 1)) if keys else rows
    for key, runs in itertools.groupby(_runs(ordered, len(keys)), key=lambda run: run[0]):
        parent = folder.joinpath(*map(_partition_folder, partitions, key))
        parent.mkdir(parents=True, exist_ok=True)
        file = parent / f"part-00000-{uuid.uuid4()}-c000.{layout.format}"
        write_file(file, (batch for _, batch in runs))


def _partition_folder(name: str, value: str | None) -> str:
    parts = name, value or _NULL_PARTITION
    return "=".join(_ESCAPED.sub(lambda c: f"%{ord(c[0]):02X}", part) for part in parts)


def _runs(rows: DataFrame, keys: int) -> Iterator[tuple[tuple[str | None, ...], Any]]:
    """Yields each stretch of rows that agree in their first `keys` columns, without those."""
    if not keys:
        yield (), rows.limit(0).toArrow()  # Even no rows make a file, which keeps the schema.
    for batch in rows.toArrowBatches():
        values = batch.select(range(keys, batch.num_columns))
        if not keys:
            yield (), values
            continue
        start = 0
        columns = (column.to_pylist() for column in batch.columns[:keys])
        for key, run in itertools.groupby(zip(*columns, strict=True)):
            size = sum(1 for _ in run)
            yield key, values.slice(start, size)
            start += size


def _parquet_writer(names: Sequence[str], options: Mapping[str, str]) -> Writer:
    import pyarrow.parquet

    codec = options.get("compression", "snappy").lower().replace("uncompressed", "none")

    def write_file(file: Path, batches: Iterator[Any]) -> None:
        first = next(batches)
        with pyarrow.parquet.ParquetWriter(file, first.schema, compression=codec) as writer:
            for batch in filter(len, itertools.chain([first], batches)):
                writer.write(batch)

    return [as_column(quote_name(name)) for name in names], write_file


def _text_writer(
    frame: DataFrame, names: Sequence[str], format_name: str, options: dict[str, str]
) -> Writer:
    """The engine spells each row as a line."""
    if options.pop("compression", "none").lower() not in ("none", "uncompressed"):
        raise unsupported(f"compressed {format_name} files")
    if options.pop("encoding", "utf8").lower().replace("-", "") != "utf8":
        raise unsupported(f"writing {format_name} files in any encoding but UTF-8")
    spell = functions.to_json if format_name == "json" else functions.to_csv
    header = ""
    if options.pop("header", "false").lower() == "true" and format_name == "csv":
        titles = spell(functions.struct(*map(functions.lit, names)), options)
        header = frame.sparkSession.range(1).select(titles).collect()[0][0] + "\n"

    def write_file(file: Path, batches: Iterator[Any]) -> None:
        with file.open("wb") as out:
            out.write(header.encode())
            out.writelines(_bytes_of(batch.column(0)) for batch in filter(len, batches))

    line = spell(functions.struct(*map(quote_name, names)), options)
    return [functions.concat(line, functions.lit("\n"))], write_file


def _bytes_of(strings: Any) -> Any:
    """The strings of an Arrow array lie end to end in its last buffer."""
    _, offsets, text = strings.buffers()
    ends = memoryview(offsets).cast("i")
    return text[ends[strings.offset] : ends[strings.offset + len(strings)]]
