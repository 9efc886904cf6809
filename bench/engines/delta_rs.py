from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet as pq
from deltalake import DeltaTable, QueryBuilder, WriterProperties, write_deltalake
from deltalake.exceptions import CommitFailedError
from deltalake.table import TableMerger

from bench.engines.driver import Write, equal_keys
from bench.operations import Append, ApplyChanges, Delete, Load, Optimize, Update, Upsert

# Its OPTIMIZE would switch to zstd, which is slower and which the other engines do not use.
SNAPPY = WriterProperties(compression="SNAPPY")


def _latest_changes(changes: Any, keys: list[str]) -> Any:
    ordered = changes.take(pc.sort_indices(changes["seq"]))
    numbered = ordered.select(keys).append_column("row", pa.arange(0, len(ordered)))
    return ordered.take(numbered.group_by(keys).aggregate([("row", "max")])["row_max"])


def _read_text(load: Load, schema: Any) -> Any:
    """Reads the whole file on all cores, which is faster than streaming it."""
    if load.format == "json":
        typed = pyarrow.json.ParseOptions(explicit_schema=_as_json(schema))
        return pyarrow.json.read_json(load.source, parse_options=typed).cast(schema)
    options = pyarrow.csv.ConvertOptions(
        column_types=schema,
        strings_can_be_null=True,
        include_columns=schema.names,
        include_missing_columns=True,
    )
    return pyarrow.csv.read_csv(load.source, convert_options=options)


def _as_json(schema: Any) -> Any:
    """pyarrow reads a date in JSON only as a timestamp."""
    return pa.schema(
        field.with_type(pa.timestamp("s")) if field.type == pa.date32() else field
        for field in schema
    )


def _rows(stream: Any) -> list[Sequence[object]]:
    table = pa.RecordBatchReader.from_stream(stream).read_all()
    return [list(row.values()) for row in table.to_pylist()]


class Driver:
    def __init__(self, table: Path | str) -> None:
        self._path = table
        _rows(QueryBuilder().execute("SELECT 1"))

    @cached_property
    def _table(self) -> DeltaTable:
        return DeltaTable(self._path)

    def write(self, operation: Write) -> None:
        match operation:
            case Upsert(source, keys):
                self.commit_rows(pq.ParquetFile(source).read(), keys)
            case ApplyChanges(source, keys, columns):
                values = {name: f"s.{name}" for name in columns}
                merge = self._merge(_latest_changes(pq.ParquetFile(source).read(), keys), keys)
                merge = merge.when_matched_delete("s.op = 'D'").when_matched_update(values)
                merge.when_not_matched_insert(values, "s.op != 'D'").execute()
            case Delete(condition):
                self._table.delete(condition)
            case Update(assignments, condition):
                self._table.update(assignments, predicate=condition)
            case Append(source):
                file = pq.ParquetFile(source)
                batches = pa.RecordBatchReader.from_batches(file.schema_arrow, file.iter_batches())
                self.commit_rows(batches, None)
            case Load():
                self.commit_rows(_read_text(operation, pa.schema(self._table.schema())), None)
            case Optimize([]):
                self._table.optimize.compact(target_size=1 << 30, writer_properties=SNAPPY)
            case Optimize(columns):
                self._table.optimize.z_order(columns, target_size=1 << 30, writer_properties=SNAPPY)

    def read_changes(self, first_version: int) -> Any:
        return pa.RecordBatchReader.from_stream(self._table.load_cdf(first_version)).read_all()

    def commit_rows(self, rows: Any, keys: list[str] | None) -> None:
        if keys is None:
            write_deltalake(self._table, rows, mode="append")
        else:
            self._upsert(rows, keys)

    def query(self, text: str) -> Iterable[Sequence[object]]:
        return _rows(QueryBuilder().register("t", self._table).execute(text.format(table="t")))

    def _upsert(self, rows: Any, keys: list[str]) -> None:
        """Tries again after each conflict, as its users must."""
        while True:
            version = self._table.version()
            merge = self._merge(rows, keys).when_matched_update_all().when_not_matched_insert_all()
            try:
                merge.execute()
                return
            except CommitFailedError:
                self._table.update_incremental()
                # It refuses a table feature with the same error.
                if self._table.version() == version:
                    raise

    def _merge(self, rows: Any, keys: list[str]) -> TableMerger:
        # Only a source that is not streamed lets it skip files.
        return self._table.merge(rows, equal_keys(keys), "s", "t", streamed_exec=False)
