"""The operations as SQL: Spark's where it has a statement, and otherwise bayou's own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from bench import operations as op
from bench.engines.driver import equal_keys


def delta(table: Path | str) -> str:
    return f"delta.`{table}`"


def parquet(source: Path) -> str:
    return f"parquet.`{source}`"


def upsert(table: str, source: str, keys: Sequence[str]) -> str:
    return (
        f"MERGE INTO {table} t USING {source} s ON {equal_keys(keys)} "
        "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
    )


def _apply_changes(table: str, source: str, operation: op.ApplyChanges) -> str:
    keys, columns = ", ".join(operation.keys), operation.columns
    if not operation.as_merge:
        return (
            f"APPLY CHANGES INTO {table} FROM {source} KEYS ({keys}) "
            "APPLY AS DELETE WHEN op = 'D' SEQUENCE BY seq COLUMNS * EXCEPT (seq, op)"
        )
    newest = f"row_number() OVER (PARTITION BY {keys} ORDER BY seq DESC) AS newest"
    ranked = f"(SELECT *, {newest} FROM {source}) ranked"
    return (
        f"MERGE INTO {table} t "
        f"USING (SELECT {', '.join(columns)}, op FROM {ranked} WHERE newest = 1) s "
        f"ON {equal_keys(operation.keys)} "
        "WHEN MATCHED AND s.op = 'D' THEN DELETE "
        f"WHEN MATCHED THEN UPDATE SET {', '.join(f'{name} = s.{name}' for name in columns)} "
        f"WHEN NOT MATCHED AND s.op != 'D' THEN INSERT ({', '.join(columns)}) "
        f"VALUES ({', '.join(f's.{name}' for name in columns)})"
    )


def write(operation: op.Write, table: str, named: Callable[[Path], str] = parquet) -> str:
    """`named` gives the name by which the engine knows a Parquet file."""
    match operation:
        case op.Statement(text):
            return text.format(table=table)
        case op.Upsert(source, keys):
            return upsert(table, named(source), keys)
        case op.InsertAbsent(source, keys):
            absent = f"IF NOT EXISTS ({', '.join(keys)})"
            return f"INSERT INTO {table} {absent} SELECT * FROM {named(source)}"
        case op.ApplyChanges(source):
            return _apply_changes(table, named(source), operation)
        case op.Delete(condition):
            return f"DELETE FROM {table} WHERE {condition}"
        case op.Truncate():
            return f"TRUNCATE TABLE {table}"
        case op.Update(assignments, condition):
            changes = ", ".join(f"{name} = {value}" for name, value in assignments.items())
            return f"UPDATE {table} SET {changes} WHERE {condition}"
        case op.CreateAs(source):
            return f"CREATE TABLE {table} USING DELTA AS SELECT * FROM {named(source)}"
        case op.Append(source):
            return f"INSERT INTO {table} BY NAME SELECT * FROM {named(source)}"
        case op.Overwrite(source, None):
            return f"INSERT OVERWRITE {table} SELECT * FROM {named(source)}"
        case op.Overwrite(source, condition):
            return f"INSERT INTO {table} REPLACE WHERE {condition} SELECT * FROM {named(source)}"
        case op.Load(source):
            return f"COPY INTO {table} FROM '{source}' FILEFORMAT = {operation.format}"
    return _maintenance(operation, table)


def _maintenance(operation: op.Write, table: str) -> str:
    match operation:
        case op.Optimize([]):
            return f"OPTIMIZE {table}"
        case op.Optimize(columns):
            return f"OPTIMIZE {table} ZORDER BY ({', '.join(columns)})"
        case op.Purge():
            return f"REORG TABLE {table} APPLY (PURGE)"
        case op.Vacuum():
            return f"VACUUM {table}"
        case op.Restore(version):
            return f"RESTORE TABLE {table} TO VERSION AS OF {version}"
        case op.AddColumn(name):
            return f"ALTER TABLE {table} ADD COLUMNS ({name} STRING)"
        case op.AddConstraint(name, condition):
            return f"ALTER TABLE {table} ADD CONSTRAINT {name} CHECK ({condition})"
        case op.Convert(partition_by):
            typed = ", ".join(f"{name} STRING" for name in partition_by)
            partitions = f"PARTITIONED BY ({typed})" if typed else ""
            return f"CONVERT TO DELTA parquet{table.removeprefix('delta')} {partitions}"
        case op.Clone(source, deep):
            return f"CREATE TABLE {table} {'DEEP' if deep else 'SHALLOW'} CLONE {delta(source)}"
    raise NotImplementedError(operation)


def read(operation: op.Read, table: str) -> str:
    match operation:
        case op.ReadAll():
            return f"SELECT * FROM {table}"
        case op.Export(_, columns, condition):
            return f"SELECT {', '.join(columns)} FROM {table} WHERE {condition}"
        case op.ReadChanges(first_version):
            return f"SELECT * FROM table_changes('{table}', {first_version})"
        case op.Diff(version):
            return f"SELECT * FROM table_diff('{table}', {version})"
        case op.History():
            return f"DESCRIBE HISTORY {table}"
        case op.Describe():
            return f"SELECT * FROM table_health('{table}')"
        case op.Check():
            return f"CHECK TABLE {table} WITH STATISTICS"
        case op.DryRun(statement):
            return write(statement, table)
    raise NotImplementedError(operation)


def query(operation: op.Query, table: str) -> str:
    if operation.version is not None:
        table += f" VERSION AS OF {operation.version}"
    return operation.text.format(table=table)
