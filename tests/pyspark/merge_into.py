"""Merges with Spark's own builder."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()

spark.createDataFrame([(1, "a"), (2, "b"), (3, "c")], ["id", "name"]).write.format(
    "delta"
).saveAsTable("people")
source = spark.createDataFrame([(2, "B"), (4, "D")], ["id", "name"]).alias("source")
(
    source.mergeInto("people", F.expr("people.id = source.id"))
    .whenMatched()
    .update({"name": F.col("source.name")})
    .whenNotMatched()
    .insertAll()
    .whenNotMatchedBySource(F.col("people.id") == 3)
    .delete()
    .merge()
)
spark.table("people").orderBy("id").show()
