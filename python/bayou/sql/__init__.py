"""Mirrors `pyspark.sql`. It builds Spark SQL, whose meaning is the engine's business."""

from bayou.sql.catalog import Catalog
from bayou.sql.column import Column
from bayou.sql.dataframe import DataFrame
from bayou.sql.group import GroupedData
from bayou.sql.na import DataFrameNaFunctions
from bayou.sql.reader import DataFrameReader
from bayou.sql.row import Row
from bayou.sql.session import SparkSession
from bayou.sql.stat import DataFrameStatFunctions
from bayou.sql.window import Window, WindowSpec
from bayou.sql.writer import DataFrameWriter, DataFrameWriterV2

__all__ = [
    "Catalog",
    "Column",
    "DataFrame",
    "DataFrameNaFunctions",
    "DataFrameReader",
    "DataFrameStatFunctions",
    "DataFrameWriter",
    "DataFrameWriterV2",
    "GroupedData",
    "Row",
    "SparkSession",
    "Window",
    "WindowSpec",
]
