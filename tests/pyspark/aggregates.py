"""Groups, rolls up and pivots."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()

sales = spark.createDataFrame(
    [("eu", "pen", 2, 1.5), ("eu", "ink", 1, 4.0), ("us", "pen", 5, 1.25), ("us", "pen", 1, None)],
    ["zone", "item", "qty", "price"],
)
sales.groupBy("zone").agg(
    F.sum("qty"),
    F.avg("price"),
    F.count("*"),
    F.countDistinct("item"),
    F.sort_array(F.collect_set("item")).alias("items"),
).orderBy("zone").show()
sales.groupBy("item").count().orderBy(F.desc("count")).show()
sales.groupBy("zone").max().orderBy("zone").show()
sales.agg({"qty": "sum"}).show()
sales.rollup("zone", "item").sum("qty").orderBy("zone", "item").show()
sales.groupBy("zone").pivot("item").sum("qty").orderBy("zone").show()
sales.groupBy("zone").pivot("item", ["pen"]).agg(
    F.min("qty").alias("low"), F.max("qty").alias("high")
).orderBy("zone").show()
sales.groupBy("zone").agg(F.sum("qty").alias("total")).orderBy(F.sum("qty").desc()).show()
sales.select(F.sum(sales.qty * sales.price).alias("revenue"), F.min("item")).show()
