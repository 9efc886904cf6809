"""Reads what updates, deletes and merges changed."""

import tempfile

from delta.tables import DeltaTable
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
path = tempfile.mkdtemp() + "/data"

spark.sql(
    f"CREATE TABLE delta.`{path}` (id INT, name STRING) USING delta "
    "TBLPROPERTIES (delta.enableChangeDataFeed = true)"
)
spark.createDataFrame([(1, "a"), (2, "b"), (3, "c")], "id int, name string").write.format(
    "delta"
).mode("append").save(path)
table = DeltaTable.forPath(spark, path)
table.update("id = 1", {"name": F.upper("name")})
table.delete(F.col("id") == 2)
source = spark.createDataFrame([(3, "C"), (4, "d")], "id int, name string")
table.alias("t").merge(
    source.alias("s"), "t.id = s.id"
).whenMatchedUpdateAll().whenNotMatchedInsertAll().execute()

feed = spark.read.format("delta").option("readChangeFeed", "true").option("startingVersion", 2)
feed.load(path).drop("_commit_timestamp").orderBy("_commit_version", "id", "_change_type").show()
print(feed.option("endingVersion", 3).load(path).count())
