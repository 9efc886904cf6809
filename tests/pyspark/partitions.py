"""Replaces some partitions and keeps the others."""

import tempfile

from delta.tables import DeltaTable
from pyspark.errors import AnalysisException, IllegalArgumentException
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

columns = ["day", "shop", "sold"]
spark.createDataFrame(
    [("mon", "x", 1), ("mon", "y", 2), ("tue", "x", 3), ("wed", "x", 4)], columns
).write.format("delta").partitionBy("day").save(path)
spark.createDataFrame([("mon", "z", 9)], columns).write.format("delta").mode("overwrite").option(
    "replaceWhere", "day = 'mon'"
).save(path)
spark.createDataFrame([("tue", "y", 7), ("thu", "y", 8)], columns).write.format("delta").mode(
    "overwrite"
).option("partitionOverwriteMode", "dynamic").partitionBy("day").save(path)
spark.read.format("delta").load(path).orderBy("sold").show()
print(DeltaTable.forPath(spark, path).detail().first().partitionColumns)
try:
    spark.createDataFrame([("fri", "x", 1)], columns).write.format("delta").mode(
        "append"
    ).partitionBy("shop").save(path)
except (AnalysisException, IllegalArgumentException):
    print("the partitioning differs")
