"""Streams a table's appends into another, and meets the commits that a stream cannot follow."""

import re
import tempfile

from delta.tables import DeltaTable
from pyspark.errors import StreamingQueryException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
folder = tempfile.mkdtemp()
source, target = f"{folder}/source", f"{folder}/target"
names = spark.createDataFrame([(0, "even"), (1, "odd")], "parity BIGINT, name STRING")


def append(first, end):
    spark.range(first, end).coalesce(1).write.format("delta").mode("append").save(source)


def catch_up(**options):
    rows = spark.readStream.format("delta").options(**options).load(source)
    query = (
        rows.where("id <> 2")
        .withColumn("parity", F.col("id") % 2)
        .join(names, "parity")
        .writeStream.format("delta")
        .option("checkpointLocation", f"{folder}/checkpoint")
        .trigger(availableNow=True)
        .start(target)
    )
    try:
        query.awaitTermination()
    except StreamingQueryException as error:
        print(error.getCondition(), re.findall(r"\[(DELTA_\w+)\]", str(error))[:1])
    written = spark.read.format("delta").load(target).orderBy("id").collect()
    print(rows.isStreaming, query.isActive, [(row.id, row.name) for row in written])


append(0, 4)
append(4, 6)
catch_up(maxFilesPerTrigger=1)
catch_up()
append(6, 7)
table = DeltaTable.forPath(spark, source)
table.optimize().executeCompaction()
append(7, 8)
catch_up()

table.update("id = 1", {"id": "100"})
append(8, 9)
catch_up()
catch_up(skipChangeCommits=True)
append(9, 10)
catch_up(skipChangeCommits=True)
table.delete()
append(10, 11)
catch_up()
catch_up(ignoreDeletes=True)

for commit in DeltaTable.forPath(spark, target).history().collect():
    parameters, metrics = commit.operationParameters, commit.operationMetrics
    print(commit.version, commit.operation, parameters["epochId"], metrics["numOutputRows"])
