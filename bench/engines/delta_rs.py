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
from deltalake import (
    CommitProperties,
    DeltaTable,
    Field,
    QueryBuilder,
    Transaction,
    WriterProperties,
    convert_to_deltalake,
    write_deltalake,
)
from deltalake.exceptions import CommitFailedError
from deltalake.schema import PrimitiveType, Schema
from deltalake.table import TableMerger

from bench import operations as op
from bench.engines.driver import Totals, equal_keys, totals_in_memory

# Its OPTIMIZE would switch to zstd, which is slower and which the other engines do not use.
SNAPPY = WriterProperties(compression="SNAPPY")


def _latest_changes(changes: Any, keys: list[str]) -> Any:
    ordered = changes.take(pc.sort_indices(changes["seq"]))
    numbered = ordered.select(keys).append_column("row", pa.arange(0, len(ordered)))
    return ordered.take(numbered.group_by(keys).aggregate([("row", "max")])["row_max"])


def _read_text(load: op.Load, schema: Any) -> Any:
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


def _batches(source: Path) -> Any:
    file = pq.ParquetFile(source)
    return pa.RecordBatchReader.from_batches(file.schema_arrow, file.iter_batches())


def _read_all(stream: Any) -> Any:
    return pa.RecordBatchReader.from_stream(stream).read_all()


def _rows(stream: Any) -> list[Sequence[object]]:
    return [list(row.values()) for row in _read_all(stream).to_pylist()]


def _text_field(name: str) -> Field:
    return Field(name, PrimitiveType("string"))


class Driver:
    def __init__(self, table: Path | str) -> None:
        self._path = table
        _rows(QueryBuilder().execute("SELECT 1"))

    @cached_property
    def _table(self) -> DeltaTable:
        return DeltaTable(self._path)

    def write(self, operation: op.Write) -> None:
        match operation:
            case op.Upsert(source, keys):
                self.commit_rows(pq.ParquetFile(source).read(), keys)
            case op.InsertAbsent(source, keys):
                merge = self._merge(pq.ParquetFile(source).read(), keys)
                merge.when_not_matched_insert_all().execute()
            case op.ApplyChanges(source, keys, columns):
                values = {name: f"s.{name}" for name in columns}
                merge = self._merge(_latest_changes(pq.ParquetFile(source).read(), keys), keys)
                merge = merge.when_matched_delete("s.op = 'D'").when_matched_update(values)
                merge.when_not_matched_insert(values, "s.op != 'D'").execute()
            case op.Delete(condition):
                self._table.delete(condition)
            case op.Truncate():
                self._table.delete()
            case op.Update(assignments, condition):
                self._table.update(assignments, predicate=condition)
            case op.CreateAs(source):
                write_deltalake(self._path, _batches(source))
            case op.Append(source):
                self.commit_rows(_batches(source), None)
            case op.Overwrite(source, where):
                write_deltalake(self._table, _batches(source), mode="overwrite", predicate=where)
            case op.Load():
                self.commit_rows(_read_text(operation, pa.schema(self._table.schema())), None)
            case op.Stream(source):
                # It has no streams, but can commit the source's version with the rows.
                table = DeltaTable(source)
                offset = CommitProperties(app_transactions=[Transaction("bench", table.version())])
                write_deltalake(self._path, table.scan(), commit_properties=offset)
            case _:
                self._maintain(operation)

    def _maintain(self, operation: op.Write) -> None:
        match operation:
            case op.Optimize([]):
                self._table.optimize.compact(target_size=1 << 30, writer_properties=SNAPPY)
            case op.Optimize(columns):
                self._table.optimize.z_order(columns, target_size=1 << 30, writer_properties=SNAPPY)
            case op.Purge():
                self._table.optimize.compact(max_deleted_rows_ratio=0, writer_properties=SNAPPY)
            case op.Vacuum():
                self._table.vacuum(dry_run=False)
            case op.Restore(version):
                self._table.restore(version)
            case op.AddColumn(name):
                self._table.alter.add_columns(_text_field(name))
            case op.AddConstraint(name, condition):
                self._table.alter.add_constraint({name: condition})
            case op.Convert(names):
                partitions = Schema([_text_field(name) for name in names]) if names else None
                convert_to_deltalake(self._path, partition_by=partitions, partition_strategy="hive")
            case _:
                raise NotImplementedError(operation)

    def read(self, operation: op.Read) -> Totals:
        match operation:
            case op.ReadAll():
                return totals_in_memory(operation, _read_all(self._table.scan()))
            case op.ReadChanges(first_version):
                return totals_in_memory(operation, _read_all(self._table.load_cdf(first_version)))
            case op.History():
                commits = list(DeltaTable(self._path, without_files=True).history())
                return lambda: [len(commits), sum(commit["version"] for commit in commits)]
            case op.Describe():
                files = _read_all(self._table.get_add_actions())
                rows, size = (pc.sum(files[name]) for name in ("num_records", "size_bytes"))
                return lambda: [1, rows, len(files), size]
        raise NotImplementedError(operation)

    def commit_rows(self, rows: Any, keys: list[str] | None) -> None:
        if keys is None:
            write_deltalake(self._table, rows, mode="append")
        else:
            self._upsert(rows, keys)

    def query(self, query: op.Query) -> Iterable[Sequence[object]]:
        table = DeltaTable(self._path, query.version)
        return _rows(QueryBuilder().register("t", table).execute(query.text.format(table="t")))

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
