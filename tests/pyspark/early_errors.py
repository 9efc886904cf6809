"""A bad step fails when it is written, before any action."""

import tempfile

from delta.tables import DeltaTable
from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

frame = spark.createDataFrame([(1, "a")], ["id", "name"])
other = spark.range(1)
steps = [
    lambda: frame.select("nope"),
    lambda: frame["nope"],
    lambda: frame.filter("nope > 1"),
    lambda: frame.withColumn("x", F.col("nope")),
    lambda: frame.select("id", F.max("name")),
    lambda: frame.join(other, "name"),
    lambda: frame.union(other),
    lambda: frame.select(other.id),
    lambda: frame.select("name").select("id"),
    lambda: frame.filter("id >"),
    lambda: spark.table("nope"),
    lambda: DeltaTable.forPath(spark, path),
]
for step in steps:
    try:
        step()
        print("no error")
    except AnalysisException as error:
        print(type(error).__name__, error.getCondition().split(".")[0])
print(hasattr(frame, "nope"), frame.drop("nope").columns)
