"""DeltaTable.create and its like, as CREATE TABLE."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from bayou.errors import AnalysisException
from bayou.sql import SparkSession
from bayou.sql._tables import TableDefinition
from bayou.sql._text import Path, absolute, path_table, quote_dotted, quote_name, quote_string
from bayou.sql.column import flatten
from bayou.sql.types import DataType, StructField, StructType

if TYPE_CHECKING:
    from bayou.tables._table import DeltaTable


@dataclass(frozen=True)
class IdentityGenerator:
    start: int = 1
    step: int = 1


def _require(value: object, kind: type | tuple[type, ...], name: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{name} cannot be of type {type(value).__name__}")


def _names(arguments: tuple[str | Sequence[str], ...]) -> list[str]:
    names = flatten(arguments)
    for name in names:
        _require(name, str, "A column's name")
    return names


def _generation(
    always: str | IdentityGenerator | None, by_default: IdentityGenerator | None
) -> str:
    if always is not None and by_default is not None:
        raise ValueError("Give generatedAlwaysAs or generatedByDefaultAs, not both")
    _require(always, (str, IdentityGenerator, type(None)), "generatedAlwaysAs")
    _require(by_default, (IdentityGenerator, type(None)), "generatedByDefaultAs")
    if isinstance(always, str):
        return f" GENERATED ALWAYS AS ({always})"

    identity = always or by_default
    if identity is None:
        return ""
    if identity.step == 0:
        raise ValueError("An identity column's step cannot be 0")
    sequence = f"START WITH {identity.start:d} INCREMENT BY {identity.step:d}"
    return f" GENERATED {'ALWAYS' if always else 'BY DEFAULT'} AS IDENTITY ({sequence})"


class DeltaTableBuilder:
    def __init__(self, session: SparkSession | None, verb: str) -> None:
        self._session = session or SparkSession.active()
        self._verb = verb
        self._name: str | None = None
        self._columns: list[str] = []
        self._definition = TableDefinition()

    def tableName(self, identifier: str) -> Self:
        _require(identifier, str, "A table's name")
        self._name = quote_dotted(identifier)
        return self

    def location(self, location: Path) -> Self:
        self._definition.location = absolute(location)
        return self

    def comment(self, comment: str) -> Self:
        _require(comment, str, "A comment")
        self._definition.comment = comment
        return self

    def addColumn(
        self,
        colName: str,
        dataType: str | DataType,
        nullable: bool = True,
        generatedAlwaysAs: str | IdentityGenerator | None = None,
        generatedByDefaultAs: IdentityGenerator | None = None,
        comment: str | None = None,
    ) -> Self:
        _require(colName, str, "A column's name")
        _require(dataType, (str, DataType), "A column's type")
        _require(nullable, bool, "nullable")
        _require(comment, (str, type(None)), "A comment")
        self._columns.append(
            f"{quote_name(colName)} {dataType if isinstance(dataType, str) else dataType._ddl()}"
            f"{'' if nullable else ' NOT NULL'}"
            f"{_generation(generatedAlwaysAs, generatedByDefaultAs)}"
            f"{'' if comment is None else ' COMMENT ' + quote_string(comment)}"
        )
        return self

    def addColumns(self, cols: StructType | Sequence[StructField]) -> Self:
        _require(cols, (StructType, list, tuple), "A list of columns")
        for field in cols:
            _require(field, StructField, "A column")
        for field in cols:
            self.addColumn(
                field.name,
                field.dataType,
                field.nullable,
                field.metadata.get("delta.generationExpression"),
                comment=field.metadata.get("comment"),
            )
        return self

    def partitionedBy(self, *cols: str | Sequence[str]) -> Self:
        self._definition.partition_by = _names(cols)
        return self

    def clusterBy(self, *cols: str | Sequence[str]) -> Self:
        self._definition.cluster_by = _names(cols)
        return self

    def property(self, key: str, value: str) -> Self:
        _require(key, str, "A property's key")
        _require(value, str, "A property's value")
        self._definition.properties[key] = value
        return self

    def execute(self) -> DeltaTable:
        from bayou.tables._table import DeltaTable

        name, definition = self._name, self._definition
        if name is None:
            if definition.location is None:
                message = "A table needs tableName() or location()."
                raise AnalysisException(
                    "DELTA_CREATE_TABLE_MISSING_TABLE_NAME_OR_LOCATION", message
                )
            name = path_table("delta", definition.location)
            definition = replace(definition, location=None)
        columns = f" ({', '.join(self._columns)})" if self._columns else ""
        self._session.sql(f"{self._verb} {name}{columns} {definition.sql({})}")
        return DeltaTable.forName(self._session, name)
