"""Upserts batches through a temporary view, as a foreachBatch function does."""

import tempfile

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

spark.sql(f"CREATE TABLE delta.`{path}` (word STRING, total BIGINT) USING delta")


def upsert(batch):
    batch.groupBy("word").count().createOrReplaceTempView("counts")
    batch.sparkSession.sql(f"""
        MERGE INTO delta.`{path}` t USING counts s ON t.word = s.word
        WHEN MATCHED THEN UPDATE SET total = total + s.count
        WHEN NOT MATCHED THEN INSERT (word, total) VALUES (s.word, s.count)""")


for line in ["a b a", "b c", "a"]:
    upsert(
        spark.createDataFrame([line], "string").select(
            F.explode(F.split("value", " ")).alias("word")
        )
    )
spark.sql(f"SELECT * FROM delta.`{path}` ORDER BY word").show()
