"""`spark.catalog`, through SHOW, DESCRIBE and USE."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from bayou.errors import AnalysisException
from bayou.sql._tables import is_missing_table, table_exists
from bayou.sql._text import quote_dotted, quote_name, quote_string

if TYPE_CHECKING:
    from bayou.sql.session import SparkSession


class Database(NamedTuple):
    name: str
    catalog: str


class Table(NamedTuple):
    name: str
    database: str | None
    isTemporary: bool


class TableColumn(NamedTuple):
    name: str
    description: str | None
    dataType: str
    nullable: bool
    isPartition: bool


def _like(pattern: str | None) -> str:
    return "" if pattern is None else f" LIKE {quote_string(pattern)}"


def _table(name: str, database: str | None) -> str:
    return (
        quote_dotted(name) if database is None else f"{quote_dotted(database)}.{quote_name(name)}"
    )


class Catalog:
    def __init__(self, session: SparkSession) -> None:
        self._session = session
        self._ask = session._engine.ask

    def currentCatalog(self) -> str:
        return str(self._ask("SHOW CURRENT SCHEMA")[0][0])

    def currentDatabase(self) -> str:
        return str(self._ask("SHOW CURRENT SCHEMA")[0][1])

    def setCurrentCatalog(self, catalogName: str) -> None:
        self._ask(f"USE CATALOG {quote_name(catalogName)}")

    def setCurrentDatabase(self, dbName: str) -> None:
        self._ask(f"USE SCHEMA {quote_dotted(dbName)}")

    def listDatabases(self, pattern: str | None = None) -> list[Database]:
        catalog = self.currentCatalog()
        return [Database(row[0], catalog) for row in self._ask(f"SHOW SCHEMAS{_like(pattern)}")]

    def databaseExists(self, dbName: str) -> bool:
        try:
            self._ask(f"DESCRIBE SCHEMA {quote_dotted(dbName)}")
        except AnalysisException as error:
            if is_missing_table(error):
                return False
            raise
        return True

    def listTables(self, dbName: str | None = None, pattern: str | None = None) -> list[Table]:
        place = "" if dbName is None else f" IN {quote_dotted(dbName)}"
        rows = self._ask(f"SHOW TABLES{place}{_like(pattern)}")
        return [Table(row.tableName, row.namespace or None, row.isTemporary) for row in rows]

    def tableExists(self, tableName: str, dbName: str | None = None) -> bool:
        return table_exists(self._session._engine, _table(tableName, dbName))

    def listColumns(self, tableName: str, dbName: str | None = None) -> list[TableColumn]:
        table = _table(tableName, dbName)
        fields = self._session.table(table).schema.fields
        described = self._ask(f"DESCRIBE TABLE {table}")
        # After the columns, DESCRIBE lists those that partition the table once more.
        again = [row.col_name for row in described[len(fields) :]]
        partitions = again if "# Partition Information" in again else []
        return [
            TableColumn(f.name, row.comment, row.data_type, f.nullable, f.name in partitions)
            for f, row in zip(fields, described, strict=False)
        ]

    def dropTempView(self, viewName: str) -> bool:
        views = [row.viewName.lower() for row in self._ask("SHOW VIEWS")]
        self._ask(f"DROP VIEW IF EXISTS {quote_name(viewName)}")
        return viewName.lower() in views

    def refreshTable(self, tableName: str) -> None:
        """Only checks that the table exists, since every statement reads its newest version."""
        self._session.table(tableName)

    cacheTable = uncacheTable = refreshTable

    def clearCache(self) -> None:
        """Does nothing, since the session caches no rows."""
