"""Tries the four save modes."""

import tempfile

from delta.tables import DeltaTable
from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

first, second = spark.range(2), spark.range(5, 8)
first.write.format("delta").mode("ignore").save(path)
second.write.format("delta").mode("ignore").save(path)
print(spark.read.format("delta").load(path).count())
try:
    second.write.format("delta").save(path)
except AnalysisException:
    print("exists")
second.write.save(path, format="delta", mode="append")
print(spark.read.load(path, format="delta").count())
second.write.format("delta").mode("overwrite").option("userMetadata", "it's a rerun").save(path)
print(DeltaTable.forPath(spark, path).history(1).select("operation", "userMetadata").collect())
print(DeltaTable.isDeltaTable(spark, path), DeltaTable.isDeltaTable(spark, path + "-not"))
