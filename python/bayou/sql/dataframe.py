"""A lazy table. Mirrors `pyspark.sql.dataframe`.

Each method checks its step at once, and runs nothing. An action reads the tables as they are then.
"""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import accumulate, pairwise
from operator import and_
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, overload

from bayou._absent import absent
from bayou.context import StorageLevel
from bayou.errors import IllegalArgumentException, unsupported
from bayou.sql import _joins, _statistics, _steps, _structs
from bayou.sql._actions import Actions
from bayou.sql._plan import Plan, read_source
from bayou.sql._scope import Bound, Scope, Star, names_in
from bayou.sql._text import literal, quote_name, split_name
from bayou.sql._with_columns import replace_columns
from bayou.sql.column import Column, ColumnOrName, as_column, as_expression, flatten
from bayou.sql.group import GroupedData
from bayou.sql.merge import FrameMergeBuilder, MergeIntoWriter
from bayou.sql.na import DataFrameNaFunctions
from bayou.sql.stat import DataFrameStatFunctions
from bayou.sql.writer import DataFrameWriter, DataFrameWriterV2

if TYPE_CHECKING:
    from bayou.sql.session import SparkSession
    from bayou.sql.streaming import DataStreamWriter
    from bayou.sql.types import StructType

Columns = ColumnOrName | Sequence[ColumnOrName]
Keys = ColumnOrName | int | Sequence[ColumnOrName | int]
Arguments = ParamSpec("Arguments")

# The engine calls these deterministic, since each is a constant within one statement.
_CLOCKS = ("current_timestamp", "localtimestamp", "now")


