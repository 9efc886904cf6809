"""Says by name what PySpark's classes have and bayou's lack."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bayou.errors import PySparkAttributeError, unsupported

# The members that belong to a feature, with that feature and what to do without it.
_FEATURES = {
    "rdd toJSON": ("RDDs", "The DataFrame itself has isEmpty, collect and toLocalIterator."),
    "accumulator emptyRDD parallelize textFile": ("RDDs", "Pass the rows to createDataFrame."),
    "apply applyInArrow applyInPandas cogroup mapInArrow mapInPandas registerFunction udf udtf": (
        "Python UDFs",
        "Use SQL functions, or compute on toArrow() and call createDataFrame.",
    ),
    "_gateway _jdf _jsc _jsparkSession _jvm": ("calls into a JVM", "It runs without one."),
    "asTable exists lateralJoin outer scalar": (
        "DataFrames as subqueries",
        "Use a join, or write the subquery in SQL.",
    ),
    "createGlobalTempView createOrReplaceGlobalTempView dropGlobalTempView": (
        "global temporary views",
        "Use createOrReplaceTempView.",
    ),
    "dropDuplicatesWithinWatermark withWatermark": (
        "watermarks",
        "A stream keeps no state between micro-batches.",
    ),
    "bucketBy sortBy": ("bucketed tables", "Use clusterBy."),
    "foreach": ("a function for each row of a stream", "Use foreachBatch."),
    "jdbc orc text xml": ("this format", "It has delta, parquet, csv and json."),
    "pandas_api": ("the pandas API on Spark", "Use toPandas."),
    "remote": ("Spark Connect", ""),
}


def absent(owner: str, name: str) -> PySparkAttributeError:
    for names, (feature, advice) in _FEATURES.items():
        if name in names.split():
            return PySparkAttributeError(*unsupported(f"{feature} ({owner}.{name})", advice).args)
    message = f"bayou's {owner} has no attribute {name!r}."
    return PySparkAttributeError("ATTRIBUTE_NOT_SUPPORTED", message)


class Mirror:
    """A class that stands for one of PySpark's, and may lack some of its members."""

    if not TYPE_CHECKING:  # Or a type checker would accept any name.

        def __getattr__(self, name):
            raise absent(type(self).__name__, name)
