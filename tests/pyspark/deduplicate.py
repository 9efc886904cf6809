"""Removes duplicates in a batch, and against the table."""

import tempfile

from delta.tables import DeltaTable
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

events = spark.createDataFrame(
    [(1, "click", 3), (1, "click", 3), (2, "view", 1), (2, "view", 2), (None, "view", 5)],
    "id int, kind string, n int",
)
print(events.count(), events.distinct().count(), events.dropDuplicates(["id", "kind"]).count())
events.coalesce(1).orderBy(F.desc("n")).dropDuplicates(["id"]).orderBy("id").show()

events.where("id = 1").distinct().write.format("delta").save(path)
log = DeltaTable.forPath(spark, path)
log.alias("log").merge(
    events.distinct().alias("new"), "log.id <=> new.id"
).whenNotMatchedInsertAll().execute()
log.toDF().orderBy(F.col("id").asc_nulls_last(), "n").show()
