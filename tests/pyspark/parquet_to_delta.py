"""Writes partitioned Parquet files, reads them, and converts them."""

import tempfile

from delta.tables import DeltaTable
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

visits = spark.createDataFrame(
    [(1, "a b", 2023), (2, "c", 2024), (3, "c", 2024)], "id long, page string, year int"
)
visits.write.partitionBy("year").parquet(path)
spark.read.parquet(path).orderBy("id").show()
table = DeltaTable.convertToDelta(spark, f"parquet.`{path}`", "year int")
table.delete("year = 2023")
table.toDF().orderBy("id").show()
