"""Mirrors `delta.tables`."""

from bayou.sql import DataFrame, SparkSession
from bayou.sql.merge import DeltaMergeBuilder
from bayou.sql.session import Builder
from bayou.tables._builder import DeltaTableBuilder, IdentityGenerator
from bayou.tables._table import DeltaOptimizeBuilder, DeltaTable

__all__ = [
    "DataFrame",
    "DeltaMergeBuilder",
    "DeltaOptimizeBuilder",
    "DeltaTable",
    "DeltaTableBuilder",
    "IdentityGenerator",
    "SparkSession",
    "configure_spark_with_delta_pip",
]


def configure_spark_with_delta_pip(
    spark_session_builder: Builder, extra_packages: list[str] | None = None
) -> Builder:
    """Returns the builder as it is, since Delta is built in."""
    return spark_session_builder
