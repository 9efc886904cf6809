"""Ranks, running totals and gaps."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.window import Window

spark = SparkSession.builder.getOrCreate()

readings = spark.createDataFrame(
    [("a", 1, 10), ("a", 2, None), ("a", 4, 30), ("b", 1, 5), ("b", 2, 5)], ["sensor", "t", "value"]
)
by_time = Window.partitionBy("sensor").orderBy("t")
readings.select(
    "sensor",
    "t",
    F.sum("value")
    .over(by_time.rowsBetween(Window.unboundedPreceding, Window.currentRow))
    .alias("running"),
    F.avg("value").over(by_time.rangeBetween(-1, 0)).alias("recent"),
    F.lag("value").over(by_time).alias("before"),
    F.lead("value", 1, -1).over(by_time).alias("after"),
    F.last("value", ignorenulls=True).over(by_time).alias("filled"),
    F.dense_rank().over(Window.orderBy(F.col("value").desc_nulls_last())).alias("place"),
    F.count("*").over(Window.partitionBy("sensor")).alias("size"),
).orderBy("sensor", "t").show()
