"""Upserts a batch of orders, twice."""

import tempfile

from delta.tables import DeltaTable
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

orders = spark.createDataFrame(
    [(1, "open", 10.5), (2, "open", 20.0), (3, "paid", 7.25)], ["id", "status", "amount"]
)
orders.write.format("delta").save(path)
batch = spark.createDataFrame([(2, "paid", 20.0), (4, "open", 99.9)], orders.schema)

table = DeltaTable.forPath(spark, path)
for _ in range(2):
    table.alias("t").merge(
        batch.alias("s"), "t.id = s.id"
    ).whenMatchedUpdateAll().whenNotMatchedInsertAll().execute().show()
    table.toDF().orderBy("id").show()
