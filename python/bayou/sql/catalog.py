"""`spark.catalog`, through SHOW, DESCRIBE and USE."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from bayou._absent import Mirror
from bayou.errors import AnalysisException
from bayou.sql._tables import is_missing_table, table_exists
from bayou.sql._text import quote_dotted, quote_name, quote_string

if TYPE_CHECKING:
    from bayou.sql.session import SparkSession


class CatalogMetadata(NamedTuple):
    name: str
    description: str | None


class Database(NamedTuple):
    name: str
    catalog: str
    description: str | None
    locationUri: str


class Table(NamedTuple):
    name: str
    catalog: str | None
    namespace: list[str]
    description: str | None
    tableType: str
    isTemporary: bool

    @property
    def database(self) -> str | None:
        return self.namespace[0] if self.namespace else None


class TableColumn(NamedTuple):
    name: str
    description: str | None
    dataType: str
    nullable: bool
    isPartition: bool
    isBucket: bool
    isCluster: bool


def _like(pattern: str | None) -> str:
    return "" if pattern is None else f" LIKE {quote_string(pattern)}"


def _table(name: str, database: str | None) -> str:
    return (
        quote_dotted(name) if database is None else f"{quote_dotted(database)}.{quote_name(name)}"
    )


def _view(name: str) -> Table:
    return Table(name, None, [], None, "TEMPORARY", True)


class Catalog(Mirror):
    def __init__(self, session: SparkSession) -> None:
        self._session = session
        self._engine = session._engine
        self._ask = session._engine.ask

    def currentCatalog(self) -> str:
        return self._engine.current_schema()[0]

    def currentDatabase(self) -> str:
        return self._engine.current_schema()[1]

    def setCurrentCatalog(self, catalogName: str) -> None:
        self._ask(f"USE CATALOG {quote_name(catalogName)}")

    def setCurrentDatabase(self, dbName: str) -> None:
        self._ask(f"USE SCHEMA {quote_dotted(dbName)}")

    def listCatalogs(self, pattern: str | None = None) -> list[CatalogMetadata]:
        return [
            CatalogMetadata(row[0], None) for row in self._ask(f"SHOW CATALOGS{_like(pattern)}")
        ]

    def listDatabases(self, pattern: str | None = None) -> list[Database]:
        return [self.getDatabase(row[0]) for row in self._ask(f"SHOW SCHEMAS{_like(pattern)}")]

    def getDatabase(self, dbName: str) -> Database:
        facts = {row[0]: row[1] for row in self._ask(f"DESCRIBE SCHEMA {quote_dotted(dbName)}")}
        return Database(facts["Namespace Name"], facts["Catalog Name"], None, facts["Location"])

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
        return [
            _view(row.tableName) if row.isTemporary else self._stored(_table(row.tableName, dbName))
            for row in rows
        ]

    def getTable(self, tableName: str) -> Table:
        is_view = self._engine.has_view(tableName)
        return _view(tableName) if is_view else self._stored(quote_dotted(tableName))

    def _stored(self, table: str) -> Table:
        rows = [tuple(row)[:2] for row in self._ask(f"DESCRIBE EXTENDED {table}")]
        facts = dict(rows[rows.index(("# Detailed Table Information", "")) :])
        schema = [facts["Namespace"]] if "Namespace" in facts else []
        comment = facts.get("Comment")
        return Table(facts["Table"], facts.get("Catalog"), schema, comment, facts["Type"], False)

    def functionExists(self, functionName: str, dbName: str | None = None) -> bool:
        return any(row[0] == functionName.lower() for row in self._ask("SHOW FUNCTIONS"))

    def tableExists(self, tableName: str, dbName: str | None = None) -> bool:
        return table_exists(self._engine, _table(tableName, dbName))

    def listColumns(self, tableName: str, dbName: str | None = None) -> list[TableColumn]:
        table = _table(tableName, dbName)
        fields = self._session.table(table).schema.fields
        described = self._ask(f"DESCRIBE TABLE {table}")
        # After the columns, DESCRIBE lists those that partition the table once more.
        again = [row.col_name for row in described[len(fields) :]]
        partitions = again if "# Partition Information" in again else []
        is_view = self._engine.has_view(table.strip("`"))
        clusters = [] if is_view else self._ask(f"DESCRIBE DETAIL {table}")[0].clusteringColumns
        return [
            TableColumn(
                f.name,
                row.comment,
                row.data_type,
                f.nullable,
                f.name in partitions,
                False,
                f.name in clusters,
            )
            for f, row in zip(fields, described, strict=False)
        ]

    def dropTempView(self, viewName: str) -> bool:
        if not self._engine.has_view(viewName):
            return False
        self._ask(f"DROP VIEW IF EXISTS {quote_name(viewName)}")
        return True

    def refreshTable(self, tableName: str) -> None:
        """Only checks that the table exists, since every statement reads its newest version."""
        self._session.table(tableName)

    cacheTable = uncacheTable = refreshTable

    def isCached(self, tableName: str) -> bool:
        self.refreshTable(tableName)
        return False

    def refreshByPath(self, path: str) -> None:
        """Does nothing, since every statement lists its files anew."""

    def clearCache(self) -> None:
        """Does nothing, since the session caches no rows."""
