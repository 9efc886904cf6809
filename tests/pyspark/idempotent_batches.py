"""Writes batches under transaction ids, as a foreachBatch function does."""

import tempfile

from delta.tables import DeltaTable
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"


def write_batch(batch, batch_id):
    batch.write.format("delta").mode("append").option("txnAppId", "loader").option(
        "txnVersion", batch_id
    ).save(path)


for batch_id in [0, 0, 1, 2, 1, 2]:
    write_batch(spark.range(batch_id * 10, batch_id * 10 + 2), batch_id)
print([row.id for row in spark.read.format("delta").load(path).orderBy("id").collect()])
print(DeltaTable.forPath(spark, path).history().count())
