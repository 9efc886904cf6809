"""Uses the second version of the writer."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()

rows = spark.createDataFrame([(1, "eu"), (2, "us")], ["id", "zone"])
rows.writeTo("zones").using("delta").partitionedBy(F.col("zone")).tableProperty(
    "team", "data"
).create()
rows.withColumn("id", rows.id + 10).writeTo("zones").append()
spark.createDataFrame([(5, "eu")], rows.schema).writeTo("zones").overwrite(F.col("zone") == "eu")
spark.table("zones").orderBy("id").show()
spark.createDataFrame([(6, "us")], rows.schema).writeTo("zones").overwritePartitions()
spark.table("zones").orderBy("id").show()
rows.select("id").writeTo("zones").using("delta").createOrReplace()
print(spark.table("zones").columns)
