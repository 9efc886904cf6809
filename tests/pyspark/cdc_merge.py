"""Applies the latest change of each key with one merge."""

import tempfile

from delta.tables import DeltaTable
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

spark.createDataFrame([(1, "a"), (2, "b"), (3, "c")], ["key", "value"]).write.format("delta").save(
    path
)
changes = spark.createDataFrame(
    [
        (1, "a2", False, 1),
        (1, None, True, 2),
        (2, "b2", False, 3),
        (9, None, True, 4),
        (5, "e", False, 5),
    ],
    "key long, value string, deleted boolean, time int",
)
latest = (
    changes.selectExpr("key", "struct(time, value, deleted) AS rest")
    .groupBy("key")
    .agg(F.max("rest").alias("latest"))
    .select("key", "latest.*")
)

table = DeltaTable.forPath(spark, path)
table.alias("t").merge(latest.alias("s"), "s.key = t.key").whenMatchedDelete(
    "s.deleted"
).whenMatchedUpdate(set={"value": "s.value"}).whenNotMatchedInsert(
    "NOT s.deleted", {"key": "s.key", "value": "s.value"}
).execute()
print(table.toDF().orderBy("key").collect())
