"""The half of DataFrame that describes it and runs it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

from bayou import _native
from bayou.sql import _export, _show, _steps
from bayou.sql._engine import rows_of, schema_of
from bayou.sql._plan import Item, Plan
from bayou.sql._scope import Scope
from bayou.sql._text import quote_dotted
from bayou.sql.row import Row
from bayou.sql.types import StructType

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

    from bayou.sql.session import SparkSession

_SHOWN_ROWS = 20
_SHOWN_CHARACTERS = 20


class Actions:
    def __init__(self, session: SparkSession, plan: Plan) -> None:
        self.sparkSession = session
        self._plan = plan

    @cached_property
    def schema(self) -> StructType:
        schema = schema_of(self._plan.result())
        for field, attribute in zip(schema, self._plan.visible, strict=True):
            field.metadata.update(attribute.metadata or {})
        return schema

    @property
    def isStreaming(self) -> bool:
        return _native.is_streaming(self._plan.result())

    @property
    def columns(self) -> list[str]:
        return [attribute.name for attribute in self._plan.visible]

    @property
    def dtypes(self) -> list[tuple[str, str]]:
        return [(field.name, field.dataType.simpleString()) for field in self.schema]

    def printSchema(self, level: int | None = None) -> None:
        print(self.schema.treeString(level))

    def explain(self, extended: bool | str | None = None, mode: str | None = None) -> None:
        """Prints the Spark SQL that the steps have built, whatever the arguments ask for."""
        print(self._plan.query()[0])

    def show(self, n: int = 20, truncate: bool | int = True, vertical: bool = False) -> None:
        characters = _SHOWN_CHARACTERS if truncate is True else int(truncate)
        print(_show.as_text(self._plan, max(n, 0), characters, vertical))

    def _repr_html_(self) -> str | None:
        if self.isStreaming:
            return None
        return _show.as_html(self._plan, _SHOWN_ROWS, _SHOWN_CHARACTERS)

    def __repr__(self) -> str:
        return f"DataFrame[{', '.join(f'{name}: {kind}' for name, kind in self.dtypes)}]"

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Streams the rows in bounded memory to any Arrow consumer."""
        return self._plan.result().stream()

    def toArrow(self) -> pyarrow.Table:
        return _export.to_arrow(self._plan.result())

    def toArrowBatches(self) -> Iterator[pyarrow.RecordBatch]:
        """Streams the rows in bounded memory."""
        return _export.to_batches(self._plan.result())

    def toPandas(self) -> pandas.DataFrame:
        conf = self.sparkSession.conf
        return _export.to_pandas(self.toArrow(), lambda: conf.get("spark.sql.session.timeZone"))

    def toPolars(self) -> polars.DataFrame:
        import polars

        return polars.DataFrame(self.toArrow())

    def collect(self) -> list[Row]:
        return rows_of(self._plan.result())

    def toLocalIterator(self, prefetchPartitions: bool = False) -> Iterator[Row]:
        result = self._plan.result()
        schema = schema_of(result)
        for batch in _export.to_batches(result):
            yield from _export.to_rows(batch, schema)

    def foreach(self, f: Callable[[Row], Any]) -> None:
        for row in self.toLocalIterator():
            f(row)

    def foreachPartition(self, f: Callable[[Iterator[Row]], Any]) -> None:
        f(self.toLocalIterator())

    def take(self, num: int) -> list[Row]:
        return rows_of(_steps.limit(self._plan, num).result()) if self.columns else []

    def tail(self, num: int) -> list[Row]:
        return list(deque(self.toLocalIterator(), maxlen=num))

    def first(self) -> Row | None:
        return next(iter(self.take(1)), None)

    @overload
    def head(self) -> Row | None: ...
    @overload
    def head(self, n: int) -> list[Row]: ...
    def head(self, n: int | None = None) -> Row | list[Row] | None:
        return self.first() if n is None else self.take(n)

    def isEmpty(self) -> bool:
        return self.first() is None

    def count(self) -> int:
        if not self.columns:
            return 0
        scope = Scope(self._plan)
        return int(rows_of(_steps.select(scope, [Item("count(1)")]).result())[0][0])

    def createTempView(self, name: str) -> None:
        self._create_view("CREATE", name)

    def createOrReplaceTempView(self, name: str) -> None:
        self._create_view("CREATE OR REPLACE", name)

    registerTempTable = createOrReplaceTempView

    def _create_view(self, verb: str, name: str) -> None:
        query, tables = self._plan.query()
        self._plan.engine.run(f"{verb} TEMPORARY VIEW {quote_dotted(name)} AS {query}", tables)
