"""Compacts and vacuums a table."""

import tempfile

from delta.tables import DeltaTable
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

for start in range(3):
    spark.range(start, start + 1).coalesce(1).write.format("delta").mode("append").save(path)
table = DeltaTable.forPath(spark, path)
metrics = table.optimize().executeCompaction().first().metrics
print(metrics.numFilesAdded, metrics.numFilesRemoved, table.detail().first().numFiles)
table.optimize().executeZOrderBy("id")
table.vacuum()
print(spark.read.format("delta").option("versionAsOf", 0).load(path).count(), table.toDF().count())
