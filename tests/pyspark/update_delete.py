"""Changes rows by conditions; a DataFrame read earlier sees the changes."""

import tempfile

from delta.tables import DeltaTable
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

spark.range(8).withColumn("label", F.concat(F.lit("n"), F.col("id").cast("string"))).write.format(
    "delta"
).save(path)
table = DeltaTable.forPath(spark, path)
earlier = spark.read.format("delta").load(path)
table.update(F.expr("id % 2 == 0"), {"id": F.expr("id + 100")})
table.update(set={"label": "upper(label)"})
table.delete(F.col("id").isin(1, 3) | F.col("label").endswith("6"))
earlier.orderBy("id").show()
table.delete()
print(earlier.isEmpty())
