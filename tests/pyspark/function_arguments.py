"""Functions whose arguments change their meaning, or may be None."""

import pyspark
from pyspark.sql import functions as F

spark = pyspark.sql.SparkSession.builder.getOrCreate()

frame = spark.sql("SELECT 8.0D AS x, 'a:1,b:2' AS text, TIMESTAMP_NTZ '2024-01-31 12:00' AS time")
frame.select(F.log("x"), F.log(F.col("x")), F.log(2.0, "x")).show()
frame.select(
    F.convert_timezone(None, F.lit("Asia/Tokyo"), "time").alias("tokyo"),
    F.str_to_map("text", None, F.lit(":")).alias("pairs"),
    F.make_dt_interval(None, F.lit(2)).alias("span"),
).show(truncate=False)
spark.range(4).groupingSets([[F.col("id") % 2], []]).count().orderBy("count").show()
