"""What the writers, the catalog and DeltaTable share about tables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from bayou.errors import AnalysisException, Error
from bayou.sql._engine import Engine
from bayou.sql._text import option_list, quote_dotted, quote_names, quote_string

_MISSING = (
    "DELTA_MISSING_DELTA_TABLE",
    "DELTA_PATH_DOES_NOT_EXIST",
    "DELTA_TABLE_NOT_FOUND",
    "PATH_NOT_FOUND",
    "SCHEMA_NOT_FOUND",
    "TABLE_OR_VIEW_NOT_FOUND",
)


def is_missing_table(error: Error) -> bool:
    return error.error_class.startswith(_MISSING)


def table_exists(engine: Engine, table: str) -> bool:
    try:
        engine.run(f"SELECT * FROM {table}")
    except AnalysisException as error:
        if is_missing_table(error):
            return False
        raise
    return True


@dataclass
class TableDefinition:
    """What CREATE TABLE says after the columns."""

    partition_by: list[str] = field(default_factory=list)
    cluster_by: list[str] = field(default_factory=list)
    location: str | None = None
    comment: str | None = None
    properties: dict[str, str] = field(default_factory=dict)

    def sql(self, options: Mapping[str, str]) -> str:
        text = "USING DELTA" + option_list("OPTIONS", options)
        if self.partition_by:
            text += f" PARTITIONED BY ({quote_names(self.partition_by)})"
        if self.cluster_by:
            text += f" CLUSTER BY ({', '.join(map(quote_dotted, self.cluster_by))})"
        if self.location is not None:
            text += f" LOCATION {quote_string(self.location)}"
        if self.comment is not None:
            text += f" COMMENT {quote_string(self.comment)}"
        return text + option_list("TBLPROPERTIES", self.properties)
