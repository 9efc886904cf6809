"""Applies a batch of changes with a window, an anti join and a union."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.window import Window

spark = SparkSession.builder.getOrCreate()

target = spark.createDataFrame(
    [(1, "Asha", "free"), (2, "Ben", "pro"), (3, "Chitra", "free")], ["id", "name", "tier"]
)
changes = spark.createDataFrame(
    [
        (2, "U", "Ben", "enterprise", 1),
        (3, "D", None, None, 2),
        (4, "I", "Dev", "free", 3),
        (4, "U", "Dev", "pro", 4),
    ],
    ["id", "op", "name", "tier", "seq"],
)

newest_first = Window.partitionBy("id").orderBy(F.col("seq").desc())
latest = changes.withColumn("rank", F.row_number().over(newest_first)).filter(F.col("rank") == 1)
untouched = target.join(latest, on="id", how="left_anti")
untouched.unionByName(latest.filter(latest.op != "D").select("tier", "name", "id")).orderBy(
    "id"
).show()
