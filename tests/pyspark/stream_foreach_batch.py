"""Upserts a change feed with foreachBatch, and retries a batch whose function failed."""

import tempfile

from delta.tables import DeltaTable
from pyspark.errors import StreamingQueryException
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
folder = tempfile.mkdtemp()
source = f"delta.`{folder}/source`"
spark.sql(
    f"CREATE TABLE {source} (id INT, n INT) USING DELTA"
    " TBLPROPERTIES (delta.enableChangeDataFeed = true)"
)
spark.sql(f"CREATE TABLE delta.`{folder}/copy` (id INT, n INT) USING DELTA")
copy = DeltaTable.forPath(spark, f"{folder}/copy")
seen, failing = [], set()


def upsert(batch, batch_id):
    changes = batch.select("_commit_version", "_change_type", "id", "n").collect()
    seen.append((batch_id, batch.isStreaming, sorted(map(tuple, changes))))
    if batch_id in failing:
        failing.clear()
        raise ValueError("the function broke")
    batch.createOrReplaceTempView("changes")
    latest = batch.sparkSession.sql(
        "SELECT * FROM (SELECT *, rank() OVER (PARTITION BY id ORDER BY _commit_version DESC) AS r"
        " FROM changes WHERE _change_type <> 'update_preimage') WHERE r = 1"
    )
    (
        copy.alias("t")
        .merge(latest.alias("s"), "t.id = s.id")
        .whenMatchedDelete("s._change_type = 'delete'")
        .whenMatchedUpdate(set={"n": "s.n"})
        .whenNotMatchedInsert("s._change_type <> 'delete'", {"id": "s.id", "n": "s.n"})
        .execute()
    )


def catch_up():
    feed = spark.readStream.format("delta").option("readChangeFeed", "true")
    query = (
        feed.load(f"{folder}/source")
        .writeStream.foreachBatch(upsert)
        .outputMode("update")
        .option("checkpointLocation", f"{folder}/checkpoint")
        .start()
    )
    try:
        query.processAllAvailable()
    except StreamingQueryException as error:
        print("the function broke" in str(error), query.exception() is not None)
    query.stop()
    print(*seen, sep="\n")
    print(sorted(map(tuple, spark.read.format("delta").load(f"{folder}/copy").collect())))
    seen.clear()


spark.sql(f"INSERT INTO {source} VALUES (1, 0), (2, 0), (3, 0)")
catch_up()
spark.sql(f"UPDATE {source} SET n = 5 WHERE id = 1")
spark.sql(f"DELETE FROM {source} WHERE id = 2")
failing.add(1)
catch_up()
spark.sql(f"INSERT INTO {source} VALUES (4, 4)")
catch_up()
