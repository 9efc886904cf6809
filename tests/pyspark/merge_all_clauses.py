"""Synchronises stock with a feed, using every kind of clause."""

import tempfile

from delta.tables import DeltaTable
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

spark.createDataFrame(
    [("a", 5, True), ("b", 1, True), ("c", 9, True), ("d", 0, False)],
    "sku string, qty int, active boolean",
).write.format("delta").save(path)
feed = spark.createDataFrame([("a", 2), ("b", -1), ("e", 4), ("f", 0)], "sku string, change int")

stock = DeltaTable.forPath(spark, path)
(
    stock.alias("t")
    .merge(feed.alias("s"), F.col("t.sku") == F.col("s.sku"))
    .whenMatchedDelete(F.col("t.qty") + F.col("s.change") <= 0)
    .whenMatchedUpdate(set={"qty": "t.qty + s.change"})
    .whenNotMatchedInsert(
        "s.change > 0", {"sku": "s.sku", "qty": F.col("change"), "active": F.lit(True)}
    )
    .whenNotMatchedBySourceDelete("NOT t.active")
    .whenNotMatchedBySourceUpdate(set={"active": "false"})
    .execute()
    .show()
)
stock.toDF().sort("sku").show()
