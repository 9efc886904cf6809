"""Reads and restores earlier versions."""

import tempfile

from delta.tables import DeltaTable
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

spark.range(3).write.format("delta").save(path)
spark.range(10, 12).write.format("delta").mode("append").save(path)
spark.range(100, 101).write.format("delta").mode("overwrite").save(path)
for version in range(3):
    rows = (
        spark.read.format("delta").option("versionAsOf", version).load(path).orderBy("id").collect()
    )
    print(version, [row.id for row in rows])

table = DeltaTable.forPath(spark, path)
table.restoreToVersion(1)
print(table.toDF().count())
table.history().select("version", "operation", "operationParameters.mode").show()
print(table.history(1).first()["version"])
