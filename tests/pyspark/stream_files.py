"""Follows a folder of JSON files into a named table, and that table into memory."""

import os
import tempfile

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
folder = tempfile.mkdtemp()
os.mkdir(f"{folder}/landing")


def land(name, text):
    with open(f"{folder}/{name}", "w") as file:
        file.write(text)
    os.rename(f"{folder}/{name}", f"{folder}/landing/{name}")


land("a.json", '{"id": 1, "tags": ["x", "y"]}\n{"id": 2, "tags": ["z"]}\n')
events = spark.readStream.schema("id INT, tags ARRAY<STRING>").json(f"{folder}/landing")
tagged = events.select("id", F.explode("tags").alias("tag"), "_metadata.file_name")
print(events.columns, tagged.isStreaming, spark.range(1).isStreaming)
query = (
    tagged.writeStream.format("delta")
    .queryName("landing")
    .partitionBy("tag")
    .option("checkpointLocation", f"{folder}/checkpoint")
    .trigger(processingTime="100 milliseconds")
    .toTable("stream_tags")
)
query.processAllAvailable()
land("b.json", '{"id": 3, "tags": ["x"]}\n')
query.processAllAvailable()
print([running.name for running in spark.streams.active], query.awaitTermination(1))
query.stop()
print(query.isActive, query.exception(), spark.streams.active)
print([(p["batchId"], p["numInputRows"]) for p in query.recentProgress if p["numInputRows"]])
spark.table("stream_tags").orderBy("id", "tag").show()

spark.readStream.option("startingVersion", 2).table("stream_tags").createOrReplaceTempView("later")
doubled = spark.sql("SELECT id * 2 AS twice FROM later")
memory = doubled.writeStream.format("memory").queryName("stream_rows")
memory.trigger(availableNow=True).start().awaitTermination()
spark.table("stream_rows").show()
spark.sql("DROP TABLE stream_tags")