class DataFrame(Actions):
    def __init__(self, session: SparkSession, plan: Plan, table: str | None = None) -> None:
        super().__init__(session, plan)
        # The table's name in SQL, if this is the whole of a table's newest version.
        self._table = table
        self.is_cached = False

    @cached_property
    def schema(self) -> StructType:
        """A whole table's columns also have their comments."""
        schema = super().schema
        if self._table is not None:
            described = self._plan.engine.ask(f"DESCRIBE TABLE {self._table}")
            for field, row in zip(schema, described, strict=False):
                if row.comment is not None and row.col_name == field.name:
                    field.metadata["comment"] = row.comment
        return schema

    def _then(self, plan: Plan) -> DataFrame:
        return DataFrame(self.sparkSession, plan)

    def _reloaded(self) -> DataFrame:
        """Returns the table with its present columns. Those that remain keep their identity."""
        assert self._table is not None
        qualifier = self._plan.attributes[0].qualifier
        plan = read_source(self._plan.engine, self._table, qualifier)
        before = {attribute.name: attribute for attribute in self._plan.attributes}
        if [(a.name, a.type) for a in plan.attributes] == [(n, a.type) for n, a in before.items()]:
            return DataFrame(self.sparkSession, self._plan, self._table)
        kept = tuple(replace(a, id=before.get(a.name, a).id) for a in plan.attributes)
        return DataFrame(self.sparkSession, replace(plan, attributes=kept), self._table)

    def __getattr__(self, name: str) -> Column:
        if not name.startswith("__") and name != "_plan" and name in self.columns:
            return self[quote_name(name)]
        if not name.startswith("_") and hasattr(DataFrameStatFunctions, name):
            return getattr(self.stat, name)  # type: ignore[no-any-return]
        raise absent("DataFrame", name)

    @overload
    def __getitem__(self, item: str | int) -> Column: ...
    @overload
    def __getitem__(self, item: Column | list[Any] | tuple[Any, ...]) -> DataFrame: ...
    def __getitem__(self, item: Any) -> Column | DataFrame:
        if isinstance(item, Column):
            return self.filter(item)
        if isinstance(item, list | tuple):
            return self.select(*item)
        if isinstance(item, int):
            return Column(Bound(self._plan, self._plan.visible[item]))
        if item == "*":
            return Column(Star(plan=self._plan))

        scope = Scope(self._plan)
        attribute, fields = scope.find(split_name(item))
        if attribute is None:
            self.select(item)  # Fails, unless the column is one that only the engine knows.
            return as_column(item)
        return Column(Bound(self._plan, attribute), *(f".{quote_name(name)}" for name in fields))

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *filter(str.isidentifier, self.columns)})

    # Columns.

    def select(self, *cols: Columns) -> DataFrame:
        columns = [as_column(column) for column in flatten(cols)]
        return self._project(lambda scope: _steps.select(scope, _steps.items_of(scope, columns)))

    def selectExpr(self, *expr: str | Sequence[str]) -> DataFrame:
        return self.select(*map(as_expression, flatten(expr)))

    def withColumn(self, colName: str, col: Column) -> DataFrame:
        return self.withColumns({colName: col})

    def withColumns(self, colsMap: Mapping[str, Column]) -> DataFrame:
        for column in colsMap.values():
            if not isinstance(column, Column):
                raise TypeError(f"Expected a Column, not {column!r}. For a constant, use lit().")
        return self._project(lambda scope: replace_columns(scope, colsMap))

    def withColumnRenamed(self, existing: str, new: str) -> DataFrame:
        return self.withColumnsRenamed({existing: new})

    def withColumnsRenamed(self, colsMap: Mapping[str, str]) -> DataFrame:
        names = self.columns
        for old, new in colsMap.items():
            names = [new if name.lower() == old.lower() else name for name in names]
        changes = [None if a == b else b for a, b in zip(self.columns, names, strict=True)]
        return self._then(_steps.rename(self._plan, changes))

    def withMetadata(self, columnName: str, metadata: dict[str, Any]) -> DataFrame:
        (item,) = self[columnName]._items(Scope(self._plan))
        plan = _steps.keep_columns(self._plan, lambda _: "")
        changes = [metadata if a is item.attribute else None for a in plan.attributes]
        return self._then(plan.with_metadata(changes))

    def colRegex(self, colName: str) -> Column:
        """A pattern in backticks stands for the columns whose whole names match, in any case."""
        if not colName.startswith("`") or not colName.endswith("`"):
            return self[colName]
        return Column(Star(plan=self._plan, pattern=re.compile(colName[1:-1], re.IGNORECASE)))

    def metadataColumn(self, colName: str) -> Column:
        return self[colName]

    def toDF(self, *cols: str) -> DataFrame:
        if len(cols) != len(self.columns):
            message = f"{len(cols)} names were given for the columns {self.columns}."
            raise IllegalArgumentException("ASSIGNMENT_ARITY_MISMATCH", message)
        return self._then(_steps.rename(self._plan, cols))

    def to(self, schema: StructType) -> DataFrame:
        values = _structs.fields_by_name(self.schema, schema, quote_name)
        pairs = zip(map(as_expression, values), schema, strict=True)
        return self.select([value.cast(f.dataType).alias(f.name) for value, f in pairs])

    def drop(self, *cols: ColumnOrName) -> DataFrame:
        return self._then(_steps.drop(self._plan, cols))

    def alias(self, alias: str) -> DataFrame:
        return DataFrame(self.sparkSession, _steps.alias(self._plan, alias), self._table)

    def _project(self, build: Callable[[Scope], Plan]) -> DataFrame:
        return self._then(_steps.project(self._plan, build))

    # Rows.

    def filter(self, condition: Column | str) -> DataFrame:
        test = as_expression(condition)
        return self._then(_steps.keep_columns(self._plan, lambda s: f" WHERE {test._sql(s)}"))

    where = filter

    def orderBy(self, *cols: Keys, ascending: bool | Sequence[bool] = True) -> DataFrame:
        keys = self._keys(cols)
        rising = ascending if isinstance(ascending, Sequence) else [ascending] * len(keys)
        keys = [key if up else key.desc() for key, up in zip(keys, rising, strict=True)]

        def clause(scope: Scope) -> str:
            return " ORDER BY " + ", ".join(scope.render(key._sort_key()) for key in keys)

        return self._then(_steps.keep_columns(self._plan, clause))

    sort = sortWithinPartitions = orderBy

    def _keys(self, cols: tuple[Keys, ...]) -> list[Column]:
        """A number is a position from 1. A negative one sorts downwards."""

        def at(position: int) -> Column:
            if position == 0:
                raise IndexError("Positions count from 1")
            return self[position - 1] if position > 0 else self[-position - 1].desc()

        return [at(key) if isinstance(key, int) else as_column(key) for key in flatten(cols)]

    def limit(self, num: int) -> DataFrame:
        return self._then(_steps.limit(self._plan, num))

    def offset(self, num: int) -> DataFrame:
        return self._then(_steps.keep_columns(self._plan, lambda _: f" OFFSET {num:d}"))

    def distinct(self) -> DataFrame:
        return self._then(_steps.distinct(self._plan))

    def dropDuplicates(self, subset: Sequence[str] | None = None) -> DataFrame:
        if isinstance(subset, str):
            raise TypeError(f"subset must be a list of names, such as [{subset!r}]")
        return self._then(_steps.first_of_each(self._plan, subset)) if subset else self.distinct()

    drop_duplicates = dropDuplicates

    def sample(
        self,
        withReplacement: bool | float | None = None,
        fraction: float | None = None,
        seed: int | None = None,
    ) -> DataFrame:
        if withReplacement is True:
            raise unsupported("sampling with replacement")
        if isinstance(withReplacement, float):  # sample(fraction, seed)
            fraction, seed = withReplacement, seed if fraction is None else int(fraction)
        if fraction is None:
            raise TypeError("sample needs a fraction")
        return self.filter(f"rand({'' if seed is None else int(seed)}) < {literal(fraction)}")

    def randomSplit(self, weights: Sequence[float], seed: int | None = None) -> list[DataFrame]:
        """A row's share follows from its values and `seed`, so equal rows stay together."""
        if min(weights) < 0 or sum(weights) <= 0:
            raise ValueError(f"The weights must be positive, not {weights}")
        salt = random.getrandbits(31) if seed is None else seed
        place = as_expression(f"pmod(xxhash64({salt:d}, to_json(struct(*))), {1 << 40})")
        ends = [0, *(round(end / sum(weights) * (1 << 40)) for end in accumulate(weights))]
        return [self.where((place >= low) & (place < high)) for low, high in pairwise(ends)]

    @property
    def stat(self) -> DataFrameStatFunctions:
        return DataFrameStatFunctions(self)

    @property
    def na(self) -> DataFrameNaFunctions:
        return DataFrameNaFunctions(self)

    def dropna(self, *arguments: Any, **named: Any) -> DataFrame:
        return self.na.drop(*arguments, **named)

    def fillna(self, value: Any, subset: str | Sequence[str] | None = None) -> DataFrame:
        return self.na.fill(value, subset)

    def replace(self, *arguments: Any, **named: Any) -> DataFrame:
        return self.na.replace(*arguments, **named)

    # Aggregation.

    def groupBy(self, *cols: Keys) -> GroupedData:
        return GroupedData(self, self._keys(cols))

    groupby = groupBy

    def rollup(self, *cols: Keys) -> GroupedData:
        return GroupedData(self, self._keys(cols), "ROLLUP")

    def cube(self, *cols: Keys) -> GroupedData:
        return GroupedData(self, self._keys(cols), "CUBE")

    def groupingSets(
        self, groupingSets: Sequence[Sequence[ColumnOrName]], *cols: Keys
    ) -> GroupedData:
        sets = [[as_column(key) for key in keys] for keys in groupingSets]
        return GroupedData(self, self._keys(cols), "GROUPING SETS", sets)

    def agg(self, *exprs: Column | Mapping[str, str]) -> DataFrame:
        return self.groupBy().agg(*exprs)

    def describe(self, *cols: str | Sequence[str]) -> DataFrame:
        chosen = self.select(*cols) if cols else self
        return chosen.summary("count", "mean", "stddev", "min", "max")

    def summary(self, *statistics: str) -> DataFrame:
        return self._then(_statistics.summary(self._plan, flatten(statistics)))

    def unpivot(
        self, ids: Columns, values: Columns | None, variableColumnName: str, valueColumnName: str
    ) -> DataFrame:
        kept = self.select(ids).columns
        others = [quote_name(name) for name in self.columns if name not in kept]
        chosen = self.select(*flatten((ids,)), *(others if values is None else flatten((values,))))
        names = variableColumnName, valueColumnName
        return self._then(_steps.unpivot(chosen._plan, len(kept), *names))

    melt = unpivot

    # Two DataFrames.

    def join(
        self, other: DataFrame, on: Columns | None = None, how: str | None = None
    ) -> DataFrame:
        terms, how = [] if on is None else flatten((on,)), how or "inner"
        if all(isinstance(term, str) for term in terms):
            return self._then(_joins.join_using(self._plan, other._plan, terms, how))
        return self._then(_joins.join_on(self._plan, other._plan, reduce(and_, terms), how))

    def crossJoin(self, other: DataFrame) -> DataFrame:
        return self.join(other)

    def union(self, other: DataFrame) -> DataFrame:
        return self._combine(other, "UNION ALL")

    unionAll = union

    def unionByName(self, other: DataFrame, allowMissingColumns: bool = False) -> DataFrame:
        return self._then(_joins.union_by_name(self._plan, other._plan, allowMissingColumns))

    def intersect(self, other: DataFrame) -> DataFrame:
        return self._combine(other, "INTERSECT")

    def intersectAll(self, other: DataFrame) -> DataFrame:
        return self._combine(other, "INTERSECT ALL")

    def subtract(self, other: DataFrame) -> DataFrame:
        return self._combine(other, "EXCEPT")

    def exceptAll(self, other: DataFrame) -> DataFrame:
        return self._combine(other, "EXCEPT ALL")

    def _combine(self, other: DataFrame, operator: str) -> DataFrame:
        return self._then(_joins.combine(self._plan, other._plan, operator))

    # Execution.

    def transform(
        self,
        func: Callable[Concatenate[DataFrame, Arguments], DataFrame],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> DataFrame:
        return func(self, *args, **kwargs)

    def repartition(self, *_: Any, **__: Any) -> DataFrame:
        """Returns the same rows: the engine spreads work and sizes files by itself."""
        return self._then(self._plan)

    coalesce = repartitionById = repartitionByRange = hint = repartition

    def cache(self, storageLevel: object = None) -> DataFrame:
        """Fixes the rows if they could differ between runs, as with rand() or current_timestamp().

        Other rows are computed afresh, which follows the tables' changes as Spark's cache does.
        """
        reads_clock = not names_in(self._plan.query()[0]).isdisjoint(_CLOCKS)
        if reads_clock or not self._plan.result().is_deterministic:
            self._plan = _steps.materialise(self._plan)
        self.is_cached = True
        return self

    persist = cache

    @property
    def storageLevel(self) -> StorageLevel:
        return StorageLevel.MEMORY_AND_DISK_DESER if self.is_cached else StorageLevel.NONE

    def inputFiles(self) -> list[str]:
        """The files that hold its rows, if it reads one table or folder."""
        return [row[0] for row in self.select("_metadata.file_path").distinct().collect()]

    def unpersist(self, blocking: bool = False) -> DataFrame:
        self.is_cached = False
        return self

    def localCheckpoint(self, eager: bool = True, storageLevel: object = None) -> DataFrame:
        """Computes the rows now and keeps them in memory, whatever the tables do later."""
        return self._then(_steps.materialise(self._plan))

    checkpoint = localCheckpoint

    # Writing.

    @property
    def write(self) -> DataFrameWriter:
        return DataFrameWriter(self)

    @property
    def writeStream(self) -> DataStreamWriter:
        from bayou.sql.streaming import DataStreamWriter

        return DataStreamWriter(self)

    def writeTo(self, table: str) -> DataFrameWriterV2:
        return DataFrameWriterV2(self, table)

    def mergeInto(self, table: str, condition: Column) -> MergeIntoWriter:
        return MergeIntoWriter(self.sparkSession.table(table), self, condition)

    def merge(self, source: DataFrame, on: str | Sequence[str] | Column) -> FrameMergeBuilder:
        """Starts a merge into the Delta table that this DataFrame was loaded from.

        `on` is a condition, or the names of the keys. In the clauses, a string that names no column
        is a literal.
        """
        return FrameMergeBuilder(self, source, on)
